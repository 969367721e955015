import type { Event } from '../../../core/events';
import { isAskedToMend } from '../../../core/mending';
import type { Configuration } from '../../../core/settings';
import type { Task } from '../../../core/state';
import { runSettings } from '../../../verify/run-settings';
import { tryBase } from '../../../verify/trial';
import { rememberChoice } from '../../../verify/trial/memory';
import { type BaseToTry, propose } from '../../../verify/trial/proposal';
import type { Job, Watcher } from '../../kernel/workflow';
import { chooseChecks } from '../../tasks/check-choice';

/** After the worktree's own set-up, which waits until the repository is trusted and fills the package caches. */
export function wantsTrial(
  { checkPlan: { source, tried }, setup, rounds }: Task,
  { settings }: Configuration,
): boolean {
  if (tried) return false;
  // The tests may do without a set-up that we detected.
  if (setup.failure) return settings.setup === undefined;
  if (!setup.done || source === 'task') return false;
  // The gate does not wait for checks that the settings name, and finds out the same.
  return source !== 'settings' || rounds.length === 0;
}

export function trialJob(task: Task): Job {
  const plan = task.checkPlan;
  return {
    key: `try base ${task.checkPlans}`,
    title: 'Trying the checks on the base',
    quiet: task.setup.done && task.rounds.length === 0,
    async run(watcher, signal) {
      const { checks, remark, problem, ...found } = await tryBase({
        ...subjectOf(watcher, task),
        repo: watcher.repo(task),
        run: runSettings(watcher.configuration()),
        outputDir: watcher.filesOf(task, `trial-${task.checkPlans}`),
        afresh: plan.afresh ?? false,
        signal,
      });
      signal.throwIfAborted();
      const setup = plan.setup === '' ? '' : found.setup;
      // A loop is there to mend what fails, and so may a task be.
      const isTheTask = task.unattended || (problem?.ran && isAskedToMend(task.contract.goal, {}));
      const tried = { ...plan, setup, tried: true, problem: isTheTask ? undefined : problem };
      const again: Event[] =
        task.setup.failure && setup !== plan.setup ? [{ type: 'task.setup-retried', task: task.id }] : [];
      return [...chooseChecks(task, checks, tried, 'watcher', remark), ...again];
    },
  };
}

/** So that the next task is not asked the same, until the project changes. */
export async function rememberAsItIs(watcher: Watcher, task: Task): Promise<void> {
  const repo = watcher.repo(task);
  const choice = { checks: task.contract.checks, setup: task.checkPlan.setup };
  await rememberChoice(repo, (await propose(repo, subjectOf(watcher, task))).stamp, choice);
}

function subjectOf(watcher: Watcher, { baseCommit, folder, checkPlan, contract }: Task): BaseToTry {
  const setup = checkPlan.setup === '' ? '' : runSettings(watcher.configuration()).setup;
  return { base: baseCommit, folder, goal: contract.goal, source: checkPlan.source, checks: contract.checks, setup };
}
