import type { Task } from '../../core/state';
import { seatsWorkflow } from '../seats';
import type { Watcher } from '../watcher';
import type { Caller } from '../workflow';

export async function resumeSeats(watcher: Watcher, task: Task, caller: Caller): Promise<void> {
  await seatsWorkflow.handlers?.resume?.(watcher, { seat: task.id }, caller);
}
