import { describeError } from '../core/errors';

/** What the editor calls the command line's commands: those that take a task, and the others. */
const ON_TASK: Record<string, string> = {
  cancel: 'Cancel Running Step',
  'duet resume': 'Resume Seat',
  land: 'Land',
  restore: 'Restore',
  resume: 'Resume Seat',
  retire: 'Retire',
  update: 'Update from Base',
  verify: 'Verify Now',
};
const ALONE: Record<string, string> = {
  doctor: 'Check Setup',
  install: 'Install Skills',
  status: 'Focus on Seats View',
};
/** The rows of Start Task. */
const OPTIONS: Record<string, string> = { after: 'After', base: 'Base', 'include-changes': 'Uncommitted changes' };

const anyOf = (table: object): string => `(${Object.keys(table).join('|')})\\b`;
const TASK = String.raw`(?: \w[\w-]*)?`;
/** With flags, a command may do what the editor's does not. */
const NO_FLAGS = `(?!${TASK} -(?!-pr\\b))`;
const COMMAND = new RegExp(
  `pair-watch (?:${anyOf(ON_TASK)}${NO_FLAGS}${TASK}(?: --pr\\b)?|${anyOf(ALONE)}(?! -))`,
  'g',
);
const OPTION = new RegExp(`(?<=\\s)--${anyOf(OPTIONS)}(?:(?<=after)${TASK})?`, 'g');

/**
 * The watcher's advice names the command line's commands and flags, and this puts the editor's own in their place.
 * A command that the editor lacks stays, since its terminals can run it.
 */
export function advice(text: string): string {
  return text
    .replace(/pair-watch trash \S+ --empty/g, '“Empty Trash”')
    .replace('(--verified-only)', '(in Decisions)')
    .replace(/(?<=with )--onto \S+(?=\.$)/m, '“Land on another branch”')
    .replace(COMMAND, (_, onTask, alone) => `“${ON_TASK[onTask] ?? ALONE[alone]}”`)
    .replace(OPTION, (_, name) => `the “${OPTIONS[name]}” option`);
}

export function explain(error: unknown): string {
  return advice(describeError(error));
}
