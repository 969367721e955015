import { join } from 'node:path';
import type { ChatId } from '../agents/chat';
import type { DecisionView, SeatView, TaskView } from '../core/views';
import type { Environment } from '../system/environment';
import type { Places } from '../system/places';
import type { Build } from '../system/programs';

/** `hello` and `shutdown` never change, so that any client can replace any older watcher. */
export const methods = { hello: 'hello', shutdown: 'shutdown', call: 'call', watch: 'watch', changed: 'changed' };

export interface Hello {
  token: string;
  /** Who is calling, for the record: "cli", "editor", "chat". */
  name: string;
  /** The checkout that the caller works in. */
  checkout: string;
  env: Environment;
  chat?: ChatId;
}

export interface Welcome {
  pid: number;
  build: Build;
}

/** Rows that changed since the last notice, and the ids of all rows in order. */
export interface Changes<Row> {
  ids: string[];
  rows: Row[];
}

export interface OverviewChanges {
  tasks: Changes<TaskView>;
  seats: Changes<SeatView>;
  decisions: Changes<DecisionView>;
}

export function watcherFiles(places: Places): Record<'socket' | 'journal' | 'credentials' | 'log' | 'pid', string> {
  return {
    socket: join(places.sockets, 'watcher.sock'),
    journal: join(places.state, 'journal.jsonl'),
    credentials: join(places.state, 'credentials.json'),
    log: join(places.state, 'watcher.log'),
    /** Written once the watcher listens. Watch it to notice a watcher that another client starts. */
    pid: join(places.state, 'watcher.pid'),
  };
}
