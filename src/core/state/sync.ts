import type { syncEvents } from '../events/sync';
import type { RepositoryReducers } from './types';

/** Queues hold file contents and change with every save, so they lie in files of their own. */
export type SyncState = Record<string, never>;

export function emptySyncState(): SyncState {
  return {};
}

export const syncReducers: RepositoryReducers<(typeof syncEvents)[number]['shape']['type']['value']> = {
  'sync.reclaimed'({ task: id, paths }, { state }) {
    const task = state.tasks.get(id);
    const reclaimed = new Set(paths);
    if (task) task.personEdits = task.personEdits.filter((path) => !reclaimed.has(path));
  },
};
