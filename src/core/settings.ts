import * as z from 'zod';
import { type Cli, clis, parseCandidate, perCli } from './candidate';
import { confinementModes } from './confinement';
import { writtenChecks, writtenList } from './contract';
import { describeError } from './errors';
import { grantSchema } from './grant';

export const SETTINGS_FILE = 'pair-watch.settings.json';
export const DEFAULT_MAX_ROUNDS = 3;
export const DEFAULT_MAX_REPAIRS = 2;
export const DEFAULT_SYNC = { debounceMs: 100, maxDiffLines: 500 };

const candidates = writtenList.pipe(
  z
    .array(
      z.string().check(({ value, issues }) => {
        try {
          parseCandidate(value);
        } catch (error) {
          issues.push({ code: 'custom', input: value, message: describeError(error) });
        }
      }),
    )
    .min(1),
);

const models = {
  implementer: z
    .strictObject(perCli(() => candidates.optional()))
    .optional()
    .describe('For each CLI, CLI:MODEL(EFFORT) candidates to try in order. The CLI written first is the default.'),
  reviewer: candidates.optional().describe('CLI:MODEL(EFFORT) candidates for the review, tried in order.'),
};

const branchPrefix = z.string().optional().describe('What a task\'s branch begins with. The default is "pair-watch/".');

const syncTuning = {
  ignore: writtenList.optional().describe('Files that edit sync never shows to an agent, written as in .gitignore.'),
  debounceMs: z.int().min(0).max(60_000).optional().describe('How long edit sync lets a save settle.'),
  maxDiffLines: z.int().min(1).optional().describe('The most diff lines that edit sync sends at once.'),
};

export const settingsSchema = z.strictObject({
  $schema: z.string().optional(),
  ...models,
  branchPrefix,
  reviewInstructions: writtenList.optional().describe("Added to the reviewer's prompt."),
  checks: writtenChecks.optional().describe('Commands that must pass. Detected if left out.'),
  setup: writtenList.optional().describe('Prepares a fresh checkout. Detected if left out; "" for none.'),
  teardown: z
    .string()
    .optional()
    .describe(
      'Undoes set-up. Runs before a worktree is removed, and before a check checkout is set up again or removed.',
    ),
  run: z.string().optional().describe('Starts the app, for Run App. Detected if left out.'),
  copy: writtenList.optional().describe('Globs of ignored files to copy from the main checkout, such as .env.'),
  env: z
    .record(z.string(), z.string())
    .optional()
    .describe('Variables for seats and checks. Values may hold {id}, {port} and {port+N}.'),
  maxRounds: z.int().min(0).optional().describe('How often findings go back to the seat before you are asked.'),
  maxRepairs: z
    .int()
    .min(0)
    .optional()
    .describe('How often in a row a CI failure goes to the seat before you are asked.'),
  hunkSeconds: z.number().min(0).optional().describe('How long may be spent trying which changes the tests hold.'),
  ...syncTuning,
  confinement: z.unknown().optional().describe('Has no effect here: it counts only in your own configuration.'),
});
export type Settings = z.infer<typeof settingsSchema>;

const repositoryConfigSchema = z.strictObject({
  confinement: z.enum(confinementModes).optional(),
  trusted: z.boolean().optional().describe("The commands in this repository's settings may run."),
  grants: z.array(grantSchema).optional(),
  knownFailures: z.array(z.string()).optional(),
  /** The answer to "no check was found". */
  checks: writtenChecks.optional(),
  drift: z.boolean().optional().describe('Drift watch for ordinary chats in this repository.'),
  sync: z.boolean().optional().describe('Edit sync for ordinary chats in this repository.'),
});
export type RepositoryConfig = z.infer<typeof repositoryConfigSchema>;

const programPath = z
  .string()
  .regex(/^~?\/./, 'Give the full path of the program, beginning with / or ~/')
  .optional();

/** The user's own configuration: the only place whose settings can loosen confinement. */
export const userConfigSchema = z.strictObject({
  $schema: z.string().optional(),
  ...models,
  ...(Object.fromEntries(clis.map((cli) => [`${cli}Path`, programPath])) as Record<`${Cli}Path`, typeof programPath>),
  confinement: z.enum(confinementModes).optional(),
  branchPrefix,
  concurrency: z.int().min(1).optional(),
  stallSeconds: z.number().positive().optional(),
  notifyCommand: z.string().optional(),
  ...syncTuning,
  driftModel: z
    .union([z.literal('off'), candidates])
    .optional()
    .describe('CLI:MODEL(EFFORT) candidates that judge topics and redirections for drift watch, or "off".'),
  /** Keyed by the path of the main checkout. */
  repositories: z.record(z.string(), repositoryConfigSchema).optional(),
});
export type UserConfig = z.infer<typeof userConfigSchema>;

/** All that is configured for one repository. */
export interface Configuration {
  settings: Settings;
  user: UserConfig;
  own: RepositoryConfig;
}
