import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fastForward } from '../../src/watcher/workflows/land/fast-forward';
import { testRepository, writeFiles } from '../support/repository';
import { script, testRig } from '../support/rig';
import { answer, commit, committed, edits, followUp, gitIn, read, settings } from '../support/tasks';

const files = { 'notes.txt': 'one\n', ...settings({ checks: ['test ! -e broken'] }) };
const seat = script([
  edits(/Third/, { 'notes.txt': 'four\n' }, { commitMessage: 'Write four' }),
  edits(/Second/, { 'notes.txt': 'three\n' }, { commitMessage: 'Write three' }),
  edits(/Your task/, { 'notes.txt': 'two\n' }, { commitMessage: 'Write two' }),
]);

test('a task is kept, squashed and merged, with a follow-up after each', async () => {
  const rig = await testRig(seat, { files });
  const { task, branch } = await rig.start('claude', 'Change the notes');
  await answer(rig, 'land', 'keep');
  expect(read(rig.root, 'notes.txt')).toBe('one\n');

  await followUp(rig, task, 'Second');
  expect((await rig.json('audit', task)).whole).toMatchObject({
    base: rig.git('rev-parse', 'main'),
    files: [{ path: 'notes.txt' }],
    earlier: [{ round: 1 }],
  });
  await rig.json('land', task, '--squash');
  expect(rig.git('log', '--format=%s')).toBe('Write two\nAdd the cart');
  expect(rig.git('log', '-1', '--format=%b')).toContain('Write three');
  expect(read(rig.root, 'notes.txt')).toBe('three\n');

  await followUp(rig, task, 'Third');
  expect((await rig.json('audit', task)).whole).toBeUndefined();
  commit(rig, { 'other.txt': 'mine\n' });
  expect(await rig.json('land', task)).toMatchObject({ phase: 'landed' });
  expect([read(rig.root, 'notes.txt'), read(rig.root, 'other.txt')]).toEqual(['four\n', 'mine\n']);
  expect(rig.git('status', '--porcelain')).toBe('');
  expect(rig.reviews()).toHaveLength(3);

  await rig.json('retire', task);
  expect(rig.git('branch', '--list', branch)).toBe('');
});

test('the base is moved where it is checked out, or nowhere, but not under a rebase', async () => {
  const rig = await testRig(seat, { files });
  rig.git('branch', 'release');
  const { task } = await rig.start('codex', 'Change the notes', '--base', 'release');
  const first = await committed(rig, task);
  await rig.json('land', task);
  expect(rig.git('rev-parse', 'release')).toBe(first.commit);

  const elsewhere = join(rig.home.root, 'elsewhere');
  rig.git('worktree', 'add', '-q', elsewhere, 'release');
  await followUp(rig, task, 'Second');
  gitIn(rig, elsewhere, '-c', 'sequence.editor=sed -i.bak s/^pick/edit/', 'rebase', '-qi', 'HEAD~');
  expect(await rig.run(['land', task])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('rebased') });
  gitIn(rig, elsewhere, 'rebase', '--abort');
  await rig.json('land', task);
  expect([read(elsewhere, 'notes.txt'), read(rig.root, 'notes.txt')]).toEqual(['three\n', 'one\n']);

  gitIn(rig, elsewhere, 'reset', '-q', '--hard', 'main');
  const last = await followUp(rig, task, 'Third');
  await rig.json('land', task);
  expect(rig.git('rev-parse', 'release')).toBe(last.commit);
});

test('a commit that the base has dropped does not come back with a landing', async () => {
  const rig = await testRig(seat, { files });
  commit(rig, { 'leaked.txt': 'private\n', 'kept.txt': 'public\n' });
  const { task } = await rig.start('claude', 'Change the notes');
  await committed(rig, task);
  rig.git('rm', '-q', 'leaked.txt');
  rig.git('commit', '-q', '--amend', '-m', 'Amended');

  expect(await rig.run(['land', task])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/rewritten.*squash/s),
  });
  expect((await rig.run(['land', task, '--pr'])).stderr).toContain('would publish');
  await rig.json('land', task, '--squash');
  expect(rig.git('log', '--format=%s')).toBe('Write two\nAmended\nAdd the cart');
  expect(rig.git('show', '--format=', '--name-only')).toBe('notes.txt');
});

test('a commit that was taken off the base during the checks is not brought back', async () => {
  const { repo, base, git, commit } = testRepository();
  const [tip, target] = [commit({ regretted: '' }), commit({ work: '' })];
  git('reset', '-q', '--hard', base);
  await expect(fastForward(repo, { baseBranch: 'main' } as never, { from: tip, to: target }, () => {})).rejects.toThrow(
    'main moved',
  );
  expect(git('rev-parse', 'main')).toBe(base);
});

