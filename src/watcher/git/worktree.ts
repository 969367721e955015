import { existsSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import pLimit from 'p-limit';
import { PairWatchError } from '../../core/errors';
import type { Task } from '../../core/state';
import { removeFolder } from '../../system/folders';
import { type GitContext, git, gitList, resolveRevision, tryGit } from '../../system/git';
import { copyPersonalFiles } from '../../verify/personal-files';
import { privateGit, repositoryGit, withScratchIndex } from '../../verify/private-index';
import type { Site } from '../../verify/request';
import { gitDirOf } from '../../verify/snapshot';

/** Git's bookkeeping of worktrees fails when two commands change it at once. */
const oneAtATime = pLimit(1);
const NO_HOOKS = ['-c', 'core.hooksPath=/dev/null'];

/** Checks the task's branch out, making it at `head` if need be. Returns the worktree's git directory. */
export function addWorktree(site: Site, task: Task): Promise<string> {
  return oneAtATime(async () => {
    const context = repositoryGit(site);
    await discard(site, task.worktree);
    await mkdir(dirname(task.worktree), { recursive: true });
    const exists = await resolveRevision(context, `refs/heads/${task.branch}`);
    const target = exists ? [task.worktree, task.branch] : ['--no-track', '-b', task.branch, task.worktree, task.head];
    await git(context, [...NO_HOOKS, 'worktree', 'add', '-q', ...target]);
    const gitDir = await gitDirOf(site, task.worktree);
    if (task.life === 'new') await copyPersonalFiles(site, task.worktree, gitDir, task.included?.paths ?? []);
    return gitDir;
  });
}

/** A seat would go on in what is left of the folder, and be blamed for deleting the project. */
export function assertWorktree({ id, gitDir, worktree }: Task): void {
  if (!gitDir || existsSync(worktree)) return;
  const hint = `Run pair-watch retire ${id}, then pair-watch restore ${id}: that makes it again from the last commit.`;
  throw new PairWatchError('refused', `The worktree ${worktree} has been deleted.`, hint);
}

/** Deletes the folder and git's record of it. Whatever it holds must be saved already, or not be work. */
export function removeWorktree(site: Site, task: Task): Promise<void> {
  return oneAtATime(() => discard(site, task.worktree));
}

async function discard(site: Site, worktree: string): Promise<void> {
  await removeFolder(worktree);
  // By name, as `worktree prune` would also drop the user's own worktrees on an unmounted disk.
  await tryGit(repositoryGit(site), ['worktree', 'remove', '--force', '--force', worktree]);
}

/** Deletes the task's branch only if it still points where the watcher left it. */
export async function deleteBranch(site: Site, task: Task): Promise<void> {
  await tryGit(repositoryGit(site), ['update-ref', '-d', `refs/heads/${task.branch}`, task.head]);
}

/** Moves the task's branch if it is still at `from`. Doing it twice is harmless. */
export async function moveBranch(site: Site, task: Task, from: string, to: string): Promise<void> {
  const context = repositoryGit(site);
  const ref = `refs/heads/${task.branch}`;
  const tip = await resolveRevision(context, ref);
  if (tip !== to) await git(context, ['update-ref', '-m', 'pair-watch', ref, to, tip ? from : '']);
}

export function worktreeGit(site: Site, task: Task): GitContext {
  const gitDir = task.gitDir ?? site.repository.commonDir;
  return privateGit(site, task.worktree, join(gitDir, 'index'), gitDir);
}

/** Makes `git status` in the worktree compare with a new commit. Files are untouched. */
export async function resetIndex(site: Site, task: Task, commit: string): Promise<void> {
  if (!task.gitDir || !existsSync(task.gitDir)) return;
  // Only a watcher that was killed here leaves this lock: seats cannot write the index, and git holds it for moments.
  const context = worktreeGit(site, task);
  const reset = ['read-tree', '--reset', commit];
  if ((await tryGit(context, reset)).exitCode === 0) return;
  await rm(join(task.gitDir, 'index.lock'), { force: true });
  await git(context, reset);
}

/** Rewrites the files in which two trees differ. It refuses, changing nothing, if one of them is in neither state. */
export async function moveFiles(site: Site, task: Task, from: string, to: string): Promise<void> {
  if (from === to) return;
  await withScratchIndex(site, async (index) => {
    const context = privateGit(site, task.worktree, index, task.gitDir);
    const paths = await changedPaths(site, from, to);
    const input = `${paths.join('\0')}\0`;
    await git(context, ['read-tree', from]);
    // A file that an interrupted move had already written then counts as done.
    await git(context, ['update-index', '-z', '--add', '--remove', '--replace', '--stdin'], { input });
    await git(context, ['read-tree', '-m', '-u', from, to]);
  });
}

export function changedPaths(site: Site, from: string, to: string): Promise<string[]> {
  return gitList(repositoryGit(site), ['diff-tree', '-r', '-z', '--name-only', from, to]);
}
