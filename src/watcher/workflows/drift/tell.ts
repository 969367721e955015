import { type Intervention, textOf } from '../../../core/drift/interventions';
import type { Event } from '../../../core/events';
import type { NoteTopic } from '../../../core/notes';
import { seatTitle } from '../../../core/progress';
import type { Seat } from '../../../core/state';
import { shortHash } from '../../../system/places';
import { message } from '../../kernel/sessions/message';
import type { Session } from '../../kernel/sessions/session';
import type { Watcher } from '../../kernel/workflow';
import { type Identity, told, toldAt } from './check';

/** Tells a session a thing once. A seat is sent a message; for a chat, the text is returned for its hook to print. */
export function tell(watcher: Watcher, { seat }: Session, identity: Identity, found: Intervention): string | undefined {
  if (toldAt(watcher, identity, found) !== undefined) return undefined;
  watcher.store.record(told(identity, found), ...(seat ? toSeat(seat, found) : []));
  return seat ? undefined : `[Pair Watch] ${textOf(found)}`;
}

function toSeat(seat: Seat, found: Intervention): Event[] {
  const note = (topic: NoteTopic, text: string): Event => ({ type: 'task.noted', task: seat.task, topic, note: text });
  // It is for the person. Waking the seat with it would only cost a turn.
  if (found.tag === 'WATCHER:AMENDMENT')
    return [note('drift', `You seem to have redirected the work. This updates its goal: ${found.key}`)];
  return [
    message(seat, 'notice', textOf(found), false),
    note('drift warning', `${seatTitle(seat)} was warned. ${found.fact}`),
  ];
}

/** Makes a decision of a warning that a seat ignored. */
export function escalate(
  { state, store }: Watcher,
  seat: Seat,
  { since }: Identity,
  { key, fact }: Intervention,
): void {
  const event = { task: seat.task, seat: seat.id, key: `${since} ${shortHash(key)}`, fact };
  if (state.drift.ignored.get(seat.id)?.key !== event.key) store.record({ type: 'drift.ignored', ...event });
}
