import { PairWatchError } from '../../../core/errors';
import type { Event } from '../../../core/events';
import type { Task } from '../../../core/state';
import type { Landing } from '../../../core/views';
import { baseRemote } from '../../../forge';
import { resolveRevision } from '../../../system/git';
import { listBranches } from '../../../system/git-reads';
import { repositoryGit } from '../../../verify/private-index';
import type { RepoContext } from '../../../verify/repo-context';
import type { Watcher } from '../../kernel/workflow';
import { forgeOf } from '../../tasks/forge';
import { howLanded } from '../../tasks/git/landed';

/** Makes a branch the task's base from now on. For a pull request it need only be on the forge. */
export async function retarget(watcher: Watcher, task: Task, onto: string, how: Landing, by: string): Promise<Event[]> {
  const context = repositoryGit(watcher.repo());
  if (onto === task.branch)
    throw new PairWatchError('input', `${onto} is the task's own branch.`, 'Name the branch that it should land on.');
  const exists =
    (await listBranches(context, ['--list'])).names.includes(onto) ||
    (how === 'pull-request' && (await forgeOf(watcher).branch((await baseRemote(context, onto)).project, onto)));
  if (!exists) throw new PairWatchError('input', `There is no branch "${onto}".`, 'git branch lists the local ones.');
  return onto === task.baseBranch ? [] : [{ type: 'task.retargeted', task: task.id, baseBranch: onto, by }];
}

/** Ends a landing whose base is gone. The decision to land then offers `other` in its place. */
export function missingBase({ id, baseBranch, branch }: Task, message: string, other?: string): Event {
  const otherBase = other === baseBranch || other === branch ? undefined : other;
  const hint = `Land it on another, with --onto ${otherBase ?? 'BRANCH'}.`;
  return { type: 'land.ended', task: id, error: { kind: 'refused', message, hint }, otherBase };
}

export async function missingLocalBase(repo: RepoContext, task: Task): Promise<Event | undefined> {
  const context = repositoryGit(repo);
  if (!task.baseBranch || (await resolveRevision(context, `refs/heads/${task.baseBranch}`))) return undefined;
  const { current } = await listBranches(context, ['--list']);
  return missingBase(task, `The branch ${task.baseBranch} no longer exists.`, current);
}

/** The base that was replaced has reached the new one, so its commits bring nothing that was not wanted. */
export async function isFormerBaseLanded(repo: RepoContext, task: Task, tip: string): Promise<boolean> {
  return task.formerBase !== undefined && (await howLanded(repo, task, task.formerBase, tip)) !== undefined;
}
