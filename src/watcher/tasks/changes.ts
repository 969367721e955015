import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { onlyReads } from '../../audit/shell/readers';
import { baseOf } from '../../core/progress';
import type { Task } from '../../core/state';
import { git } from '../../system/git';
import { repositoryGit, withScratchIndex } from '../../verify/private-index';
import type { RepoContext } from '../../verify/repo-context';
import { snapshot } from '../../verify/snapshot';
import type { SessionEvent } from '../kernel/sessions/session';
import type { Watcher } from '../kernel/workflow';
import { changedPaths } from './git/worktree';

export function mayHaveWritten(event: SessionEvent): boolean {
  if (event.type !== 'tool-ended') return event.type === 'turn-ended';
  return event.call.kind === 'edit' || (event.call.kind === 'shell' && !onlyReads(event.call.label));
}

/** The git objects that `use` makes go to a folder that is then removed, so that watching adds nothing to the repository. */
export function withScratchObjects<Result>(
  repo: RepoContext,
  use: (repo: RepoContext) => Promise<Result>,
): Promise<Result> {
  return withScratchIndex(repo, async (folder) => {
    await mkdir(folder);
    // In quotes, a colon in the path does not split the list.
    const own = JSON.stringify(join(repo.repository.commonDir, 'objects'));
    return use({ ...repo, env: { ...repo.env, GIT_OBJECT_DIRECTORY: folder, GIT_ALTERNATE_OBJECT_DIRECTORIES: own } });
  });
}

/** The worktree as it is now. Quick, and right for views, but not for the gate. */
export function currentTree(repo: RepoContext, task: Task): Promise<string> {
  return snapshot(repo, task.worktree, { head: baseOf(task), warm: true });
}

/** The files in which the worktree now differs from a commit. */
export function changedSince(repo: RepoContext, task: Task, commit: string): Promise<string[]> {
  return withScratchObjects(repo, async (scratch) => changedPaths(scratch, commit, await currentTree(scratch, task)));
}

/** Brings up to date the worktree's tree and count of changes, as the overview shows them. */
export async function countChanges(watcher: Watcher, task: Task): Promise<void> {
  const live = watcher.live(task);
  await withScratchObjects(watcher.repo(task), async (repo) => {
    const base = baseOf(task);
    const tree = await currentTree(repo, task);
    // Most commands change no file, and then the last count stands.
    if (live.counted !== `${base} ${tree}`) {
      const context = repositoryGit({ ...repo, env: { ...repo.env, LC_ALL: 'C' } });
      const stat = await git(context, ['diff-tree', '-r', '-M', '--shortstat', base, tree]);
      const count = (noun: string): number => Number(new RegExp(`(\\d+) ${noun}`).exec(stat)?.[1] ?? 0);
      live.changes = { files: count('file'), added: count('insertion'), removed: count('deletion') };
    }
    Object.assign(live, { tree, counted: `${base} ${tree}` });
  });
  watcher.store.announce();
}
