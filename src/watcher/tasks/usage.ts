import { isDeepStrictEqual } from 'node:util';
import type { Cli } from '../../core/candidate';
import type { Event } from '../../core/events';
import type { Seat, Task } from '../../core/state';
import type { LimitWindow, Usage } from '../../core/usage';
import type { Watcher } from '../kernel/workflow';

/** The seat's count so far, unless the journal has it. */
export function unrecordedTokens({ connections }: Watcher, seat: Seat): Event[] {
  const { usage } = connections.live(seat);
  const isNew = usage && usage.tokens !== seat.usage.get(seat.session?.session ?? '')?.tokens;
  return isNew ? [{ type: 'seat.used', task: seat.task, seat: seat.id, ...usage }] : [];
}

export function limitsSeen(task: Task, cli: Cli, seen: LimitWindow[]): Event[] {
  // As the journal would hold them, and in whole percents, so that it gets a line only for a change that shows.
  const windows = JSON.parse(
    JSON.stringify(seen.map((each) => ({ ...each, usedPercent: Math.round(each.usedPercent) }))),
  );
  const known = task.limits?.find((limit) => limit.cli === cli)?.windows;
  return seen.length === 0 || isDeepStrictEqual(known, windows)
    ? []
    : [{ type: 'limits.seen', task: task.id, cli, windows }];
}

/** Each run is recorded as it ends, so a review that fails or is cancelled counts too. */
export function recordReview({ store }: Watcher, task: Task, cli: Cli, { tokens, windows }: Usage): void {
  const events: Event[] = tokens > 0 ? [{ type: 'review.used', task: task.id, tokens }] : [];
  events.push(...limitsSeen(task, cli, windows));
  if (events.length > 0) store.record(...events);
}
