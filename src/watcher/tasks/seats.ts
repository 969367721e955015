import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { PairWatchError } from '../../core/errors';
import type { Event } from '../../core/events';
import { seatTitle } from '../../core/progress';
import type { Seat, Task } from '../../core/state';
import type { Environment } from '../../system/environment';
import { shortHash } from '../../system/repository-key';
import { findPane } from '../../system/tmux/panes';
import { endTerminal, tmuxSocketOf } from '../kernel/sessions/terminal';
import type { Watcher } from '../kernel/workflow';

/** Starts those of these seats that have gone, and returns them once they are up. */
export async function resumeSeats(watcher: Watcher, candidates: Seat[], env: Environment): Promise<Seat[]> {
  for (const seat of candidates) watcher.openTask(seat.task);
  await Promise.all(candidates.map((seat) => untilKnown(watcher, seat)));
  const seats = candidates.filter(({ process }) => process === 'gone');
  for (const seat of seats) watcher.live(watcher.task(seat.task)).env = env;
  watcher.store.record(...seats.map((seat): Event => ({ type: 'seat.resumed', task: seat.task, seat: seat.id })));
  await untilUp(watcher, seats);
  return seats;
}

/** A watcher that has just started does not yet know that a seat has gone, and a killed tmux server tells nobody. */
async function untilKnown({ store, connections, places }: Watcher, seat: Seat): Promise<void> {
  const handle = await store.until(() => seat.process === 'gone' || connections.live(seat).handle);
  if (handle === true || seat.chat) return;
  const pane = await findPane(tmuxSocketOf(places, seat), seat.id);
  if (!pane || pane.dead) await store.until(() => connections.live(seat).handle !== handle);
}

/** Resolves once each seat is ready or asks something. Throws if one could not start. */
export async function untilUp(watcher: Watcher, seats: Seat[]): Promise<void> {
  // An `ask` is left from before, and says nothing of this launch.
  const showsDialog = ({ prompts }: Seat): boolean => [...prompts.values()].some(({ kind }) => kind !== 'ask');
  await watcher.store.until(() => seats.every((seat) => seat.ready || seat.process === 'gone' || showsDialog(seat)));
  const failed = seats.find(({ exit }) => exit);
  if (failed) throw new PairWatchError('failed', `${seatTitle(failed)} did not start. ${failed.exit?.reason}`);
}

export async function removeSeatFiles(watcher: Watcher, seat: Seat): Promise<void> {
  await endTerminal(watcher.places, seat);
  await rm(tempFolder(watcher, seat), { recursive: true, force: true, maxRetries: 3 });
}

export function tempFolder({ places }: Watcher, seat: Seat): string {
  return join(places.temp, shortHash(places.state + seat.id));
}

/** After a restart, this waits until a busy seat is joined. */
export async function interruptSeats({ connections }: Watcher, { seats }: Task, signal?: AbortSignal): Promise<void> {
  for (const seat of seats) if (seat.turn) await (await connections.handle(seat, signal)).interrupt();
}
