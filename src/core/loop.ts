import * as z from 'zod';
import { pair } from './pair';

export const stopConditions = ['tests-pass', 'checklist-complete', 'clean-git'] as const;
export type StopCondition = (typeof stopConditions)[number];

export const rolePresets = ['balanced', 'docs-refactor', 'reviewer-builder'] as const;
export const validationPresets = ['auto', 'pytest', 'unittest', 'custom'] as const;
export const profiles = ['fast', 'balanced', 'deep'] as const;
export const DEFAULT_ITERATIONS = 5;

export const stopReasons = {
  'conditions-met': 'its stop conditions hold',
  'max-iterations': 'it reached its last iteration',
  'no-progress': 'two iterations in a row changed nothing',
  unavailable: 'neither agent is available',
  cancelled: 'it was cancelled',
} as const;
export type StopReason = keyof typeof stopReasons;

export const loopSettingsSchema = z.object({
  /** The CLIs in the order of their turns, each with its candidate. One that is not usable has no seat. */
  order: z.array(z.object({ cli: z.enum(pair), candidate: z.string(), seat: z.string().optional() })),
  maxIterations: z.number(),
  turnTimeoutSeconds: z.number(),
  until: z.array(z.enum(stopConditions)),
  rolePreset: z.enum(rolePresets),
  validation: z.object({
    preset: z.enum(validationPresets),
    warning: z.string().optional(),
    suggestion: z.string().optional(),
  }),
  checkpointCommits: z.boolean(),
  checkpointTags: z.boolean(),
  delegation: z.boolean(),
  sessionName: z.string().optional(),
  logDir: z.string(),
});
export type LoopSettings = z.infer<typeof loopSettingsSchema>;

/** What run_summary.json holds. */
export interface LoopSummary {
  task: string;
  session?: string;
  running: boolean;
  stopReason?: StopReason;
  iterations: number;
  maxIterations: number;
  logDir: string;
  agents: Record<string, { available: boolean; configured: ModelChoice; resolved: ModelChoice }>;
  validation: LoopSettings['validation'] & { commands: string[]; status: string };
  stopConditions: {
    configured: Record<StopCondition, boolean>;
    current: Record<StopCondition, boolean>;
    summary: string;
  };
  commit?: string;
}

interface ModelChoice {
  model: string | null;
  effort: string | null;
}
