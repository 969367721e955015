import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Seat } from '../../../core/state';
import type { Places } from '../../../system/places';
import { endSession } from '../../../system/tmux';

const ownSocket = ({ sockets }: Places, { id }: Seat): string => join(sockets, id, 'tmux.sock');
/** Version 0.1.0 ran all of a repository's seats on one server, where some may still be running. */
const sharedSocket = ({ sockets }: Places): string => join(sockets, 'tmux.sock');

/** Each seat has a tmux server of its own, so that a crash of one ends no other seat. */
export function tmuxSocketOf(places: Places, seat: Seat): string {
  const own = ownSocket(places, seat);
  return seat.process === 'wanted' || existsSync(own) ? own : sharedSocket(places);
}

/** A session outlasts its program, to keep the last screen. Its server ends with it. */
export async function endTerminal(places: Places, seat: Seat): Promise<void> {
  const sockets = [ownSocket(places, seat), sharedSocket(places)].filter(existsSync);
  await Promise.all(sockets.map((socket) => endSession(socket, seat.id)));
}
