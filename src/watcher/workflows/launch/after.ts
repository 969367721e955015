import { PairWatchError } from '../../../core/errors';
import { isLanded } from '../../../core/progress';
import { mergedAs } from '../../../core/pull-request';
import type { Task } from '../../../core/state';
import { isAncestor } from '../../../system/git';
import { repositoryGit } from '../../../verify/private-index';
import type { Watcher } from '../../kernel/workflow';
import { fetchCommit, pullRequestOf } from '../../tasks/forge';
import { baseTip } from '../../tasks/git/commits';

/** The base with what has landed meanwhile. A merged pull request is fetched, since only the person pulls their branch. */
export async function baseAfterWaiting(watcher: Watcher, task: Task): Promise<string> {
  const repo = watcher.repo(task);
  const context = repositoryGit(repo);
  let tip = await baseTip(repo, task);
  for (const other of task.after.map((id) => watcher.task(id))) {
    const merge = mergedAs(other);
    if (!merge || other.baseBranch !== task.baseBranch || isLanded(other, ['merge', 'squash'])) continue;
    await fetchCommit(repo, task, pullRequestOf(other), merge);
    if (await isAncestor(context, tip, merge)) tip = merge;
    else if (!(await isAncestor(context, merge, tip)))
      throw new PairWatchError(
        'refused',
        `The pull request of ${other.id} was merged, but your ${task.baseBranch} lacks it and has commits of its own.`,
        `Pull ${task.baseBranch}, then try again.`,
      );
  }
  return tip;
}
