import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { contractFor } from '../../src/core/contract';
import type { Task } from '../../src/core/state';
import { placesFor } from '../../src/system/places';
import { claimKey } from '../../src/system/repository-key';
import { rawPath } from '../../src/verify/private-index';
import { snapshot } from '../../src/verify/snapshot';
import { contractFile, writeContract } from '../../src/watcher/tasks/contract-file';
import { moveFiles, takeFromTrash } from '../../src/watcher/tasks/git/files';
import { howLanded } from '../../src/watcher/tasks/git/landed';
import { mergeCommits, takeSides } from '../../src/watcher/tasks/git/merge';
import { addWorktree, foundFolder, removeWorktree, resetIndex } from '../../src/watcher/tasks/git/worktree';
import { contractWorkflow } from '../../src/watcher/workflows/contract';
import { fastForward } from '../../src/watcher/workflows/land/fast-forward';
import { type Files, testRepository, writeFiles } from '../support/repository';
import { emptyState, fold } from '../support/state';
import { read } from '../support/tasks';

const NOTEBOOK = { '.gitattributes': '*.nb filter=strip\n', 'a.nb': 'code\n' };

async function withTask(files: Files) {
  const repository = testRepository(files);
  const { repo, base, folder, git } = repository;
  git('config', 'filter.strip.clean', "sed '/^output/d'");
  const worktree = join(folder, 'work');
  const task = { id: 't', branch: 't', baseBranch: 'main', worktree, head: base, retirements: 0, landings: [] } as Task;
  task.gitDir = await addWorktree(repo, task, async () => {});
  /** Every file in the trash, by its name in the worktree. */
  const trashed = () =>
    Object.fromEntries(
      (existsSync(repo.places.trash) ? readdirSync(repo.places.trash, { recursive: true, withFileTypes: true }) : [])
        .filter((entry) => entry.isFile())
        .map(({ parentPath, name }) => [join(parentPath, name).split('/files/')[1], read(parentPath, name)]),
    );
  return { ...repository, task, worktree, trashed };
}

test('a removed worktree leaves in the trash exactly what git cannot give back, and gets it back', async () => {
  const { repo, task, worktree, base, trashed } = await withTask({
    ...NOTEBOOK,
    '.gitattributes': '*.nb filter=strip\n*.bat eol=crlf\n',
    '.gitignore': 'target\nnode_modules\n',
    'run.bat': 'echo\n',
  });
  const work = { 'src/target/arm.js': 'arm\n', 'node_modules/a/patched.js': 'patch\n', 'a.nb': 'code\noutput 1\n' };
  writeFiles(worktree, work);
  const trash = join(repo.places.trash, 't-1');
  await removeWorktree(repo, task, [base], trash);
  expect([existsSync(worktree), trashed()]).toEqual([false, work]);

  writeFiles(worktree, { 'run.bat': 'saved by an editor afterwards\n' });
  await addWorktree(repo, task, async () => {});
  for (const folder of [trash, foundFolder(repo, task)]) await takeFromTrash(repo, task, folder, base);
  for (const [name, content] of Object.entries(work)) expect(read(worktree, name)).toBe(content);
  expect([read(worktree, 'run.bat'), trashed()]).toEqual(['saved by an editor afterwards\n', {}]);
});

test('a file that its owner closed to others comes back closed', async () => {
  const { repo, task, worktree, base } = await withTask({ 'key.txt': 'key\n' });
  chmodSync(join(worktree, 'key.txt'), 0o600);
  const trash = join(repo.places.trash, 't-1');
  await removeWorktree(repo, task, [base], trash);
  await addWorktree(repo, task, async () => {});
  await takeFromTrash(repo, task, trash, base);
  expect(statSync(join(worktree, 'key.txt')).mode & 0o777).toBe(0o600);
});

