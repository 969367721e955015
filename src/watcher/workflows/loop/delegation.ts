import * as z from 'zod';
import { describeContract } from '../../../core/contract';
import { PairWatchError } from '../../../core/errors';
import { limits } from '../../../core/limits';
import type { Seat, Task } from '../../../core/state';
import { fenced } from '../../../core/text';
import { message } from '../../kernel/sessions/message';
import { seatTool } from '../../kernel/sessions/tool';
import type { Effect, SeatTool } from '../../kernel/workflow';

/** The seat has dealt with all that it was sent and is at rest, or it has gone. A question holds up no report. */
export function hasAnswered({ heldReports }: Task, seat: Seat): boolean {
  if (seat.process === 'gone') return true;
  const asks = seat.prompts.size > 0 && !heldReports.some((held) => held.seat === seat.id);
  const waiting = !seat.ready || seat.turn !== undefined || seat.outbox.length > 0 || asks;
  return !waiting && (!seat.awaitedReport || (!seat.cutShort && seat.turnsEnded > seat.awaitedReport.afterTurn));
}

const input = z.object({
  request: z
    .string()
    .trim()
    .min(1)
    .max(limits.contractBytes)
    .describe('The question or sub-task, with the context that it needs.'),
});

export const delegateTool: SeatTool = {
  ...seatTool(
    'delegate',
    'Give the other agent a question or a sub-task within your turn. Then end your turn: its answer arrives as a message.',
    input,
    (watcher, seat, { request }) => {
      const task = watcher.task(seat.task);
      const other = task.seats.find((each) => each !== seat && each.process !== 'gone');
      const current = task.loop?.current;
      if (current?.seat !== seat.id || current.delegate)
        throw new PairWatchError('refused', 'Only the agent whose turn it is may delegate, one request at a time.');
      if (!other) throw new PairWatchError('refused', 'The other agent is not available.', 'Do it yourself.');
      const context = other.briefed ? '' : `\n\nThe shared task:\n${describeContract(task.contract)}`;
      const text = `The other agent delegates this to you. Do it, answer in your last message, and end your turn.\n${fenced(request)}${context}`;
      watcher.store.record({ type: 'loop.delegated', task: task.id, to: other.id }, message(other, 'notice', text));
      return 'Delegated. End your turn now; the answer will arrive as a message.';
    },
  ),
  offeredTo: ({ loop }) => loop?.settings.delegation === true,
};

export function* delegationEffects(task: Task, holder: Seat, delegateId: string): Iterable<Effect> {
  const delegate = task.seats.find(({ id }) => id === delegateId);
  if (!delegate || !hasAnswered(task, delegate) || holder.turn) return;
  const reported = task.heldReports.find(({ seat }) => seat === delegateId)?.report.summary;
  const answer =
    delegate.exit?.reason ?? delegate.lastTurn?.failure?.message ?? reported ?? delegate.lastTurn?.reply ?? '(nothing)';
  const text = `The other agent answers, unchecked:\n${fenced(answer.slice(0, limits.contractBytes))}\n\nThe turn is yours again. Finish it, and call \`report\`.`;
  yield { record: [{ type: 'loop.delegation-ended', task: task.id }, message(holder, 'notice', text)] };
}
