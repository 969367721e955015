import { dirname } from 'node:path';
import type { Event } from '../../core/events';
import type { Judgement, Round, Task } from '../../core/state';
import { isAncestor } from '../../system/git';
import { repositoryGit } from '../../verify/private-index';
import { runCommitMessageHook } from '../../verify/verify';
import { keep, userCommit } from '../git/commits';
import { moveBranch, moveFiles, resetIndex } from '../git/worktree';
import { runSettings } from '../run-settings';
import type { Watcher } from '../watcher';
import { commitMessage } from './commit-message';
import { hasMovedOn, outdated, readVerification } from './judge';

/** Commits the judged tree and no other. The commit is journalled before the branch moves, so a restart makes no second one. */
export async function commitRound(
  watcher: Watcher,
  task: Task,
  round: Round,
  judgement: Judgement,
  signal: AbortSignal,
): Promise<Event[]> {
  const site = watcher.site(task);
  const of = { task: task.id, round: round.number };
  if (!round.built) {
    const verification = await readVerification(watcher, task, judgement);
    const hooked = await runCommitMessageHook(site, {
      base: round.base,
      tree: judgement.tree,
      message: commitMessage(task, round, judgement, verification),
      run: runSettings(watcher.configuration()),
      outputDir: dirname(watcher.filesOf(task, judgement.file)),
    });
    if (!hooked.ok) return [{ type: 'commit.rejected', ...of, output: hooked.output }];
    const parents = [await firstParent(watcher, task, round), ...(task.mergedBase ? [task.mergedBase] : [])];
    const commit = await userCommit(
      watcher.site(),
      { tree: judgement.tree, parents, message: hooked.message },
      signal,
      (step) => watcher.showStep(task, step),
    );
    if (await hasMovedOn(watcher, task, round)) return outdated(task, round);
    signal.throwIfAborted();
    watcher.store.record({ type: 'commit.built', ...of, commit });
  }
  const commit = round.built ?? '';
  await moveBranch(site, task, round.tip, commit);
  // If the person has edited a reformatted file this instant, their edit stays and shows as a change.
  await moveFiles(site, task, round.snapshot, judgement.tree).catch(console.error);
  await resetIndex(site, task, commit);
  return [{ type: 'commit.made', ...of, commit }];
}

/** Commits that someone added to the branch stay in its history. A rewritten branch is saved, then replaced. */
async function firstParent(watcher: Watcher, task: Task, { tip, number }: Round): Promise<string> {
  const site = watcher.site(task);
  if (tip === task.head || (await isAncestor(repositoryGit(site), task.head, tip))) return tip;
  await keep(site, task, `replaced-${number}`, tip);
  return task.head;
}
