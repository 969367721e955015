import { PairWatchError } from '../../core/errors';
import type { Event } from '../../core/events';
import { limits } from '../../core/limits';
import type { Seat, Task } from '../../core/state';
import { normalizeText } from '../../core/text';
import type { Watcher } from '../kernel/workflow';

/** Puts a seat's plan to the person. Returns what the seat is told. */
export function proposePlan({ store }: Watcher, seat: Seat, plan: string, id: string): string {
  if (Buffer.byteLength(plan) > limits.contractBytes)
    throw new PairWatchError('input', `The plan is longer than ${limits.contractBytes} bytes.`, 'Shorten it.');
  if (!seat.seen.has(id)) store.record({ type: 'plan.proposed', task: seat.task, seat: seat.id, id, plan });
  return 'The person has your plan, and has not approved it yet. End your turn and change nothing; their answer will arrive as a message.';
}

/** An approved plan joins the contract, in place of any earlier one. */
export function planApproved(task: Task, text: string, by: string, amendment = ''): Event[] {
  const plan = normalizeText(amendment ? `${text}\n\nThe person amended it: ${amendment}` : text).trim();
  return [
    { type: 'plan.approved', task: task.id },
    {
      type: 'contract.amended',
      task: task.id,
      contract: { ...task.contract, plan },
      by,
      reason: 'A plan was approved',
    },
  ];
}
