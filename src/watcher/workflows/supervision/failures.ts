import type { ModelFailure } from '../../../core/candidate';
import type { Event } from '../../../core/events';
import { seatTitle } from '../../../core/progress';
import type { Seat, Task } from '../../../core/state';
import { fenced, oneLine } from '../../../core/text';
import { retry } from '../../kernel/options';
import { message } from '../../kernel/sessions/message';
import type { Effect } from '../../kernel/workflow';

const UNKNOWN_RESET_MS = 30 * 60_000;
/** Our clock may be a little ahead of the provider's. */
const RESET_MARGIN_MS = 2000;
const CAUSES: Record<ModelFailure['cause'], string> = {
  authentication: 'is not logged in',
  'model-missing': 'has no such model',
  quota: 'hit a usage limit',
  other: 'got an error from its model',
};

const keyOf = (seat: Seat): string => `failed turn ${seat.id} ${seat.turnsEnded}`;

/** When a seat goes on, if the person chose to wait. Every other answer does away with the failure. */
function endOfWait(task: Task, seat: Seat): number | undefined {
  const { failure, at = 0 } = seat.lastTurn ?? {};
  if (!failure || seat.turn || !task.answeredKeys.has(keyOf(seat))) return undefined;
  return failure.resetsAt ? failure.resetsAt + RESET_MARGIN_MS : at + UNKNOWN_RESET_MS;
}

/** A seat that waits would otherwise just look idle, for hours. */
export function* waitNote(task: Task, seat: Seat): Iterable<Effect> {
  const topic = `wait ${seat.id}` as const;
  const end = endOfWait(task, seat);
  const note = end
    ? `${seatTitle(seat)} waits for its usage limit, and goes on at ${new Date(end).toLocaleString()}.`
    : undefined;
  if (note !== task.notes.get(topic)) yield { record: [{ type: 'task.noted', task: task.id, topic, note }] };
}

/** Before any work, a confirmed cause moves to the next candidate by itself. Mid-task, the person chooses. */
export function* failureEffects(task: Task, seat: Seat, failure: ModelFailure): Iterable<Effect> {
  const [current, next] = seat.candidates;
  const reason = `${current} ${CAUSES[failure.cause]}`;
  const fallsBack = next !== undefined && failure.cause !== 'other';
  const handOver: Event[] = [
    { type: 'seat.switched', task: task.id, seat: seat.id, reason },
    {
      type: 'task.noted',
      task: task.id,
      topic: `fallback ${seat.id}`,
      note: `${reason}, so ${next} took over: ${oneLine(failure.message)}`,
    },
  ];
  if (fallsBack && !seat.hasWorked) return yield { record: handOver };

  const goOn = (): Event[] => [message(seat, 'notice', 'Your last turn ended in an API error. Continue the task.')];
  const notBefore = endOfWait(task, seat);
  if (notBefore) return yield { notBefore, record: goOn() };
  // The person who started the turn is looking at the error already, and a seat that has reported has nothing to do.
  if (!seat.awaitedReport || (seat.lastTurn?.by === 'human' && failure.cause === 'other')) return;
  yield {
    key: keyOf(seat),
    kind: failure.cause === 'quota' ? 'quota' : 'model-error',
    seat: seat.id,
    question: `${seatTitle(seat)} stopped: ${reason}.`,
    detail: fenced(failure.message),
    options: [
      ...(failure.cause === 'quota'
        ? [{ id: 'wait', label: 'Wait for the reset', relayable: true, chosen: () => [] }]
        : []),
      ...(fallsBack
        ? [{ id: 'hand-over', label: `Hand over to ${next}`, relayable: true, chosen: () => handOver }]
        : []),
      retry(goOn, 'Retry now'),
    ],
  };
}