test('a whole worktree is taken as it is, and a half-made one is made again', async () => {
  const { repo, task, worktree, trashed } = await withTask({ 'a.txt': 'one\n' });
  writeFiles(worktree, { 'a.txt': 'uncommitted\n' });
  await addWorktree(repo, task, () => Promise.reject(new Error('filled twice')));
  expect(read(worktree, 'a.txt')).toBe('uncommitted\n');

  await removeWorktree(repo, task);
  await expect(addWorktree(repo, task, () => Promise.reject(new Error('cut short')))).rejects.toThrow('cut short');
  await addWorktree(repo, task, async () => writeFiles(worktree, { filled: '' }));
  expect([existsSync(join(worktree, 'filled')), trashed()]).toEqual([true, { 'a.txt': 'uncommitted\n' }]);
});

test('rewriting files saves ignored and filtered content, takes any name, and refuses over a new edit', async () => {
  const { repo, task, worktree, root, base, commit, git, trashed } = await withTask({
    ...NOTEBOOK,
    '.gitignore': '*.log\nout\n',
    'docs/a.txt': 'one\n',
    'b.txt': 'one\n',
  });
  writeFileSync(rawPath(root, 'caf\xe9.txt'), 'latin\n');
  const to = commit({
    '.gitignore': '',
    'a.nb': 'new code\n',
    docs: 'a file\n',
    'out/x': 'x\n',
    'new.log': 'theirs\n',
    'b.txt': 'two\n',
  });
  const mine = { 'a.nb': 'code\noutput 1\n', 'docs/run.log': 'log\n', out: 'ignored\n', 'new.log': 'mine\n' };
  writeFiles(worktree, { ...mine, 'b.txt': 'just typed\n' });
  await expect(moveFiles(repo, task, base, to)).rejects.toThrow('b.txt changed meanwhile');
  expect([read(worktree, 'a.nb'), trashed()]).toEqual([mine['a.nb'], {}]);

  writeFiles(worktree, { 'b.txt': 'one\n' });
  expect(await moveFiles(repo, task, base, to)).toMatchObject([{ note: expect.stringContaining('a.nb') }]);
  expect(trashed()).toEqual(mine);
  expect(readFileSync(rawPath(worktree, 'caf\xe9.txt'), 'utf8')).toBe('latin\n');
  expect(await moveFiles(repo, task, base, to)).toEqual([]);
  expect(await snapshot(repo, worktree, { head: to })).toBe(git('rev-parse', `${to}^{tree}`));
});

test('conflicts without markers are told apart, and either side can win', async () => {
  const { repo, base, git, commit } = testRepository({ logo: '\0base', text: 'base\n', gone: 'base\n' });
  const ours = commit({ logo: '\0ours', text: 'ours\n', gone: 'edited\n', place: 'file\n' });
  git('reset', '-q', '--hard', base);
  const theirs = commit({ logo: '\0theirs', text: 'theirs\n', gone: null, 'place/inner': 'folder\n' });
  const merge = await mergeCommits(repo, ours, theirs);
  const paths = merge.unmarked.map(({ path }) => path);
  expect([paths, merge.conflicts]).toEqual([
    ['gone', 'logo', 'place'],
    ['gone', 'logo', 'place', 'text'],
  ]);
  for (const [side, winner] of Object.entries({ ours, theirs })) {
    const tree = await takeSides(repo, merge, new Map(paths.map((path) => [path, side as never])));
    expect(git('diff', '--name-only', winner, tree)).toBe('text');
  }
});

test('git says whether a commit has landed, also when it was squashed by hand and edited since', async () => {
  const { repo, base, git, commit } = testRepository({ a: 'one\n' });
  const work = commit({ a: 'two\n' });
  const how = () => howLanded(repo, { landings: [] } as never, work, git('rev-parse', 'HEAD'));
  expect(await how()).toBe('merge');
  git('reset', '-q', '--hard', base);
  commit({ other: '' });
  expect(await how()).toBeUndefined();
  commit({ a: 'two\n' }, 'Squashed');
  commit({ a: 'three\n' });
  expect(await how()).toBe('squash');
});

