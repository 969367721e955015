import { isFinished, isLanded, isMerged } from '../../../core/progress';
import { hasUnpushedWork, mergedAs, pullRequestView } from '../../../core/pull-request';
import { DEFAULT_MAX_REPAIRS } from '../../../core/settings';
import type { PullRequestState, Seat, Task } from '../../../core/state';
import { plural } from '../../../core/text';
import type { Effect, Workflow } from '../../kernel/workflow';
import { forgeOf, pullRequestOf } from '../../tasks/forge';
import {
  closedAsk,
  commentsAsk,
  conflictAsk,
  failureAsk,
  heldBackAsk,
  mergedAsk,
  mergedWithoutAsk,
  pushesAsk,
} from './asks';
import { batchOf, remarksOf, sendComments } from './comments';
import { look } from './look';
import { pollOpenPullRequests } from './poll';
import { pushJob, repairJob } from './repair';

/** How long a failure waits for the checks that still run, so that one repair can answer them all. */
const GATHER_MS = 600_000;

/** Follows a task's pull request until it is merged or closed. Nothing here merges one. */
export const pullRequestWorkflow: Workflow = {
  start: (watcher) => pollOpenPullRequests(watcher, look),

  view: (_, task) => ({ pullRequest: task.pullRequest?.url, pullRequestStatus: pullRequestView(task) }),

  *next(task, _, { settings }) {
    const { pullRequest: pull, commit } = task;
    const [seat] = task.seats;
    if (!pull || !commit || !seat || task.life !== 'open' || task.landing || task.update || !isFinished(task)) return;
    if (mergedAs(task)) return yield mergedAsk(task, commit);
    const { seen, review, repair } = pull;
    if (!seen || isMerged(task)) return;
    const unpushed = hasUnpushedWork(task);
    if (seen.state === 'closed' && !unpushed) yield closedAsk(task, commit);
    const merge = task.landings.findLast((each) => each.mergedAs)?.mergedAs;
    if (seen.state === 'merged' && merge && !unpushed) yield mergedWithoutAsk(task, commit, merge);
    if (seen.state !== 'open') return;
    if (seen.standing === 'foreign') yield pushesAsk(task, seen.head);
    else if (unpushed) {
      if (repair?.heldBack?.commit === commit) yield heldBackAsk(task, seat, commit, repair.heldBack.reasons);
      else if (repair) yield pushJob(task, repair, commit);
      // Comments wait until it is settled whether the newer work is pushed.
      if (!isLanded(task, ['keep'])) return;
    } else {
      if (seen.conflictsWith) yield conflictAsk(task, seen, seen.conflictsWith);
      yield* ciEffects(task, seat, pull, settings.maxRepairs ?? DEFAULT_MAX_REPAIRS);
    }
    if (review?.comments.length) yield commentsAsk(task, seat, review.comments);
  },

  handlers: {
    async comments(watcher, { task: id }, { role }) {
      const task = watcher.openTask(id);
      const [forge, reference] = [forgeOf(watcher), pullRequestOf(task)];
      const { author } = await forge.pullRequest(reference);
      const all = remarksOf(await forge.reviews(reference), author);
      const remarks = batchOf(all.toReversed()).reverse();
      const [seat] = task.seats;
      if (seat && remarks.length > 0)
        watcher.store.record(...sendComments(task, seat, remarks, role === 'user' ? undefined : 'The lead chat'));
      return { comments: remarks.length };
    },
  },
};

function* ciEffects(task: Task, seat: Seat, pull: PullRequestState, maxRepairs: number): Iterable<Effect> {
  const { failure, ci, repairs, allowedBy } = pull;
  if (!failure || failure.commit !== task.head) return;
  if (allowedBy) return yield repairJob(task, seat, failure, allowedBy);
  const notBefore = ci?.running ? failure.since + GATHER_MS : undefined;
  const ask = (why: string, key = `ci ${failure.commit} ${pull.repair?.rounds}`): Effect => ({
    ...failureAsk(task, seat, key, failure, why),
    notBefore,
  });
  if (pull.repaired === failure.commit) yield ask('The seat was sent the log, and changed nothing.');
  else if (failure.own.length === 0) yield ask('It fails on the base too.', `ci on the base ${failure.shared.join()}`);
  else if (failure.commit !== task.commit) yield ask('Somebody else pushed that commit.');
  else if (!failure.hasLog) yield ask('It has no log that Pair Watch can read.');
  else if (repairs > 0 && repairs >= maxRepairs) yield ask(`The seat has made ${plural(repairs, 'repair')} already.`);
  // The person steers this seat, or did not open the pull request knowing that it would be pushed to.
  else if (maxRepairs === 0 || !pull.followed || seat.held || seat.chat || task.pacedBy)
    yield ask('Should the seat repair it?');
  else yield { ...repairJob(task, seat, failure), notBefore };
}
