import { isDeepStrictEqual } from 'node:util';
import { type CheckPlan, configuredPart } from '../../core/check-plan';
import type { Check } from '../../core/contract';
import { PairWatchError } from '../../core/errors';
import type { Event } from '../../core/events';
import { isRetired } from '../../core/progress';
import { SETTINGS_FILE } from '../../core/settings';
import type { Task } from '../../core/state';
import { splitSetup } from '../../verify/checkout/install';
import { isBareConsent, isBareRefusal } from '../kernel/answers/read-answer';
import type { Option, Watcher } from '../kernel/workflow';
import { remember } from './grants';

const SOURCES = {
  task: '',
  settings: ` (from ${SETTINGS_FILE})`,
  answer: ' (as you answered)',
  detected: ' (found in the project)',
};

/** What is checked and why, as `start` and the task's row say it. */
export function describeChecks(checks: Check[], { source, setup }: CheckPlan, remark?: string): string | undefined {
  if (checks.length === 0) return undefined;
  const always = checks.filter(({ paths }) => !paths?.length).map(({ command }) => command);
  const some = checks.length - always.length;
  const list = [...always, ...(some > 0 ? [`${some} that run only when their files change`] : [])].join('; ');
  return [`Checks: ${list}${SOURCES[source]}.`, setup && `Set-up: ${setup}.`, remark].filter(Boolean).join(' ');
}

export function chooseChecks(task: Task, checks: Check[], plan: CheckPlan, by: string, remark?: string): Event[] {
  const events: Event[] = [];
  if (!isDeepStrictEqual(checks, task.contract.checks)) {
    const contract = { ...task.contract, checks };
    events.push(
      { type: 'contract.amended', task: task.id, contract, by, reason: 'The checks changed' },
      { type: 'checks.changed', task: task.id },
    );
  }
  return [
    ...events,
    { type: 'checks.planned', task: task.id, plan },
    { type: 'task.noted', task: task.id, topic: 'checks', note: describeChecks(checks, plan, remark) },
  ];
}

/**
 * Puts the person's command in the place of a check that does not work. It is remembered, and so reaches the other
 * open tasks, unless the settings name the checks, or they are those of this task or its subfolder.
 */
export function useCheck(watcher: Watcher, task: Task, command: string, by: string, replaced?: string): Event[] {
  assertIsCheck(command);
  const { source, setup } = task.checkPlan;
  const old = task.contract.checks;
  const isListed = old.some((check) => check.command === replaced);
  const checks = isListed
    ? old.map((check) => (check.command === replaced ? { ...check, command } : check))
    : [{ command }];
  const isOwn = source === 'settings' || Boolean(task.folder) || (source === 'task' && old.length > 0);
  if (!isOwn) remember(watcher, 'checks', checks);
  const configured = configuredPart(watcher.configuration());
  const plan: CheckPlan = { source: isOwn ? 'task' : 'answer', configured, setup, tried: isOwn };
  const unchecked = [...watcher.state.tasks.values()].filter(
    (other) => other.id !== task.id && !isOwn && !isRetired(other) && other.contract.checks.length === 0,
  );
  return [task, ...unchecked].flatMap((each) => chooseChecks(each, checks, plan, by));
}

/** An answer that is no check would be remembered, and an install would then pass every task. */
function assertIsCheck(command: string): void {
  if (isBareRefusal(command) || isBareConsent(command))
    throw new PairWatchError('input', `"${command}" is not a command.`, 'Write one, or choose an option.');
  if (splitSetup(command).build === undefined) {
    throw new PairWatchError(
      'input',
      `"${command}" only installs packages, and your answer is to be the check that work must pass.`,
      `Add the test command after &&, or name the install as "setup" in ${SETTINGS_FILE}, which reaches this task too.`,
    );
  }
}

export function commandOption(task: Task, replaced?: string): Option {
  return {
    id: 'command',
    label: 'Use this command',
    words: 'required',
    chosen: ({ words, by, watcher }) => useCheck(watcher, task, words, by, replaced),
  };
}

export function tryAgain({ id, checkPlan }: Task): Event {
  return { type: 'checks.planned', task: id, plan: { ...checkPlan, problem: undefined, tried: false, afresh: true } };
}
