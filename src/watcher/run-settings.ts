import { availableParallelism } from 'node:os';
import type { Configuration } from '../core/settings';
import type { RunSettings } from '../verify/request';

export function runSettings({ settings, user, own }: Configuration): RunSettings {
  return {
    confinement: own.confinement ?? user.confinement ?? 'sandbox',
    grants: own.grants ?? [],
    setup: settings.setup?.join(' && '),
    teardown: settings.teardown,
    copy: settings.copy ?? [],
    env: settings.env ?? {},
    knownFailures: own.knownFailures ?? [],
    concurrency: user.concurrency ?? Math.max(2, Math.floor(availableParallelism() / 2)),
  };
}
