import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { GoalVersion } from '../../../core/drift/goal';
import { GOAL_FILE, parseGoalFile } from '../../../core/drift/goal-file';
import { readIfPresent } from '../../../system/configuration';

const SAVING_MS = 2000;

export function goalsIn(checkout: string): GoalVersion[] {
  const file = join(checkout, GOAL_FILE);
  return parseGoalFile(readIfPresent(file) ?? '', file);
}

/** An edit by hand leaves `updated_at` and `session_id` as they were, though it sets a new goal. */
export function currentGoal(checkout: string): GoalVersion | undefined {
  const goal = goalsIn(checkout).at(-1);
  const savedAt = Math.floor(statSync(join(checkout, GOAL_FILE), { throwIfNoEntry: false })?.mtimeMs ?? 0);
  return goal && savedAt > (goal.at ?? 0) + SAVING_MS ? { ...goal, at: savedAt, session: undefined } : goal;
}
