import type { syncEvents } from '../events/sync';
import type { RepositoryReducers } from './types';

/** Queues hold file contents and change with every save, so they lie in files of their own. */
export interface SyncState {
  chats: Map<string, { session: string; folder: string; transcript: string; at: number }>;
}

export function emptySyncState(): SyncState {
  return { chats: new Map() };
}

export const syncReducers: RepositoryReducers<(typeof syncEvents)[number]['shape']['type']['value']> = {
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
