import type { Task } from '../../core/state';
import { seatsWorkflow } from '../seats';
import type { Watcher } from '../watcher';
import type { Caller } from '../workflow';

export async function resumeSeats(watcher: Watcher, task: Task, caller: Caller): Promise<void> {
  await seatsWorkflow.handlers?.resume?.(watcher, { seat: task.id }, caller);
}

export async function interruptSeats({ connections }: Watcher, { seats }: Task): Promise<void> {
  for (const seat of seats) if (seat.turn) await connections.live(seat).handle?.interrupt();
}
