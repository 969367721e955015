import { existsSync } from 'node:fs';
import { copyFile, mkdir, readdir, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import pLimit from 'p-limit';
import { PairWatchError } from '../../../core/errors';
import type { Task } from '../../../core/state';
import { readIfPresent } from '../../../system/configuration';
import { move } from '../../../system/folders';
import { type GitContext, git, isAncestor, resolveRevision, tryGit } from '../../../system/git';
import { diffTrees } from '../../../system/git-diff';
import { linkKeys } from '../../../verify/git-crypt';
import { privateGit, repositoryGit, withScratchIndex } from '../../../verify/private-index';
import type { RepoContext } from '../../../verify/repo-context';
import { branchTip, keep } from './commits';
import { holdsNoFile, newTrashFolder, trashFolder } from './trash';

/** Git's bookkeeping of worktrees fails when two commands change it at once. */
const oneAtATime = pLimit(1);
const NO_HOOKS = ['-c', 'core.hooksPath=/dev/null'];
/** A worktree is locked for this reason until it is whole. */
const BEING_MADE = 'Pair Watch is making it';

/**
 * Checks the task's branch out, making it at `head` if need be, and lets `fill` add to it. A whole worktree that is
 * already there is taken as it is. Any other folder in its place moves to `foundFolder`. Returns the git directory.
 */
export async function addWorktree(
  repo: RepoContext,
  task: Task,
  fill: (gitDir: string) => Promise<unknown>,
): Promise<string> {
  const earlier = await registeredGitDir(repo, task.worktree);
  if (earlier && existsSync(task.worktree) && isWhole(earlier)) return earlier;
  if (!earlier) await trashFolder(repo, { folder: task.worktree, trees: [] }, foundFolder(repo, task));
  else await removeWorktree(repo, task, [await branchTip(repo, task)]);

  const gitDir = await registerWorktree(repo, task, task.worktree);
  await git({ cwd: task.worktree, env: repo.env }, [...NO_HOOKS, 'reset', '-q', '--hard', '--no-recurse-submodules']);
  await fill(gitDir);
  await rm(join(gitDir, 'locked'));
  return gitDir;
}

/** Makes an empty, locked worktree of the task's branch in a new folder. Returns its git directory. */
export function registerWorktree(repo: RepoContext, task: Task, folder: string): Promise<string> {
  return oneAtATime(async () => {
    const context = repositoryGit(repo);
    await mkdir(dirname(folder), { recursive: true });
    const exists = await resolveRevision(context, `refs/heads/${task.branch}`);
    // The person may have given its name to a branch of their own while the task waited.
    if (exists && task.life === 'new' && !(await isAncestor(context, exists, task.head)))
      throw new PairWatchError('refused', `The branch ${task.branch} now holds other work.`, 'Rename that branch.');
    const target = exists ? [folder, task.branch] : ['--no-track', '-b', task.branch, folder, task.head];
    const flags = ['-q', '--no-checkout', '--lock', '--reason', BEING_MADE];
    await git(context, [...NO_HOOKS, 'worktree', 'add', ...flags, ...target]);
    const gitDir = await git({ cwd: folder, env: repo.env }, ['rev-parse', '--absolute-git-dir']);
    await linkKeys(repo, gitDir, '../..');
    return gitDir;
  });
}

/** Where the files go that were found in the place of a worktree that was about to be made. */
export function foundFolder({ places }: RepoContext, task: Task): string {
  return join(places.trash, `${task.id}.found-${task.retirements}`);
}

function isWhole(gitDir: string): boolean {
  return existsSync(join(gitDir, 'index')) && readIfPresent(join(gitDir, 'locked'))?.trim() !== BEING_MADE;
}

/** The git directory that the repository has for a folder, which need not exist. */
export async function registeredGitDir({ repository }: RepoContext, folder: string): Promise<string | undefined> {
  const parent = join(repository.commonDir, 'worktrees');
  const gitDirs = (existsSync(parent) ? await readdir(parent) : []).map((name) => join(parent, name));
  return gitDirs.find(
    (each) => resolve(each, readIfPresent(join(each, 'gitdir'))?.trim() ?? '') === join(folder, '.git'),
  );
}

/** A seat would go on in what is left of the folder, and be blamed for deleting the project. */
export function assertWorktree({ id, gitDir, worktree }: Task): void {
  if (!gitDir || existsSync(worktree)) return;
  const hint = `Run pair-watch retire ${id}, then pair-watch restore ${id}: that makes it again from the last commit.`;
  throw new PairWatchError('refused', `The worktree ${worktree} has been deleted.`, hint);
}

/** Removes the worktree and git's record of it. Whatever `trees` do not hold of it stays in the trash. */
export async function removeWorktree(
  repo: RepoContext,
  task: Task,
  trees = [task.head],
  trash = newTrashFolder(repo, task),
): Promise<void> {
  const gitDir = await registeredGitDir(repo, task.worktree);
  await trashFolder(repo, { folder: task.worktree, trees }, trash);
  if (!gitDir) return;
  const modules = join(gitDir, 'modules');
  if (existsSync(modules) && !(await holdsNoFile(modules))) {
    await mkdir(trash, { recursive: true, mode: 0o700 });
    await move(modules, join(trash, 'modules'));
  }
  // Not by `worktree remove`, which would also delete a folder that an editor has just made again.
  await oneAtATime(() => rm(gitDir, { recursive: true, force: true }));
}

/** Deletes the task's branch only if it still points where the watcher left it. */
export async function deleteBranch(repo: RepoContext, task: Task): Promise<void> {
  await tryGit(repositoryGit(repo), ['update-ref', '-d', `refs/heads/${task.branch}`, task.head]);
}

/** Moves the task's branch if it is still at `from`. Doing it twice is harmless. */
export async function moveBranch(repo: RepoContext, task: Task, from: string, to: string): Promise<void> {
  const context = repositoryGit(repo);
  const ref = `refs/heads/${task.branch}`;
  const tip = await resolveRevision(context, ref);
  if (tip !== to) await git(context, ['update-ref', '-m', 'pair-watch', ref, to, tip ? from : '']);
}

export function worktreeGit(repo: RepoContext, task: Task): GitContext {
  const gitDir = task.gitDir ?? repo.repository.commonDir;
  return privateGit(repo, task.worktree, join(gitDir, 'index'), gitDir);
}

/** Makes `git status` in the worktree compare with a new commit. Files are untouched, and staged changes are saved. */
export async function resetIndex(repo: RepoContext, task: Task, commit: string): Promise<void> {
  if (!task.gitDir || !existsSync(task.gitDir)) return;
  const context = worktreeGit(repo, task);
  const staged = await stagedTree(repo, task.gitDir, [task.head, commit]);
  if (staged) await keep(repo, task, `staged-${staged.slice(0, 7)}`, staged);
  // Only a watcher that was killed here leaves this lock: seats cannot write the index, and git holds it for moments.
  const reset = ['read-tree', '--reset', commit];
  if ((await tryGit(context, reset)).exitCode === 0) return;
  await rm(join(task.gitDir, 'index.lock'), { force: true });
  await git(context, reset);
}

/** What a worktree's index holds, unless that is just one of these commits. */
export function stagedTree(repo: RepoContext, gitDir: string, commits: string[]): Promise<string | undefined> {
  return withScratchIndex(repo, async (index) => {
    if (!existsSync(join(gitDir, 'index'))) return undefined;
    await copyFile(join(gitDir, 'index'), index);
    const context = privateGit(repo, repo.repository.root, index, gitDir);
    const [staged, known] = await Promise.all([
      tryGit(context, ['write-tree']),
      git(context, ['rev-parse', ...commits.map((commit) => `${commit}^{tree}`)]),
    ]);
    const tree = staged.stdout.toString().trim();
    return tree && !known.includes(tree) ? tree : undefined;
  });
}

export async function changedPaths(repo: RepoContext, from: string, to: string): Promise<string[]> {
  return (await diffTrees(repositoryGit(repo), from, to)).map(({ path }) => path);
}
