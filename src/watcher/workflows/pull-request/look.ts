import type { Event, EventOf, Facts } from '../../../core/events';
import { baseOf } from '../../../core/progress';
import type { PullRequestState, Task } from '../../../core/state';
import type { PullRequest } from '../../../forge';
import { isAncestor } from '../../../system/git';
import { publishable } from '../../../verify/outgoing';
import { repositoryGit } from '../../../verify/private-index';
import type { Watcher } from '../../kernel/workflow';
import { fetchCommit, forgeOf, pullRequestOf } from '../../tasks/forge';
import { lastLanded } from '../../tasks/git/landed';
import { ciOf, failedRuns, sortFailures } from './ci';
import { batchOf, remarksOf } from './comments';

type Seen = Facts<'pull-request.seen'>;

/** Asks the forge how the pull request stands, and records what has changed. Resolves with whether anything had. */
export async function look(
  watcher: Watcher,
  task: Task,
  pull: PullRequestState,
  signal: AbortSignal,
): Promise<boolean> {
  const [forge, reference, { id, head }, landings] = [
    forgeOf(watcher, signal),
    pullRequestOf(task),
    task,
    task.landings.length,
  ];
  let changed = false;
  const record = (known: object | undefined, ...events: [Event, ...Event[]]): void => {
    const { type: _, task: __, ...facts } = events[0] as EventOf<'task.noted'>;
    // An answer from before a push or a merge says nothing of the task as it is now.
    const isCurrent = !task.landing && task.landings.length === landings && task.head === head;
    if (!isCurrent || JSON.stringify(facts) === JSON.stringify(known)) return;
    changed = true;
    watcher.store.record(...events);
  };

  const found = await forge.pullRequest(reference);
  const { state, draft, base } = found;
  const standing = await standingOf(watcher, task, pull, found.head.commit);
  const conflictsWith =
    state === 'open' && found.conflicts ? (await forge.branch(reference, base.branch))?.commit : undefined;
  const seen: Seen = { state, draft, head: found.head.commit, base: base.branch, standing, conflictsWith };
  // A forge moves a pull request whose base is merged and deleted, and so may a person.
  const isMoved =
    pull.base !== undefined && pull.base !== base.branch && !pull.wantsBase && base.branch !== task.baseBranch;
  record(
    pull.seen,
    { type: 'pull-request.seen', task: id, ...seen },
    ...(isMoved ? [{ type: 'task.retargeted', task: id, baseBranch: base.branch } as const] : []),
    ...(state === 'merged' ? [await merged(watcher, task, found)] : []),
  );
  if (state !== 'open') return changed;

  const reviews = await forge.reviews(reference);
  const comments = batchOf(remarksOf(reviews, found.author).filter((remark) => !pull.handled.includes(remark.id)));
  record(pull.review, { type: 'pull-request.reviewed', task: id, verdict: reviews.verdict, comments });

  if (standing === 'behind') return changed;
  const checks = await forge.checks(reference, seen.head);
  record(pull.ci, { type: 'pull-request.checked', task: id, ...ciOf(seen.head, checks) });
  const runs = failedRuns(checks);
  if (!runs || runs === pull.failure?.runs || standing !== 'ours') return changed;
  const clean = (text: string): string => publishable(watcher.repo(), text);
  const failure = await sortFailures(forge, reference, checks, await forge.checks(reference, base.commit), clean);
  if (failure) record(undefined, { type: 'pull-request.failed', task: id, commit: seen.head, runs, ...failure });
  return changed;
}

/** A commit that was never fetched is no ancestor of ours, so nothing need be fetched to tell. */
async function standingOf(
  watcher: Watcher,
  task: Task,
  { pushed }: PullRequestState,
  head: string,
): Promise<Seen['standing']> {
  if (head === pushed) return 'ours';
  const context = repositoryGit(watcher.repo());
  if (await isAncestor(context, head, pushed)) return 'behind';
  const isHeld = (await isAncestor(context, head, task.head)) || (await isAncestor(context, head, baseOf(task)));
  return isHeld ? 'ours' : 'foreign';
}

/** A commit that came after the merge, was never pushed, or was dropped by a forced push, has not landed with it. */
export async function merged(watcher: Watcher, task: Task, { head, mergeCommit }: PullRequest): Promise<Event> {
  const repo = watcher.repo();
  await fetchCommit(repo, task, pullRequestOf(task), head.commit);
  const commit = (await lastLanded(repo, task, head.commit))?.commit ?? head.commit;
  return { type: 'pull-request.merged', task: task.id, commit, as: mergeCommit ?? head.commit };
}
