import type { Task } from '../../core/state';
import type { Watcher } from '../watcher';

/** After a restart, this waits until a busy seat is joined. */
export async function interruptSeats({ connections }: Watcher, { seats }: Task, signal?: AbortSignal): Promise<void> {
  for (const seat of seats) if (seat.turn) await (await connections.handle(seat, signal)).interrupt();
}
