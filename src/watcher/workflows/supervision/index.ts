import { seatTitle } from '../../../core/progress';
import type { Seat, Task } from '../../../core/state';
import { fenced } from '../../../core/text';
import { restartOrWait } from '../../kernel/options';
import { message, writeToSeat } from '../../kernel/sessions/message';
import type { Effect, Workflow } from '../../kernel/workflow';
import { failureEffects, waitNote } from './failures';
import { stallEffects } from './stalls';

/** A CLI's record lags its signals, so a turn may seem over just before the next begins. */
const SETTLE_MS = 1000;
/** A CLI may take the answer to its question as a message, which then begins another turn. */
const ANSWER_MS = 20_000;
const UNCONFIRMED_MS = 60_000;
const REMINDER =
  'Your turn ended with no report or question. This reminder is automatic: the person has not read your last words, and it neither answers nor approves anything. If you asked them something, call `ask`. If you offered them a plan, call `plan`. If you wait for nothing from them, finish the task and call `report`.';

/** Notices a seat that has stopped short: silent, failed or stalled. */
export const supervisionWorkflow: Workflow = {
  onEvent({ store }, { seat }, { type }) {
    if (type === 'tool-started' && seat && !seat.hasWorked)
      store.record({ type: 'seat.began-work', task: seat.task, seat: seat.id });
  },

  *next(task) {
    if (task.life !== 'open') return;
    for (const seat of task.seats) {
      yield* waitNote(task, seat);
      if (!seat.ready || seat.prompts.size > 0) continue;
      if (seat.turn) yield* stallEffects(task, seat);
      else if (seat.lastTurn?.failure && task.pacedBy !== 'workflow')
        yield* failureEffects(task, seat, seat.lastTurn.failure);
      else if (seat.outbox.length > 0) yield* unconfirmed(task, seat);
      else if (!task.pacedBy) yield* silence(task, seat);
    }
  },
};

/** A turn that we started and that ends with no report gets one reminder, then a decision. The person's turns get neither. */
function* silence(task: Task, seat: Seat): Iterable<Effect> {
  const { awaitedReport, lastTurn } = seat;
  if (!awaitedReport || !lastTurn || seat.held || seat.turnsEnded <= awaitedReport.afterTurn) return;
  if (lastTurn.by === 'human' || lastTurn.outcome === 'interrupted') return;
  const notBefore = Math.max(lastTurn.at + SETTLE_MS, seat.answeredAt ? seat.answeredAt + ANSWER_MS : 0);
  const of = { task: task.id, seat: seat.id };
  const excused = { type: 'seat.excused', ...of } as const;
  if (task.planning?.proposal) return yield { notBefore, record: [excused] };
  // A plan that was only printed goes to the person as it is.
  const plan = task.planning && lastTurn.reply?.trim();
  if (plan) return yield { notBefore, record: [{ type: 'plan.proposed', ...of, id: `turn ${seat.turnsEnded}`, plan }] };
  if (!awaitedReport.reminded) return yield { notBefore, record: [message(seat, 'reminder', REMINDER)] };
  yield {
    notBefore,
    key: `silent ${seat.id} ${seat.turnsEnded}`,
    kind: 'silent',
    seat: seat.id,
    question: `${seatTitle(seat)} stopped without a report, even after a reminder. Choose, or write to it.`,
    detail: lastTurn.reply && `Its last words:\n\n${fenced(lastTurn.reply)}`,
    options: [
      {
        id: 'continue',
        label: 'Tell it to continue',
        relayable: true,
        chosen: () => [message(seat, 'notice', 'The person asks you to continue, and then to call `report`.')],
      },
      {
        id: 'verify',
        label: 'Verify the work as it is',
        relayable: true,
        chosen: ({ by }) => [excused, { type: 'verify.requested', task: task.id, by }],
      },
      { id: 'leave', label: 'Leave it', relayable: true, chosen: () => [excused] },
      writeToSeat(task, seat),
    ],
  };
}

function* unconfirmed(_task: Task, seat: Seat): Iterable<Effect> {
  const pending = seat.outbox.find(({ handedAt }) => handedAt);
  if (!pending?.handedAt) return;
  yield {
    notBefore: Math.max(pending.handedAt, seat.since) + UNCONFIRMED_MS,
    key: `unconfirmed ${pending.id} ${seat.generation}`,
    kind: 'unconfirmed',
    seat: seat.id,
    question: `${seatTitle(seat)} is idle, but its record does not show our last message.`,
    detail: 'Look at its terminal for a dialog. A restart keeps the conversation and sends the message again.',
    options: restartOrWait(seat),
  };
}
