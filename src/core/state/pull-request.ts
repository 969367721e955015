import { pullRequestEvents } from '../events/pull-request';
import type { Folding, PullRequestState, StatePart } from './types';

function ofPull<Event>(reduce: (pull: PullRequestState, event: Event, into: Folding) => void) {
  return (event: Event, into: Folding): void => {
    if (into.task.pullRequest) reduce(into.task.pullRequest, event, into);
  };
}

/** A repair that the seat answered with no change is over. Any other stays, so that what it did is still looked over. */
function mixInOtherWork(pull: PullRequestState, _: unknown, { task }: Folding): void {
  if (!pull.repair) return;
  const cameToNothing = task.settled && task.commit === pull.pushed && task.rounds.length > pull.repair.rounds;
  pull.repair = cameToNothing ? undefined : { ...pull.repair, hasOtherWork: true };
}

const fresh = (url: string, pushed: string): PullRequestState => ({ url, pushed, handled: [], repairs: 0 });

/** It hears the shared events after their own reducers have. */
export const pullRequestPart: StatePart = {
  events: pullRequestEvents,
  reducers: {
    'task.created'({ origin }, { task }) {
      if (origin?.pullRequest) task.pullRequest = fresh(origin.pullRequest.url, origin.commit);
    },
    'land.ended'({ pullRequest: url, followed }, { task }) {
      const pushed = task.landings.at(-1)?.commit;
      if (url && pushed) {
        const pull = task.pullRequest?.url === url ? task.pullRequest : fresh(url, pushed);
        if (pull.pushed !== pushed) Object.assign(pull, { seen: undefined, ci: undefined, failure: undefined });
        if (pull.seen?.state !== 'open') pull.seen = undefined;
        task.pullRequest = Object.assign(pull, { pushed, followed, wantsBase: false });
      }
      if (task.pullRequest) task.pullRequest.repair = undefined;
    },
    'task.retargeted': ofPull((pull, { by }) => {
      pull.wantsBase = by !== undefined;
    }),
    'pull-request.seen': ofPull((pull, { type: _, task: __, ...seen }) => {
      pull.seen = seen;
      pull.base = seen.base;
    }),
    'pull-request.reviewed': ofPull((pull, { type: _, task: __, ...review }) => {
      pull.review = review;
    }),
    'pull-request.checked': ofPull((pull, { type: _, task: __, ...ci }) => {
      pull.ci = ci;
      if (ci.state !== 'failed' || ci.commit !== pull.failure?.commit)
        Object.assign(pull, { failure: undefined, allowedBy: undefined });
      if (ci.state === 'passed') pull.repairs = 0;
    }),
    'pull-request.failed': ofPull((pull, { type: _, task: __, ...failure }, { at }) => {
      pull.failure = { ...failure, since: pull.failure?.since ?? at };
    }),
    'pull-request.comments-handled': ofPull((pull, { ids }) => {
      pull.handled = [...new Set([...pull.handled, ...ids])];
      if (pull.review) pull.review.comments = pull.review.comments.filter(({ id }) => !ids.includes(id));
    }),
    'pull-request.merged'({ commit, as }, { task }) {
      task.landings.push({ by: 'forge', how: 'pull-request', commit, mergedAs: as });
    },
    'repair.allowed': ofPull((pull, { by }) => {
      pull.allowedBy = by;
    }),
    'repair.requested': ofPull((pull, { by, hasOtherWork }, { task }) => {
      pull.repair = { of: task.head, rounds: task.rounds.length, hasOtherWork };
      pull.repairs = by ? 1 : pull.repairs + 1;
      Object.assign(pull, { repaired: task.head, allowedBy: undefined });
    }),
    'repair.held-back': ofPull(({ repair }, { commit, reasons }) => {
      if (repair) repair.heldBack = { commit, reasons };
    }),
    'person.said': ofPull(mixInOtherWork),
    'person.edited': ofPull(mixInOtherWork),
    'chat.said': ofPull(mixInOtherWork),
    'update.ended': ofPull((pull, event, into) => {
      const merged = into.task.lastUpdate?.plan?.base;
      if (merged) mixInOtherWork(pull, event, into);
      if (merged && pull.seen?.head === merged) pull.seen.standing = 'ours';
    }),
  },
};
