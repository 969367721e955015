import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/repository';
import { script, testRig } from '../support/rig';
import { answer, commit, committed, edits, gitIn, read, settings } from '../support/tasks';

test('later work, a deleted file, a kill, an undone landing, a squash by hand, a move and a fresh clone', async () => {
  const files = { 'notes.txt': 'one\n', 'old.txt': 'one\n', '.gitignore': 'lib\n', ...settings({ checks: ['true'] }) };
  const rig = await testRig(script([edits(/Your task/, { 'notes.txt': 'two\n', 'old.txt': 'two\n' })]), { files });
  const { task, worktree, branch } = await rig.start('claude', 'Change the notes');
  const first = await committed(rig, task);

  writeFiles(worktree, { 'later.txt': 'later\n' });
  expect(await rig.run(['land', task])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('later.txt') });
  await answer(rig, 'land', 'Verify it first');
  const second = await committed(rig, task, first.commit);

  commit(rig, { 'old.txt': null });
  const before = rig.git('rev-parse', 'main');
  expect(await rig.json('update', task)).toMatchObject({ updated: false, conflicts: ['old.txt'] });
  const { question } = await answer(rig, 'conflict', "Take main's");
  expect(question).toContain('old.txt was changed by the task and deleted by main');
  await committed(rig, task, second.commit);

  // The checkout stops at its second file, until the watcher has been killed and the next one has ended it.
  const [reached, go] = ['reached', 'go'].map((name) => join(rig.home.root, name));
  rig.write({ '.git/info/attributes': 'notes.txt filter=slow\n' });
  const wait = `[ -e ${go} ] || [ ! -e later.txt ] || { touch ${reached}; sleep 60; }; cat`;
  rig.git('config', 'filter.slow.smudge', wait);
  const { pid } = (await rig.json('status')).watcher;
  const landing = rig.run(['land', task]);
  await expect.poll(() => existsSync(reached), { timeout: 60_000 }).toBe(true);
  expect((await rig.run(['land', task, '--pr'])).stderr).toContain('already being landed');
  expect((await rig.run(['cancel', task])).stderr).toContain('too late');
  process.kill(pid, 'SIGKILL');
  await landing;
  writeFiles('/', { [go]: '' });
  await rig.phase(task, 'landed');
  expect([read(rig.root, 'notes.txt'), rig.git('status', '--porcelain')]).toEqual(['two\n', '']);
  expect([rig.git('rev-parse', 'main^'), existsSync(join(rig.root, 'old.txt'))]).toEqual([before, false]);

  rig.git('reset', '-q', '--hard', before);
  expect((await rig.decision('land')).detail).toContain('no longer holds it');
  rig.git('merge', '-q', '--squash', branch);
  rig.git('commit', '-qm', 'By hand');
  await rig.until(({ tasks, decisions }) => tasks[0].phase === 'landed' && decisions.length === 0);
  rig.git('reset', '-q', '--hard', before);

  const moved = join(rig.home.root, 'moved');
  renameSync(rig.root, moved);
  const { exitCode, stderr } = await rig.run(['land', task, '--squash'], { cwd: moved });
  renameSync(moved, rig.root);
  expect([exitCode, read(rig.root, 'later.txt')], stderr).toEqual([0, 'later\n']);

  rig.git('reset', '-q', '--hard', before);
  const last = await committed(rig, task);
  rig.git('clone', '-q', '--no-local', '--single-branch', '.', moved);
  rmSync(rig.root, { recursive: true });
  renameSync(moved, rig.root);
  await committed(rig, task, last.commit);
  await rig.json('land', task);
  expect([read(rig.root, 'later.txt'), gitIn(rig, worktree, 'status', '--porcelain')]).toEqual(['later\n', '']);

  writeFiles(worktree, { 'lib/help.js': 'help\n' });
  expect((await rig.json('retire', task)).notes.join()).toMatch(/\(lib\): \d+ kB in .*trash/);
  expect((await rig.run(['trash', '--empty'])).exitCode).toBe(2);
  const { folders } = await rig.json('trash', task, '--empty', '--yes');
  expect(folders.map(({ names, path }) => [names, existsSync(path)])).toEqual([[['lib'], false]]);
});
