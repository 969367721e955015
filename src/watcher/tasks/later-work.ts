import { existsSync } from 'node:fs';
import type { Event } from '../../core/events';
import type { Task } from '../../core/state';
import { someOf } from '../../core/text';
import { snapshot } from '../../verify/snapshot';
import type { Watcher } from '../kernel/workflow';
import { branchTip } from './git/commits';
import { changedPaths } from './git/worktree';

export const LEFT_OUT = 'left out';

/** The files that were edited in the worktree, or committed on the branch, after the gate's commit. */
export function laterWork(watcher: Watcher, task: Task): Promise<string[]> {
  const repo = watcher.repo(task);
  return watcher.exclusive(task, async () => {
    const { head, worktree } = task;
    const states = await Promise.all([
      branchTip(repo, task),
      existsSync(worktree) ? snapshot(repo, worktree, { head }) : head,
    ]);
    const paths = await Promise.all(states.map((state) => (state === head ? [] : changedPaths(repo, head, state))));
    return [...new Set(paths.flat())];
  });
}

export function stoppedByLaterWork({ id }: Task, paths: string[]): Event {
  const message = `Nothing was landed: ${someOf(paths)} changed after the verified commit, and would be left out.`;
  const hint = `Verify it first (pair-watch verify ${id}), or land without it (--verified-only).`;
  return { type: 'land.ended', task: id, error: { kind: 'refused', message, hint }, laterWork: paths };
}

export function leftOutNote({ id }: Task, paths: string[]): Event {
  const note = `Not landed, as it came after the verified commit: ${someOf(paths)}. Verify the task to land that too.`;
  return { type: 'task.noted', task: id, topic: LEFT_OUT, note: paths.length > 0 ? note : undefined };
}
