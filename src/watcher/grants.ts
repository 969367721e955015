import { isDeepStrictEqual } from 'node:util';
import type { RepositoryConfig } from '../core/settings';
import type { Grant } from '../core/verification';
import { saveUserChoice } from '../system/configuration';
import type { Watcher } from './watcher';

export function describeGrant(grant: Grant): string {
  switch (grant.kind) {
    case 'write':
      return `Allow writing ${grant.path}`;
    case 'socket':
      return `Allow the socket ${grant.path}`;
    case 'port':
      return `Allow port ${grant.port}`;
    case 'unconfined':
      return 'Run this command unconfined';
  }
}

/** Remembers a choice for this repository, in the user's own configuration. */
export function remember<Key extends keyof RepositoryConfig>(
  watcher: Watcher,
  key: Key,
  value: RepositoryConfig[Key],
): void {
  saveUserChoice(watcher.places, ['repositories', watcher.repository.root, key], value);
}

export function saveGrant(watcher: Watcher, grant: Grant): void {
  const others = watcher.configuration().own.grants?.filter((each) => !isDeepStrictEqual(each, grant)) ?? [];
  remember(watcher, 'grants', [...others, grant]);
}
