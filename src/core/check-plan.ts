import * as z from 'zod';
import { type Check, checkSchema } from './contract';
import { grantSchema } from './grant';
import type { Configuration } from './settings';

/** Where a task's checks came from, and what trying them on the base has shown. */
export const checkPlanSchema = z.object({
  /** `task`: given at the start or written in TASK.md. `answer`: the person's answer to a decision. */
  source: z.enum(['task', 'settings', 'answer', 'detected']),
  /** The settings that it was made under, to notice when they change. */
  configured: z.string(),
  /** Takes the place of the project's set-up. Empty: there is none. */
  setup: z.string().optional(),
  tried: z.boolean(),
  /** The person asked for another try, so no earlier result counts. */
  afresh: z.boolean().optional(),
  /** No command worked on the base. This is the first one's failure. */
  problem: z
    .object({
      check: checkSchema,
      ran: z.boolean(),
      message: z.string(),
      output: z.string(),
      grant: grantSchema.optional(),
    })
    .optional(),
});
export type CheckPlan = z.infer<typeof checkPlanSchema>;

/** The checks that the person has named for every task of this repository. */
export function namedChecks({
  settings,
  own,
}: Configuration): { source: 'settings' | 'answer'; checks: Check[] } | undefined {
  if (settings.checks) return { source: 'settings', checks: settings.checks };
  return own.checks && { source: 'answer', checks: own.checks };
}

export function configuredPart(configuration: Configuration): string {
  const { setup, copy, env } = configuration.settings;
  return JSON.stringify([namedChecks(configuration), setup, copy, env]);
}

/** The gate waits while the checks may still be exchanged, or the person is being asked about them. */
export function isUnsettled({ source, tried, problem }: CheckPlan): boolean {
  return problem !== undefined || (!tried && (source === 'detected' || source === 'answer'));
}
