import { expect, test } from 'vitest';
import { script, testRig } from '../support/rig';
import { commit, committed, edits, followUp, gitIn, read, settings } from '../support/tasks';

test('a conflict at landing goes to the seat, and its resolution is reviewed and lands', async () => {
  const rig = await testRig(
    script([
      edits(/Resolve the conflict markers in notes.txt/, { 'notes.txt': 'both\n' }),
      edits(/Once more/, { 'extra.txt': 'again\n' }),
      edits(/Your task/, { 'notes.txt': 'seat\n', 'extra.txt': 'extra\n' }),
    ]),
    { files: { 'notes.txt': 'one\n', ...settings({ checks: ['true'] }) } },
  );
  const { task, worktree } = await rig.start('codex', 'Change the notes');
  const first = await committed(rig, task);
  expect(await rig.json('update', task)).toEqual({ updated: false, conflicts: [] });
  commit(rig, { 'notes.txt': 'person\n', 'theirs.txt': 'theirs\n' });
  expect((await rig.run(['land', task])).stderr).toContain('conflicts in notes.txt');

  const merged = await committed(rig, task, first.commit);
  expect(rig.git('log', '-1', '--format=%P', merged.commit)).toBe(`${first.commit} ${rig.git('rev-parse', 'main')}`);
  expect(rig.reviews()).toHaveLength(2);
  await rig.json('land', task, '--squash');
  expect(['notes', 'extra', 'theirs'].map((name) => read(rig.root, `${name}.txt`)).join('')).toBe(
    'both\nextra\ntheirs\n',
  );

  commit(rig, { 'notes.txt': 'later\n' });
  expect(await rig.json('update', task)).toEqual({ updated: true, conflicts: [] });
  expect(gitIn(rig, worktree, 'status', '--porcelain')).toBe('');
  const last = await followUp(rig, task, 'Once more');
  await rig.json('land', task);
  expect(rig.git('rev-parse', 'main')).toBe(last.commit);
  expect(read(rig.root, 'notes.txt')).toBe('later\n');
});

test('a clean merge that breaks a check is not landed, and the seat mends it', async () => {
  const rig = await testRig(
    script([edits(/was not committed/, { uses: 'new\n' }), edits(/Your task/, { uses: 'old\n' })]),
    { files: { defines: 'old\n', ...settings({ checks: ['test ! -e uses || cmp uses defines'] }) } },
  );
  const { task } = await rig.start('claude', 'Use the name');
  const first = await committed(rig, task);
  commit(rig, { defines: 'new\n' });
  const tip = rig.git('rev-parse', 'main');
  expect((await rig.run(['land', task])).stderr).toContain('fails once the moved main is merged in');
  expect(rig.git('rev-parse', 'main')).toBe(tip);
  await committed(rig, task, first.commit);
  await rig.json('land', task);
  expect(read(rig.root, 'uses')).toBe('new\n');
});