test('an interrupted landing is finished, keeping what a filter strips, and a moved checkout stops one', async () => {
  const { repo, task, root, folder, base, git, commit, write, trashed } = await withTask({
    ...NOTEBOOK,
    a: '1\n',
    b: '1\n',
    c: '1\n',
  });
  const move = {
    from: base,
    to: commit({ a: 'landed\n', b: 'landed\n', c: 'landed\n', d: 'landed\n', 'a.nb': 'new\n' }),
  };
  git('reset', '-q', '--hard', base);
  write({ 'a.nb': 'code\noutput 1\n' });
  git('add', 'a.nb');
  write({ a: 'landed\n', b: 'lan', c: 'mine\n', '.git/index.lock': '' });
  const resumed = { ...task, landing: { move: { ...move, at: Date.now() } } };
  await expect(fastForward(repo, resumed, move, () => {})).rejects.toThrow(`your uncommitted c in ${root}`);
  write({ c: null });
  await fastForward(repo, resumed, move, () => {});
  expect([git('rev-parse', 'main'), git('status', '--porcelain')]).toEqual([move.to, '']);
  expect(trashed()).toEqual({ 'a.nb': 'code\noutput 1\n', b: 'lan' });

  git('worktree', 'add', '-q', '-b', 'release', join(folder, 'linked'), base);
  renameSync(join(folder, 'linked'), join(folder, 'renamed'));
  await expect(fastForward(repo, { ...task, baseBranch: 'release' }, move, () => {})).rejects.toThrow(
    'it is not there',
  );
  expect(git('rev-parse', 'release')).toBe(base);
});

test('a moved repository keeps its folders, and a copy or a newcomer at its old path gets its own', () => {
  const { repo, root, folder, env } = testRepository();
  const stateOf = (root: string) => placesFor({ root, commonDir: join(root, '.git') }, env).state;
  const { state } = repo.places;
  const [copy, moved] = [join(folder, 'copy'), join(folder, 'moved')];
  writeFiles(state, { 'journal.jsonl': '' });
  claimKey({ root, commonDir: join(root, '.git') }, state);
  cpSync(root, copy, { recursive: true });
  expect(stateOf(copy)).not.toBe(state);
  renameSync(root, moved);
  expect(stateOf(moved)).toBe(state);
  claimKey({ root: moved, commonDir: join(moved, '.git') }, state);
  expect([stateOf(copy), stateOf(root)]).not.toContain(state);
});

test('a version that was only staged outlives a reset of the index', async () => {
  const { repo, task, worktree, base, git } = await withTask({ a: 'one\n' });
  writeFiles(worktree, { a: 'staged\n' });
  git('-C', worktree, 'add', 'a');
  await resetIndex(repo, task, base);
  expect(git('show', `${git('for-each-ref', '--format=%(refname)', 'refs/pair-watch/t')}:a`)).toBe('staged');
});

test('an edit of a TASK.md that lags behind the contract is taken up, and its comments are kept', async () => {
  const { repo, trashed } = await withTask({ a: '' });
  const state = emptyState();
  const record = (...events) => fold(state, { at: 0, events: events.map((event) => ({ task: 't', ...event })) });
  const watcher = { ...repo, store: { record } } as never;
  const contract = contractFor('Old goal', {});
  record({ type: 'task.created', contract, after: [] });
  record({ type: 'task.prepared' });
  const task = state.tasks.get('t');
  record(...writeContract(watcher, task));
  record(
    { type: 'contract.amended', contract: { ...contract, scope: ['src'] } },
    { type: 'person.said', text: 'Go on' },
  );
  const file = contractFile(repo.repository, task);
  const edited = read(file).replace('Old goal', 'New goal').replace('mode:', '# A thought\nmode:');
  writeFileSync(file, edited);

  while (task.writtenVersion < task.contractVersion) {
    const [job] = contractWorkflow.next(task, state, {} as never);
    await job.run(watcher);
  }
  expect(task.contract).toMatchObject({ goal: 'New goal', scope: ['src'] });
  expect(read(file)).toMatch(/src.*New goal.*Go on/s);
  expect(trashed()).toEqual({ 'TASK.md': edited });
});
