import type { StatePart } from '../../../core/state';
import type { RepositoryReducers } from '../../../core/state/types';
import { syncEvents } from './events';

/** Queues hold file contents and change with every save, so they lie in files of their own. */
export interface SyncState {
  chats: Map<string, { session: string; folder: string; transcript: string; at: number }>;
}

const reducers: Partial<RepositoryReducers> = {
  'sync.joined'({ session, folder, transcript }, { state, at }) {
    state.sync.chats.set(session, { session, folder, transcript, at });
  },
  'sync.overwritten'({ task: id, path, lines }, { state }) {
    const task = state.tasks.get(id);
    if (!task) return;
    task.overwritten = task.overwritten.filter((each) => each.path !== path);
    if (lines.length > 0) task.overwritten.push({ path, lines });
  },
  'sync.reclaimed'({ task: id, paths }, { state }) {
    const task = state.tasks.get(id);
    const reclaimed = new Set(paths);
    if (task) task.personEdits = task.personEdits.filter((path) => !reclaimed.has(path));
  },
};

export const syncState: StatePart = {
  events: syncEvents,
  initial: () => ({ sync: { chats: new Map() } }),
  reducers,
  timeline: {
    'sync.overwritten': ({ path, lines }) => lines.length > 0 && `${path} lost what you wrote: ${lines.join('\n')}`,
  },
};

declare module '../../../core/state/types' {
  interface State {
    sync: SyncState;
  }
}
