import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createRepository } from '../../src/demo/sample';
import { endEverything } from '../../src/demo/stage';
import { watcherFiles } from '../../src/protocol/wire';
import { writeFiles } from '../support/repository';
import { programs, type Rig, script, testRig } from '../support/rig';
import { commit, committed, edits, followUp, gitIn, read, settings } from '../support/tasks';

const seat = script([edits(/Go on/, { 'notes.txt': 'three\n' }), edits(/Your task/, { 'notes.txt': 'two\n' })]);

test('Retire keeps untracked files, a changed .env, a nested repository and a detached commit', async () => {
  const files = {
    'notes.txt': 'one\n',
    '.gitignore': '.env\n',
    ...settings({ checks: ['true'], copy: ['.env'], teardown: 'exit 4' }),
  };
  const rig = await testRig(seat, { files });
  rig.write({ '.env': 'MODE=main\n' });
  const { task, worktree, branch } = await rig.start('claude', 'Change the notes');
  await committed(rig, task);
  expect(read(worktree, '.env')).toBe('MODE=main\n');

  gitIn(rig, worktree, 'checkout', '-q', '--detach');
  commit(rig, { 'detached.txt': 'detached\n' }, worktree);
  const detached = gitIn(rig, worktree, 'rev-parse', 'HEAD');
  await createRepository(join(worktree, 'nested'), rig.env, { 'inner.txt': 'committed\n' });
  const work = { '.env': 'MODE=seat\n', 'draft.txt': 'draft\n', 'nested/inner.txt': 'dirty\n' };
  writeFiles(worktree, { ...work, 'notes.txt': null });
  expect((await rig.json('retire', task)).notes.join()).toContain('Teardown (exit 4) failed');
  expect(existsSync(worktree)).toBe(false);
  rig.git('gc', '-q', '--prune=now');
  expect(rig.git('show', `${detached}:detached.txt`)).toBe('detached');
  rig.git('switch', '-q', branch);
  commit(rig, { 'later.txt': 'later\n' });
  rig.git('switch', '-q', 'main');

  await rig.json('restore', task);
  expect(read(worktree, 'later.txt')).toBe('later\n');
  for (const [name, content] of Object.entries(work)) expect(read(worktree, name)).toBe(content);
  expect(['detached.txt', 'notes.txt'].map((name) => existsSync(join(worktree, name)))).toEqual([true, false]);
  expect(gitIn(rig, join(worktree, 'nested'), 'status', '--porcelain')).toBe(' M inner.txt');
  expect(read(rig.root, '.env')).toBe('MODE=main\n');
});

async function addSubmodule(rig: Rig, name: string) {
  const origin = join(rig.home.root, name);
  await createRepository(origin, rig.env, { version: '1\n' });
  rig.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', origin, `vendor/${name}`);
  rig.git('commit', '-qm', `Add ${name}`);
}

test('submodules are filled, follow an update, and keep their own commits through Retire', async () => {
  const rig = await testRig(seat, { files: settings({ checks: ['cat vendor/library/version'] }) });
  for (const name of ['library', 'unused']) await addSubmodule(rig, name);
  rig.git('submodule', 'deinit', '-q', 'vendor/unused');
  const { task, worktree } = await rig.start('codex', 'Write notes');
  const first = await committed(rig, task);
  const library = join(worktree, 'vendor/library');
  expect(read(library, 'version')).toBe('1\n');
  expect(first.notes).toEqual([
    expect.stringMatching(/^Checks/),
    expect.stringMatching(/Empty.*submodules vendor\/unused\.$/),
  ]);

  commit(rig, { version: '2\n' }, join(rig.root, 'vendor/library'));
  rig.git('commit', '-qam', 'Move the library');
  await rig.json('update', task);
  await committed(rig, task, first.commit);
  expect(read(library, 'version')).toBe('2\n');
  expect(rig.git('diff', '--name-only', 'main', first.branch)).toBe('notes.txt');

  await rig.json('retire', task);
  expect(readdirSync(rig.places.trash)).toEqual([]);
  await rig.json('restore', task);
  await followUp(rig, task, 'Go on');
  commit(rig, { version: '3\n' }, library);
  const own = gitIn(rig, library, 'rev-parse', 'HEAD');
  await rig.json('retire', task);
  await rig.json('restore', task);
  expect(gitIn(rig, library, 'rev-parse', 'HEAD')).toBe(own);
  expect(gitIn(rig, library, 'status', '--porcelain')).toBe('');
});

test('after 30 days a landed, retired task loses its logs and round snapshots, and an unlanded one nothing', async () => {
  const play = script([edits(/Unlanded/, { 'other.txt': 'two\n' }), edits(/Your task/, { 'notes.txt': 'two\n' })]);
  const rig = await testRig(play, { files: settings({ checks: ['true'] }) });
  const tasks = await Promise.all(['Landed', 'Unlanded'].map((goal) => rig.start('claude', goal)));
  for (const { task } of tasks) await committed(rig, task);
  await rig.json('land', 'landed');
  await endEverything({ cwd: rig.root, env: rig.env, programs });
  const { journal } = watcherFiles(rig.places);
  const earlier = (_: string, at: string) => `"at":${Number(at) - 31 * 24 * 3600 * 1000}`;
  writeFileSync(journal, readFileSync(journal, 'utf8').replace(/"at":(\d+)/g, earlier));

  expect((await rig.json('log', 'landed')).receipts).toHaveLength(1);
  const refs = () => rig.git('for-each-ref', '--format=%(refname:lstrip=2)', 'refs/pair-watch').split('\n');
  await expect.poll(refs).toEqual(['landed/retired-1', 'unlanded/retired-1', 'unlanded/round-1']);
  const log = (task: string) => existsSync(join(rig.places.state, 'tasks', task, 'round-1.0.1/check-1.log'));
  expect([log('landed'), log('unlanded')]).toEqual([false, true]);
});
