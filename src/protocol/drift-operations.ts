import * as z from 'zod';
import { type GoalVersion, goalSchema } from '../core/drift/goal';
import type { Intervention } from '../core/drift/interventions';
import { operation } from './operation';

const task = z.string().optional().describe("The id of a task. Without it, this checkout's own goal is meant.");
const terms = (what: string) =>
  z.array(z.string()).optional().describe(`${what}: paths, globs or topics. [] for none.`);

export interface GoalView {
  task?: string;
  file: string;
  current: GoalVersion | null;
  /** Earlier versions, oldest first. */
  history: GoalVersion[];
}

export interface DriftCheck {
  /** Null when the agent is on track. */
  tag: Intervention['tag'] | null;
  message: string | null;
  /** What could not be judged. */
  notes: string[];
}

export const driftOperations = {
  goal_show: operation<GoalView>()('Show the goal and its history.', ['user', 'chat'], z.strictObject({ task })),
  goal_set: operation<GoalView>()(
    'Set or amend the goal, when the person asks for that. What is left out stays as it was.',
    ['user', 'chat'],
    z.strictObject({
      task,
      statement: z.string().optional().describe('What the work is for.'),
      mode: goalSchema.shape.mode.optional().describe('In brainstorm mode no file is to be written.'),
      scope: terms('Where the work stays'),
      nonGoals: terms('What it leaves alone'),
      reason: z.string().optional().describe('Why it changes.'),
      quote: z
        .string()
        .optional()
        .describe('The words in which the person asked for it, exactly. A chat must give them.'),
    }),
  ),
  drift: operation<DriftCheck>()(
    'Check once whether an agent has left its goal, broken its mode or is repeating a failure. By default, this chat.',
    ['user', 'chat'],
    z.strictObject({
      session: z.string().optional().describe('The id of a seat, a task or a chat.'),
      transcript: z.string().optional().describe("The absolute path of a session's file."),
    }),
  ),
  watch_chats: operation<null>()(
    'Turn drift watch or edit sync on or off for the ordinary chats of this repository.',
    ['user'],
    z.strictObject({ feature: z.enum(['drift', 'sync']), on: z.boolean() }),
  ),
};