test('a check kept for landing is cancelled, is granted its folder, and sends its failure to the seat', async () => {
  const command = 'until [ -e ~/go ]; do sleep 0.1; done; touch ~/reports/last && grep three notes.txt';
  const play = script([
    edits(/was not landed/, { 'notes.txt': 'three\n' }),
    edits(/Your task/, { 'notes.txt': 'two\n' }),
  ]);
  const checks = ['true', { command, when: 'land' }];
  const rig = await testRig(play, { files: { 'notes.txt': 'three, nearly\n', ...settings({ checks }) } });
  writeFiles(rig.home.home, { 'reports/first': '' });
  const { task } = await rig.start('claude', 'Change the notes');
  const first = await committed(rig, task);

  const landing = rig.run(['land', task]);
  await rig.until(({ tasks }) => tasks[0].step?.includes('until'));
  await rig.json('cancel', task);
  expect((await landing).stderr).toContain('cancelled');

  writeFiles(rig.home.home, { go: '' });
  expect((await rig.run(['land', task])).stderr).toContain('The sandbox refused a write');
  await answer(rig, 'land', `Allow writing ${join(rig.home.home, 'reports')}`);
  await committed(rig, task, first.commit);
  expect(existsSync(join(rig.home.home, 'reports/last'))).toBe(true);
  expect(read(rig.root, 'notes.txt')).toBe('three, nearly\n');
  await rig.json('land', task);
  expect(read(rig.root, 'notes.txt')).toBe('three\n');
});

test.for(['commit -qa --amend -m Amended', 'reset -q --hard HEAD~'])(
  'a conflict with a base rewritten by git %s is resolved once, and lands',
  async (rewrite) => {
    const turns = [
      edits(/conflict markers/, { 'notes.txt': 'resolved\n' }),
      edits(/Your task/, { 'notes.txt': 'two\n' }),
    ];
    const rig = await testRig(script(turns), { files });
    commit(rig, { 'notes.txt': 'dropped\n' });
    const { task } = await rig.start('claude', 'Change the notes');
    const first = await committed(rig, task);
    rig.write({ 'notes.txt': 'amended\n' });
    rig.git(...rewrite.split(' '));

    expect((await rig.run(['land', task, '--squash'])).stderr).toContain('conflicts in notes.txt');
    await committed(rig, task, first.commit);
    await rig.json('land', task, '--squash');
    expect(read(rig.root, 'notes.txt')).toBe('resolved\n');
    expect(rig.git('log', '--format=%B')).not.toContain('Work by hand');
  },
);

test('work whose landing was undone after an update lands again, without what the person dropped', async () => {
  const turns = [edits(/Your task/, { 'first.txt': 'first\n' }), edits(/More/, { 'second.txt': 'second\n' })];
  const rig = await testRig(script(turns), { files: settings({ checks: ['true'] }) });
  const { task } = await rig.start('claude', 'Add a file');
  await committed(rig, task);
  commit(rig, { 'kept.txt': 'kept\n' });
  const before = rig.git('rev-parse', 'main');
  const landed = () => rig.git('diff', '--name-only', before, 'main');

  await rig.json('land', task);
  await rig.json('update', task);
  rig.git('reset', '-q', '--hard', before);
  await rig.json('land', task);
  expect(landed()).toBe('first.txt');

  commit(rig, { 'dropped.txt': 'dropped\n' });
  await rig.json('update', task);
  await followUp(rig, task, 'More');
  rig.git('reset', '-q', '--hard', before);
  await rig.json('land', task, '--squash');
  expect(landed()).toBe('first.txt\nsecond.txt');
});

test('a round that passes on top of an override is not shown as a plain pass', async () => {
  const turns = [edits(/More/, { 'more.txt': 'more\n' }), edits(/Your task/, { 'first.txt': 'first\n' })];
  const checks = ['test -e more.txt || test ! -e first.txt'];
  const rig = await testRig(script(turns), { files: settings({ checks, maxRounds: 0 }) });
  const { task } = await rig.start('claude', 'Add a file');
  await answer(rig, 'rounds', 'Commit anyway');
  await answer(rig, 'override', 'The rest follows');
  await committed(rig, task);
  await followUp(rig, task, 'More');
  expect((await rig.json('status')).tasks[0].gate).toMatchObject({ checks: 'pass', review: 'pass', onOverride: true });
  expect((await rig.run(['status'])).stdout).toContain('on top of an overridden commit');
});
