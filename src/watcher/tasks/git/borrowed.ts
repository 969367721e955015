import type { Event } from '../../../core/events';
import type { Task } from '../../../core/state';
import { copyPersonalFiles, removePersonalFiles } from '../../../verify/personal-files';
import type { RepoContext } from '../../../verify/repo-context';
import { populateSubmodules, releaseSubmodules } from './submodules';

/** Fills the worktree's submodules, and notes those that stay empty. */
export async function fillSubmodules(repo: RepoContext, task: Task, treeish: string): Promise<Event[]> {
  const { worktree: directory, gitDir } = task;
  const empty = gitDir
    ? await populateSubmodules(repo, { directory, gitDir, source: repo.repository.root }, treeish)
    : [];
  const note =
    empty.length > 0
      ? `Empty in the seat's worktree, as your checkout lacks their commits: the submodules ${empty.join(', ')}.`
      : undefined;
  return note === task.notes.get('submodules')
    ? []
    : [{ type: 'task.noted', task: task.id, topic: 'submodules', note }];
}

/** Takes out of the worktree what we copied in from the main checkout and nobody has touched. */
export async function removeBorrowed(
  repo: RepoContext,
  { worktree: directory, gitDir }: Task,
  treeish: string,
): Promise<void> {
  if (!gitDir) return;
  await removePersonalFiles(directory, gitDir);
  await releaseSubmodules(repo, { directory, gitDir, source: repo.repository.root }, treeish);
}

/** Undoes `removeBorrowed`. */
export async function lendAgain(repo: RepoContext, task: Task, treeish: string): Promise<Event[]> {
  if (task.gitDir) await copyPersonalFiles(repo, task.worktree, task.gitDir, []);
  return fillSubmodules(repo, task, treeish);
}
