import { type Goal, type GoalVersion, splitList } from '../../core/drift/goal';
import { inert, oneLine } from '../../core/text';
import type { GoalView } from '../../protocol/drift-operations';
import type { CommandResult, Invocation } from '../command';
import { textOf } from '../text-argument';
import { call } from '../watcher-calls';

interface SetOptions {
  mode?: Goal['mode'];
  scope?: string[];
  nonGoals?: string[];
  task?: string;
  reason?: string;
  quote?: string;
}

export async function set(invocation: Invocation, words: string[], options: SetOptions): Promise<CommandResult> {
  const value = await call(invocation, 'goal_set', {
    ...options,
    statement: words.length > 0 ? await textOf(words) : undefined,
    scope: options.scope?.flatMap(splitList),
    nonGoals: options.nonGoals?.flatMap(splitList),
  });
  return { value, text: describe({ ...value, history: [] }, value.history.length + 1) };
}

export async function show(invocation: Invocation, { task }: { task?: string }): Promise<CommandResult> {
  const value = await call(invocation, 'goal_show', { task });
  return { value, text: describe(value, value.history.length + 1) };
}

function describe({ current, history, file }: GoalView, number: number): string {
  if (!current) return 'No goal is set here. Set one with pair-watch goal set "…", or name a task with --task.';
  const lines = [
    current.statement,
    '',
    `Mode:       ${current.mode}`,
    `Scope:      ${current.scope.join(', ') || 'the whole repository'}`,
    `Non-goals:  ${current.nonGoals.join(', ') || 'none'}`,
    `Version:    ${origin(current, number)}`,
    `Kept in:    ${file}`,
    ...(history.length > 0 ? ['', 'Earlier:'] : []),
    ...history
      .map((each, index) => `  ${origin(each, index + 1)}\n    ${oneLine(each.statement)} (${each.mode})`)
      .reverse(),
  ];
  return inert(lines.join('\n'));
}

function origin({ authorizedBy, reason, at }: GoalVersion, number: number): string {
  const when = at ? `, ${new Date(at).toLocaleString('sv')}` : '';
  return `v${number} by ${authorizedBy}${when}${reason ? `. ${oneLine(reason, 200)}` : ''}`;
}
