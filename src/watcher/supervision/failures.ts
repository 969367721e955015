import type { ModelFailure } from '../../core/candidate';
import type { Event } from '../../core/events';
import type { Seat, Task } from '../../core/state';
import { fenced, oneLine } from '../../core/text';
import { message } from '../messages/message';
import type { Effect } from '../workflow';

const WAIT_FOR_RESET = 'Wait for the reset';
const UNKNOWN_RESET_MS = 30 * 60_000;
const CAUSES: Record<ModelFailure['cause'], string> = {
  authentication: 'is not logged in',
  'model-missing': 'has no such model',
  quota: 'hit a usage limit',
  other: 'got an error from its model',
};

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

  const key = `failed turn ${seat.id} ${seat.turnsEnded}`;
  const goOn = (): Event[] => [message(seat, 'notice', 'Your last turn ended in an API error. Continue the task.')];
  if (task.answeredKeys.has(key)) {
    return yield { notBefore: failure.resetsAt ?? (seat.lastTurn?.at ?? 0) + UNKNOWN_RESET_MS, record: goOn() };
  }
  // The person who started the turn is looking at the error already, and a seat that has reported has nothing to do.
  if (!seat.owes || (seat.lastTurn?.by === 'human' && failure.cause === 'other')) return;
  yield {
    key,
    kind: failure.cause === 'quota' ? 'quota' : 'model-error',
    seat: seat.id,
    question: `Seat ${seat.id} stopped: ${reason}.`,
    detail: fenced(failure.message),
    options: [
      ...(failure.cause === 'quota' ? [WAIT_FOR_RESET] : []),
      ...(fallsBack ? [`Hand over to ${next}`] : []),
      'Retry now',
    ],
    freeText: false,
    answered: (answer) => (answer === WAIT_FOR_RESET ? [] : answer === 'Retry now' ? goOn() : handOver),
  };
}
