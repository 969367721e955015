import { quote } from 'shell-quote';
import { codeSpan, oneLine, plural } from '../text';
import type { Goal } from './goal';
import { type Loop, loopIn } from './loops';
import type { Turn } from './turns';

export const STRAY_TURNS = 3;
const MOST_NAMED = 5;

export const tags = ['WATCHER:AMENDMENT', 'WATCHER:MODE', 'WATCHER', 'WATCHER:LOOP', 'WATCHER:ERROR'] as const;

export interface Intervention {
  tag: (typeof tags)[number];
  /** The same trouble has the same key. */
  key: string;
  /** What was seen. */
  fact: string;
  /** What the agent should do about it. */
  advice: string;
}

export function textOf({ tag, fact, advice }: Intervention): string {
  return `[${tag}] ${fact} ${advice}`;
}

export interface Situation {
  goal?: Goal;
  turns: Turn[];
  isStray(path: string): boolean;
}

/** What code can judge, in order of rank. */
export function* interventions({ goal, turns, isStray }: Situation): Generator<Intervention> {
  const latest = turns.findLast(({ writes }) => writes.length > 0)?.writes ?? [];
  if (goal?.mode === 'brainstorm' && latest.length > 0) yield modeBroken(latest);
  const strayed = turns.map(({ writes }) => writes.filter(isStray)).filter((paths) => paths.length > 0);
  if (goal && strayed.length >= STRAY_TURNS && latest.some(isStray)) yield leftGoal(goal, strayed);
  const loop = loopIn(turns);
  if (loop) yield looping(loop);
}

/** `task` is absent for a chat. */
export function redirected({ statement, mode, scope, nonGoals }: Goal, task?: string): Intervention {
  const flags = ['--mode', mode, '--scope', scope.join(','), '--non-goals', nonGoals.join(',')];
  const words = [statement.replace(/^-+/, ''), ...flags, ...(task ? ['--task', task] : [])];
  const command = `pair-watch goal set ${quote(words.map((word) => oneLine(word, 500)))}`;
  return {
    tag: 'WATCHER:AMENDMENT',
    key: command,
    fact: 'The person has redirected the work, and their words already count.',
    advice: `If they agree, this updates the goal: ${command}`,
  };
}

function modeBroken(paths: string[]): Intervention {
  return {
    tag: 'WATCHER:MODE',
    key: 'mode',
    fact: `The goal is in brainstorm mode, but files were written: ${named(paths)}.`,
    advice: 'Write no more. Go back to discussing, or ask the person to change the mode to implement.',
  };
}

function leftGoal({ scope, nonGoals }: Goal, strayed: string[][]): Intervention {
  const terms = [
    scope.length > 0 && `outside the scope (${named(scope)})`,
    nonGoals.length > 0 && `inside a non-goal (${named(nonGoals)})`,
  ];
  return {
    tag: 'WATCHER',
    key: 'scope',
    fact: `In ${plural(strayed.length, 'turn')}, files were changed ${terms.filter(Boolean).join(' or ')}: ${named(strayed.flat().reverse())}.`,
    advice: 'Return to the goal. If the person asked for this, or the goal needs it, tell them so.',
  };
}

export function looping({ label, failure, count }: Loop): Intervention {
  return {
    tag: 'WATCHER:LOOP',
    key: `${label}\n${failure}`,
    fact: `This has failed ${count} times in the same way: ${codeSpan(oneLine(label, 200))}.`,
    advice: 'Find the cause or take another approach before you try it again, or ask the person.',
  };
}

export function unreadable(cause: string): Intervention {
  return { tag: 'WATCHER:ERROR', key: 'error', fact: 'Drift could not be checked.', advice: cause };
}

function named(all: string[]): string {
  const names = [...new Set(all)].map((name) => oneLine(name));
  const more = names.length - MOST_NAMED;
  return names.slice(0, MOST_NAMED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}
