import { dirname } from 'node:path';
import { errorData } from '../../../core/errors';
import type { Event, Facts } from '../../../core/events';
import { baseOf } from '../../../core/progress';
import type { Judgement, Round, Task } from '../../../core/state';
import { isAncestor } from '../../../system/git';
import { repositoryGit } from '../../../verify/private-index';
import type { RepoContext } from '../../../verify/repo-context';
import { runSettings } from '../../../verify/run-settings';
import { runCommitMessageHook } from '../../../verify/verify';
import type { Watcher } from '../../kernel/workflow';
import { branchTip, keep, userCommit } from '../../tasks/git/commits';
import { moveFiles } from '../../tasks/git/files';
import { moveBranch, resetIndex } from '../../tasks/git/worktree';
import { commitMessage } from '../../tasks/rounds/commit-message';
import { hasMovedOn, outdated, readVerification } from '../../tasks/rounds/round';

/** Commits the judged tree and no other. The commit is journalled before the branch moves, so a restart makes no second one. */
export async function commitRound(
  watcher: Watcher,
  task: Task,
  round: Round,
  judgement: Judgement,
  signal: AbortSignal,
): Promise<Event[]> {
  const repo = watcher.repo(task);
  const built = round.built ?? (await build(watcher, task, round, judgement, signal));
  if (Array.isArray(built)) return built;
  const { commit, onTip } = built;
  const tip = await branchTip(repo, task);
  if (tip === onTip) await moveBranch(repo, task, onTip, commit);
  else if (!(await isAncestor(repositoryGit(repo), commit, tip))) return outdated(task, round);
  // If the person has edited a reformatted file this instant, their edit stays and shows as a change.
  const notes = await moveFiles(repo, task, round.snapshot, judgement.tree).catch((error): Event[] => {
    const note = `What the pre-commit hook changed is in the commit, but not in the worktree. ${errorData(error).message}`;
    return [{ type: 'task.noted', task: task.id, topic: 'replaced', note }];
  });
  await resetIndex(repo, task, tip === onTip ? commit : tip);
  return [{ type: 'commit.made', task: task.id, round: round.number, commit }, ...notes];
}

/** Returns the commit, or the events that say why there is none. */
async function build(
  watcher: Watcher,
  task: Task,
  round: Round,
  judgement: Judgement,
  signal: AbortSignal,
): Promise<Facts<'commit.built'> | Event[]> {
  const repo = watcher.repo(task);
  const hooked = await runCommitMessageHook(repo, {
    base: round.base,
    tree: judgement.tree,
    message: commitMessage(task, round, judgement, await readVerification(watcher, task, judgement)),
    run: runSettings(watcher.configuration(), task),
    outputDir: dirname(watcher.filesOf(task, judgement.file)),
  });
  if (!hooked.ok) return [{ type: 'commit.rejected', task: task.id, round: round.number, output: hooked.output }];
  const onTip = await branchTip(repo, task);
  const first = await firstParent(repo, task, onTip);
  // Existing work already descends from the base that it is held against.
  const descends = task.origin && (await isAncestor(repositoryGit(repo), baseOf(task), first));
  const parents = task.mergedBase && !descends ? [first, task.mergedBase] : [first];
  const parts = { tree: judgement.tree, parents, message: hooked.message };
  const commit = await userCommit(watcher.repo(), parts, signal, (step) => watcher.showStep(task, step));
  if (await hasMovedOn(watcher, task, round)) return outdated(task, round);
  signal.throwIfAborted();
  const built = { round: round.number, commit, onTip };
  watcher.store.record({ type: 'commit.built', task: task.id, ...built });
  return built;
}

/** With the base merged in, nothing of the task's own is left, so its branch simply becomes the base. */
export async function adoptBase(watcher: Watcher, task: Task, base: string): Promise<void> {
  const repo = watcher.repo(task);
  const tip = await branchTip(repo, task);
  await keep(repo, task, `replaced-${tip.slice(0, 7)}`, tip);
  await moveBranch(repo, task, tip, base);
  await resetIndex(repo, task, base);
}

/** Commits that someone added to the branch stay in its history. A rewritten branch is saved, then replaced. */
async function firstParent(repo: RepoContext, task: Task, tip: string): Promise<string> {
  if (tip === task.head || (await isAncestor(repositoryGit(repo), task.head, tip))) return tip;
  await keep(repo, task, `replaced-${tip.slice(0, 7)}`, tip);
  return task.head;
}
