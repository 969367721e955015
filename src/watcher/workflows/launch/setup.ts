import { mkdir } from 'node:fs/promises';
import type { Event } from '../../../core/events';
import { baseOf } from '../../../core/progress';
import { type Configuration, SETTINGS_FILE } from '../../../core/settings';
import type { Task } from '../../../core/state';
import { fenced } from '../../../core/text';
import { runsTests } from '../../../verify/checks/probes';
import { keepSpare, providePackages } from '../../../verify/packages';
import { runSettings } from '../../../verify/run-settings';
import { runSetup } from '../../../verify/setup';
import { prepareCheckout } from '../../../verify/verify';
import { retireTask, retry } from '../../kernel/options';
import type { Ask, Effect, Watcher } from '../../kernel/workflow';
import { chooseChecks, commandOption, tryAgain, useCheck } from '../../tasks/check-choice';
import { grantOption, remember } from '../../tasks/grants';
import { isTrusted, namedCommands } from '../../tasks/trust';
import { withProgress } from './progress';

const TITLE = 'Running set-up';

/** Set-up waits for the CLI, so that nothing of the repository runs before its folder is trusted. */
export function* setupEffects(task: Task, configuration: Configuration): Iterable<Effect> {
  const { attempt, done, failure } = task.setup;
  if (!done && !isTrusted(task, configuration)) {
    const running = task.seats.filter(({ process }) => process !== 'gone');
    if (running.length > 0 && running.every(({ ready }) => ready)) yield trustAsk(task, namedCommands(configuration));
  } else if (failure) {
    // Trying the base may show that the tests do without it.
    if (task.checkPlan.tried || configuration.settings.setup) yield setupAsk(task, failure);
  } else if (!done && task.seats.some(({ ready }) => ready)) {
    yield { key: `setup ${attempt}`, title: TITLE, run: (watcher, signal) => setUp(watcher, task, signal) };
  } else if (
    done &&
    (task.checkPlan.tried || task.checkPlan.source === 'task') &&
    task.rounds.length === 0 &&
    task.contract.checks.length > 0 &&
    task.seats.some(({ turn }) => turn)
  ) {
    yield {
      key: 'warm checkout',
      title: 'Preparing a checkout for the checks',
      quiet: true,
      async run(watcher, signal) {
        // A later check may need what an earlier one builds.
        const tests = task.contract.checks.slice(0, 1).find((check) => !check.when && !check.paths && runsTests(check));
        await prepareCheckout(
          watcher.repo(task),
          baseOf(task),
          runSettings(watcher.configuration(), task),
          signal,
          tests,
        );
        return [];
      },
      // The first round prepares it again, and reports what goes wrong.
      failed: () => [],
    };
  }
}

async function setUp(watcher: Watcher, task: Task, signal: AbortSignal): Promise<Event[]> {
  await mkdir(watcher.filesOf(task), { recursive: true });
  const repo = watcher.repo(task);
  const run = runSettings(watcher.configuration(), task);
  const packages = { repo, run, base: task.head, tree: task.included?.tree };
  const request = { directory: task.worktree, id: task.id, run, logFile: watcher.filesOf(task, 'setup.log'), signal };
  const show = (step: string): void => watcher.showStep(task, step);
  const result = await withProgress(TITLE, show, async (onLine) => {
    // After a retry or a restore, the worktree is no longer just that tree.
    const provided =
      task.setup.attempt === 0 ? await providePackages({ ...packages, signal, onLine }, task.worktree) : undefined;
    // A repository that gets one task only would pay for a spare and never use it.
    if (provided && watcher.state.tasks.size > 1) {
      const keep = (signal: AbortSignal): Promise<void> => keepSpare({ ...packages, signal });
      void watcher.runner.request({ key: 'spare', title: 'Making spare packages', run: keep }, task);
    }
    return runSetup(repo, { ...request, provided, onLine });
  });
  const failure = result.ok ? undefined : { message: result.message, output: result.outputTail, grant: result.grant };
  return [{ type: 'task.setup-ended', task: task.id, failure }];
}

function setupAsk(task: Task, { message, output, grant }: NonNullable<Task['setup']['failure']>): Ask {
  const { problem } = task.checkPlan;
  const again = (): Event[] => [{ type: 'task.setup-retried', task: task.id }, ...(problem ? [tryAgain(task)] : [])];
  const plan = { ...task.checkPlan, setup: '', tried: true, problem: undefined };
  const skipped: Event[] = [
    { type: 'task.setup-ended', task: task.id },
    ...chooseChecks(task, task.contract.checks, plan, 'watcher', 'They run with no set-up.'),
  ];
  return {
    key: `setup ${task.setup.attempt}`,
    kind: 'setup',
    question: `${message} Choose, or write a check that runs without it.`,
    detail: fenced(output),
    options: [
      ...(grant ? [grantOption(grant, again)] : []),
      retry(again),
      { id: 'skip', label: 'Start without it', does: 'The checks run without it too.', chosen: () => skipped },
      {
        ...commandOption(task),
        chosen: ({ words, by, watcher }) => [
          ...skipped,
          ...useCheck(watcher, { ...task, checkPlan: plan }, words, by, problem?.check.command),
        ],
      },
    ],
  };
}

/** Where the CLI asks nothing about a folder that it does not trust, we ask before running what the folder's settings name. */
function trustAsk(task: Task, commands: string[]): Ask {
  return {
    key: `trust ${task.setup.attempt}`,
    kind: 'trust',
    question: `You have not trusted this repository yet. May the commands in its ${SETTINGS_FILE} run, in the sandbox?`,
    detail: fenced(commands.join('\n')),
    options: [
      {
        id: 'trust',
        label: 'Yes, I trust this repository',
        says: 'yes',
        risky: true,
        chosen({ watcher }) {
          remember(watcher, 'trusted', true);
          watcher.configuration();
          return [];
        },
      },
      { ...retireTask(task, 'No, retire the task'), says: 'no' },
    ],
  };
}
