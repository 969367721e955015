import * as z from 'zod';
import {
  DEFAULT_ITERATIONS,
  type LoopSummary,
  profiles,
  rolePresets,
  stopConditions,
  validationPresets,
} from '../core/loop';
import { pair } from '../core/pair';
import { operation } from './operation';

const task = z.string().describe('The id of a task.');
const cli = z.enum(pair);
const perCli = z.strictObject({ claude: z.string().optional(), codex: z.string().optional() }).default({});
const iterations = z.int().min(1).max(1000);

export interface PairStarted {
  task: string;
  seats: string[];
  branch: string;
  worktree: string;
  notes: string[];
}

export const pairOperations = {
  loop: operation<PairStarted>()(
    'Start a loop: Claude Code and Codex take turns on a goal in one worktree.',
    ['user', 'chat'],
    z.strictObject({
      goal: z.string().describe('What to do. Lines such as "- [ ] item" become the checklist.'),
      includeChanges: z.boolean().optional().describe("Start from the checkout's uncommitted changes too."),
      firstAgent: cli.default('claude'),
      maxIterations: iterations.default(DEFAULT_ITERATIONS).describe('An iteration is one turn of each.'),
      turnTimeoutSeconds: z.number().positive().default(1800),
      until: z.array(z.enum(stopConditions)).default([]).describe('It stops once all of these hold.'),
      validationCommand: z.string().optional(),
      validationPreset: z.enum(validationPresets).optional(),
      profile: z.enum(profiles).optional().describe('Sets both efforts.'),
      models: perCli,
      efforts: perCli,
      rolePreset: z.enum(rolePresets).default('balanced'),
      checkpointCommits: z.boolean().default(false),
      checkpointTags: z.boolean().default(false),
      delegation: z.boolean().default(false).describe('Let an agent delegate to the other within its turn.'),
      sessionName: z
        .string()
        .regex(/^\w[\w.-]*$/, 'Use letters, digits, dots and hyphens.')
        .optional(),
      logDir: z.string().optional().describe('Only a person may choose it.'),
      reviewer: z.string().optional().describe('CLI:MODEL(EFFORT) of the reviewer.'),
    }),
  ),
  loop_resume: operation<PairStarted>()(
    'Continue a loop: the named one, or else the newest.',
    ['user', 'chat'],
    z.strictObject({
      name: z.string().optional().describe('A task id or a session name.'),
      iterations: iterations.default(DEFAULT_ITERATIONS),
    }),
  ),
  loop_status: operation<LoopSummary>()(
    "Show a loop's progress and its stop conditions.",
    ['user', 'chat'],
    z.strictObject({ task }),
  ),
  duet: operation<PairStarted>()(
    'Start a duet: both CLIs side by side in one worktree.',
    ['user'],
    z.strictObject({ goal: z.string().optional(), fork: task.optional() }),
  ),
  duet_do: operation<string>()(
    'Direct a duet. Returns a line that says what holds now.',
    ['user'],
    z.strictObject({
      task,
      action: z.discriminatedUnion('type', [
        z.strictObject({ type: z.literal('say'), to: z.array(cli), text: z.string() }),
        z.strictObject({ type: z.literal('relay'), from: cli, prompt: z.string() }),
        z.strictObject({ type: z.literal('converse'), rounds: z.int().min(1).max(100), topic: z.string() }),
        z.strictObject({ type: z.enum(['watch', 'stop', 'status', 'rebind']) }),
      ]),
    }),
  ),
};
