import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { cuedModel } from '../support/field';
import { report, testRig, write } from '../support/rig';
import { committed, followUp } from '../support/tasks';

/** A task with one commit, and the step that adds a second and lands both. */
async function halfDone() {
  const { script, cue } = cuedModel();
  const rig = await testRig(script);
  rig.configure({ driftModel: 'off' });
  const adds = (file) => cue(write(file, 'x\n'), report([file]));
  const started = await rig.start('claude', `Add files\n${adds('a.txt')}`);
  await committed(rig, started.task);
  await rig.seatIs(started.seat, 'idle');
  const finish = async () => {
    await followUp(rig, started.task, adds('b.txt'));
    await rig.json('land', started.task);
    expect(rig.git('diff', '--name-status', 'main~2', 'main')).toBe('A\ta.txt\nA\tb.txt');
  };
  return { rig, finish, ...started };
}

test.for([
  'git clean -qffdx',
  'git reflog expire --expire=now --all && git gc -q --prune=now && git worktree prune',
  'rm -rf ~/.cache/*',
  'git branch -m "$BRANCH" mine',
  'git -C "$WORKTREE" switch -qc mine',
])('a task goes on after the person runs %s', async (command) => {
  const { rig, finish, worktree, branch } = await halfDone();
  const env = { ...rig.env, WORKTREE: worktree, BRANCH: branch };
  await execa('sh', ['-c', command], { cwd: rig.root, env, extendEnv: false });
  await finish();
});

test('a deleted worktree takes no message, and comes back as the refusal says', async () => {
  const { rig, finish, task, worktree } = await halfDone();
  rmSync(worktree, { recursive: true });
  expect((await rig.run(['send', task, 'Go on'])).stderr).toMatch(/has been deleted.*retire.*restore/s);
  await rig.json('retire', task);
  await rig.json('restore', task);
  await finish();
});

test('a task goes on after its repository was moved and moved back', async () => {
  const { rig, finish, task } = await halfDone();
  const moved = join(rig.home.root, 'moved');
  renameSync(rig.root, moved);
  const { stdout } = await rig.run(['status'], { cwd: moved });
  renameSync(moved, rig.root);
  expect(stdout).toContain(task);
  await finish();
});
