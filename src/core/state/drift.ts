import type { driftEvents } from '../events/drift';
import type { RepositoryReducers } from './types';

export type DriftState = Record<string, never>;

export function emptyDriftState(): DriftState {
  return {};
}

export const driftReducers: RepositoryReducers<(typeof driftEvents)[number]['shape']['type']['value']> = {};
