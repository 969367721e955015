import { availableParallelism } from 'node:os';
import type { Configuration } from '../core/settings';
import type { Task } from '../core/state';
import type { RunSettings } from './repo-context';

export function runSettings({ settings, user, own }: Configuration, task?: Task): RunSettings {
  return {
    confinement: own.confinement ?? user.confinement ?? 'sandbox',
    grants: own.grants ?? [],
    setup: task?.checkPlan.setup ?? settings.setup?.join(' && '),
    teardown: settings.teardown,
    copy: settings.copy ?? [],
    env: settings.env ?? {},
    hunkSeconds: settings.hunkSeconds,
    knownFailures: own.knownFailures ?? [],
    concurrency: user.concurrency ?? Math.max(2, Math.floor(availableParallelism() / 2)),
  };
}
