import type { syncEvents } from '../events/sync';
import type { RepositoryReducers } from './types';

export type SyncState = Record<string, never>;

export function emptySyncState(): SyncState {
  return {};
}

export const syncReducers: RepositoryReducers<(typeof syncEvents)[number]['shape']['type']['value']> = {};
