import { mkdir } from 'node:fs/promises';
import type { Event } from '../../core/events';
import type { Task } from '../../core/state';
import { fenced } from '../../core/text';
import { runSetup } from '../../verify/setup';
import { prepareCheckout } from '../../verify/verify';
import { fillSubmodules } from '../git/borrowed';
import { describeGrant, saveGrant } from '../grants';
import { baseOf } from '../live';
import { runSettings } from '../run-settings';
import type { Effect } from '../workflow';

/** Set-up waits for the CLI, so that nothing of the repository runs before its folder is trusted. */
export function* setupEffects(task: Task): Iterable<Effect> {
  const { attempt, done, failure } = task.setup;
  if (failure) {
    const retry: Event = { type: 'task.setup-retried', task: task.id };
    const { grant } = failure;
    yield {
      key: `setup ${attempt}`,
      kind: 'setup',
      question: failure.message,
      detail: fenced(failure.output),
      options: [...(grant ? [describeGrant(grant)] : []), 'Retry', 'Start without it'],
      freeText: false,
      answered(answer, _, watcher) {
        if (answer === 'Start without it') return [{ type: 'task.setup-ended', task: task.id }];
        if (grant && answer !== 'Retry') saveGrant(watcher, grant);
        return [retry];
      },
    };
  } else if (!done && task.seats.some(({ ready }) => ready)) {
    yield {
      key: `setup ${attempt}`,
      title: 'Running set-up',
      async run(watcher, signal) {
        await mkdir(watcher.filesOf(task), { recursive: true });
        const run = runSettings(watcher.configuration());
        const logFile = watcher.filesOf(task, 'setup.log');
        const notes = await fillSubmodules(watcher.site(task), task, baseOf(task));
        const result = await runSetup(watcher.site(task), {
          directory: task.worktree,
          id: task.id,
          run,
          logFile,
          signal,
        });
        const failed = result.ok
          ? undefined
          : { message: result.message, output: result.outputTail, grant: result.grant };
        return [...notes, { type: 'task.setup-ended', task: task.id, failure: failed }];
      },
    };
  } else if (
    done &&
    task.rounds.length === 0 &&
    task.contract.checks.length > 0 &&
    task.seats.some(({ turn }) => turn)
  ) {
    yield {
      key: 'warm checkout',
      title: 'Preparing a checkout for the checks',
      quiet: true,
      async run(watcher, signal) {
        await prepareCheckout(watcher.site(task), task.head, runSettings(watcher.configuration()), signal);
        return [];
      },
      // The first round prepares it again, and reports what goes wrong.
      failed: () => [],
    };
  }
}
