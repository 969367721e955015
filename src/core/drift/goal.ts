import * as z from 'zod';
import { type Contract, contractSchema } from '../contract';

export const goalSchema = z.object({
  statement: z.string(),
  mode: contractSchema.shape.mode,
  /** Paths, globs or topics. */
  scope: z.array(z.string()),
  nonGoals: z.array(z.string()),
});
export type Goal = z.infer<typeof goalSchema>;

export interface GoalVersion extends Goal {
  authorizedBy: string;
  reason?: string;
  session?: string;
  /** Epoch milliseconds. */
  at?: number;
}

export function goalOf({ goal: statement, mode, scope, nonGoals }: Contract): Goal {
  return { statement, mode, scope, nonGoals };
}

export function goalKey({ statement, mode, scope, nonGoals }: Goal): string {
  return JSON.stringify([statement, mode, scope, nonGoals]);
}

/** The first part of an amendment that a person's words do not spell out. A list is named too, as it may only shrink. */
export function unsaidChange(was: Goal, goal: Goal, words: string): string | undefined {
  const plain = (text: string): string =>
    ` ${text
      .toLowerCase()
      .replace(/[\s"'`,;=]+|[.:](?=\s|$)/g, ' ')
      .trim()
      .replace(/ +/g, ' ')} `;
  const says = (text: string): boolean => plain(words).includes(plain(text));
  const gives = (list: 'scope' | 'nonGoals', name: RegExp): boolean =>
    goal[list].join() === was[list].join() ||
    (name.test(words) && goal[list].every((term) => was[list].includes(term) || says(term)));
  if (goal.statement !== was.statement && !says(goal.statement)) return 'statement';
  if (goal.mode !== was.mode && !says(goal.mode)) return 'mode';
  if (!gives('scope', /\bscope/i)) return 'scope';
  return gives('nonGoals', /\bnon.?goal/i) ? undefined : 'list of non-goals';
}

/** Splits "auth, session" and leaves `*.{ts,js}` whole. */
export function splitList(text: string): string[] {
  return text
    .split(/,(?![^{]*\})/)
    .map((entry) => entry.trim())
    .filter(Boolean);
}

/** Paths can be judged by code. Topics, such as "auth" or "CI/CD", need meaning. */
export function splitTerms(
  entries: string[],
  exists: (path: string) => boolean,
): { paths: string[]; topics: string[] } {
  const isPath = (entry: string): boolean =>
    /^[!.]|\*|\/$|^[^\sA-Z/]*(?:\/|\.\w+$)\S*$|^\S+\/\S+\.\w+$/.test(entry) || exists(entry);
  return { paths: entries.filter(isPath), topics: entries.filter((entry) => !isPath(entry)) };
}
