import { once } from 'node:events';
import { join } from 'node:path';
import { watch } from 'chokidar';
import { configuredPart, namedChecks } from '../../../core/check-plan';
import { describeError } from '../../../core/errors';
import type { Event } from '../../../core/events';
import { type Configuration, SETTINGS_FILE } from '../../../core/settings';
import type { Task } from '../../../core/state';
import { logError } from '../../../system/log';
import { message } from '../../kernel/sessions/message';
import type { Effect, Watcher, Workflow } from '../../kernel/workflow';
import { chooseChecks } from '../../tasks/check-choice';
import { checkAsks } from './asks';
import { trialJob, wantsTrial } from './trial';
import { upstreamJob } from './upstream';

/** A seat that is about to report gains nothing from being interrupted. */
const UNDISTURBED_MS = 30_000;

/** Finds out early, beside the seat's work, which checks work on the base, and whether the base is up to date. */
export const baseWorkflow: Workflow = {
  *next(task, state, configuration) {
    if (task.life !== 'open') return;
    const changed = followSettings(task, configuration);
    if (changed.length > 0) return yield { record: changed };
    if (wantsTrial(task, configuration)) yield trialJob(task);
    else if (task.setup.done) yield* checkAsks(task, state);
    yield* tellSeats(task);
    if (task.seats.every(({ ready }) => !ready)) return;
    if (task.baseBranch && task.comparedBase !== task.baseCommit) yield upstreamJob(task, task.baseBranch);
    yield {
      key: 'follow settings',
      title: 'Watching the settings',
      quiet: true,
      run: (watcher, signal) => watchSettings(watcher, task, signal),
    };
  },
};

/** After a first report, the findings name any check that fails. */
function* tellSeats({ id, seats, rounds, contract, checksUntoldSince }: Task): Iterable<Effect> {
  const working = seats.filter(({ turn, awaitedReport }) => turn && awaitedReport);
  if (!checksUntoldSince || rounds.length > 0 || working.length === 0 || contract.checks.length === 0) return;
  const list = contract.checks.map(({ command }) => `- ${command}`).join('\n');
  const text = `These checks must pass, in place of any named before:\n${list}`;
  yield {
    record: [{ type: 'checks.told', task: id }, ...working.map((seat) => message(seat, 'notice', text, false))],
    notBefore: checksUntoldSince + UNDISTURBED_MS,
  };
}

/** Checks that are taken out of the settings stay with the tasks that have them. */
function followSettings(task: Task, configuration: Configuration): Event[] {
  const plan = task.checkPlan;
  const configured = configuredPart(configuration);
  if (configured === plan.configured) return [];
  const named = plan.source === 'task' ? undefined : namedChecks(configuration);
  const source = named?.source ?? plan.source;
  const setup = configuration.settings.setup ? undefined : plan.setup;
  // Work that has been judged needs no trial, as the gate will run the new checks.
  const next = { source, configured, setup, tried: task.settled };
  return [
    ...chooseChecks(task, named?.checks ?? task.contract.checks, next, 'settings'),
    ...(task.setup.failure ? [{ type: 'task.setup-retried', task: task.id } as const] : []),
  ];
}

async function watchSettings(watcher: Watcher, task: Task, signal: AbortSignal): Promise<Event[]> {
  const files = watch([join(watcher.repository.root, SETTINGS_FILE), watcher.places.configFile], {
    awaitWriteFinish: { stabilityThreshold: 200 },
  });
  const reread = (): void => {
    let note: string | undefined;
    try {
      watcher.configuration();
    } catch (error) {
      note = `The last good settings still hold. ${describeError(error)}`;
    }
    if (note === task.notes.get('settings')) watcher.store.record();
    else watcher.store.record({ type: 'task.noted', task: task.id, topic: 'settings', note });
  };
  files.on('all', reread).on('error', logError);
  await once(signal, 'abort');
  await files.close();
  return [];
}
