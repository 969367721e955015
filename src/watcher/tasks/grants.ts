import { isDeepStrictEqual } from 'node:util';
import { STORE_NAMES } from '../../core/grant';
import type { RepositoryConfig } from '../../core/settings';
import type { Grant } from '../../core/verification';
import { saveUserChoice } from '../../system/configuration';
import type { Option, Watcher } from '../kernel/workflow';

export function describeGrant(grant: Grant): string {
  switch (grant.kind) {
    case 'write':
      return `Allow writing ${grant.path}`;
    case 'socket':
      return `Allow the socket ${grant.path}`;
    case 'port':
      return `Allow port ${grant.port}`;
    case 'credentials':
      return `Allow using your ${STORE_NAMES[grant.store]}`;
    case 'variable':
      return `Pass the variable ${grant.name}`;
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

function saveGrant(watcher: Watcher, grant: Grant): void {
  const others = watcher.configuration().own.grants?.filter((each) => !isDeepStrictEqual(each, grant)) ?? [];
  remember(watcher, 'grants', [...others, grant]);
}

/** Saves the grant, and then brings about `then`. */
export function grantOption(grant: Grant, then: Option['chosen']): Option {
  return {
    id: `grant-${grant.kind}`,
    label: describeGrant(grant),
    does: 'It is remembered for this repository.',
    risky: true,
    chosen(answer) {
      saveGrant(answer.watcher, grant);
      return then(answer);
    },
  };
}

/** For a check that the sandbox stopped: what it lacked, or no sandbox at all. */
export function grantOptions(lacked: Grant, command: string, then: Option['chosen']): Option[] {
  const grants: Grant[] = lacked.kind === 'unconfined' ? [lacked] : [lacked, { kind: 'unconfined', command }];
  return grants.map((grant) => grantOption(grant, then));
}
