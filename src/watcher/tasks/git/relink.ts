import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Event } from '../../../core/events';
import type { Task } from '../../../core/state';
import { git, resolveRevision } from '../../../system/git';
import { readLog } from '../../../system/git-reads';
import { repositoryGit } from '../../../verify/private-index';
import type { RepoContext } from '../../../verify/repo-context';
import { branchTip } from './commits';
import { statIn } from './trash';
import { registeredGitDir, registerWorktree, resetIndex } from './worktree';

/** Ties a worktree to the repository again, after that was moved or cloned anew. None of its files changes. */
export async function relink(repo: RepoContext, task: Task): Promise<Event[]> {
  const known = await registeredGitDir(repo, task.worktree);
  if (!task.gitDir || (known === task.gitDir && (await resolveRevision(repositoryGit(repo), `${task.head}^{commit}`))))
    return [];
  const head = await survivingHead(repo, task);
  const lost = head === task.head ? undefined : head;
  const present = existsSync(task.worktree);
  if (!present && !known && !lost) return [];
  const gitDir = known ?? (present ? await register(repo, { ...task, head }) : task.gitDir);
  if (present && !statIn(task.worktree, '.git')?.isDirectory()) {
    // A seat may have put a link in its place.
    await rm(join(task.worktree, '.git'), { force: true });
    await writeFile(join(task.worktree, '.git'), `gitdir: ${gitDir}\n`);
  }
  const relinked: Event = { type: 'task.relinked', task: task.id, gitDir, head: lost };
  if (!lost) return [relinked];
  const note = `The repository no longer has the task's commits. Its files are kept, as changes to ${lost.slice(0, 7)} that must be verified again.`;
  const again: Event[] =
    present && lost === task.baseCommit && task.settled && task.life === 'open'
      ? [{ type: 'verify.requested', task: task.id, by: 'watcher' }]
      : [];
  return [relinked, { type: 'task.noted', task: task.id, topic: 'relinked', note }, ...again];
}

/** Git makes a worktree only in a new folder, so it is made in one and then pointed at the real one. */
async function register(repo: RepoContext, task: Task): Promise<string> {
  const spare = join(repo.places.cache, 'relink', task.id);
  await rm(spare, { recursive: true, force: true });
  const gitDir = (await registeredGitDir(repo, spare)) ?? (await registerWorktree(repo, task, spare));
  await resetIndex(repo, { ...task, gitDir }, await branchTip(repo, task));
  await rm(join(gitDir, 'locked'), { force: true });
  await writeFile(join(gitDir, 'gitdir'), `${join(task.worktree, '.git')}\n`);
  await rm(spare, { recursive: true, force: true });
  return gitDir;
}

/** The task's head, or else the commit that the repository still has and that is nearest under it. */
export async function survivingHead(repo: RepoContext, task: Task): Promise<string> {
  const context = repositoryGit(repo);
  const exists = (revision?: string): Promise<string | undefined> | undefined =>
    revision ? resolveRevision(context, `${revision}^{commit}`) : undefined;
  if ((await exists(task.head)) && (!task.mergedBase || (await exists(task.mergedBase)))) return task.head;
  const base = await exists(task.baseCommit);
  if (base) return base;
  const tip = (await exists(task.baseBranch)) ?? (await git(context, ['rev-parse', 'HEAD']));
  // Against a later commit, the files would undo what others have done since.
  const before = `--before=${new Date(task.createdAt).toISOString()}`;
  return (await readLog(context, ['--max-count=1', '--first-parent', before, tip]))[0]?.hash ?? tip;
}
