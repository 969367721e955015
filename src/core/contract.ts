import * as z from 'zod';

export const checkSchema = z.strictObject({
  command: z.string().trim().min(1),
  name: z.string().optional(),
  /** Globs. The check applies only when the diff touches one. */
  paths: z.array(z.string()).optional(),
  when: z.enum(['round', 'land']).optional(),
  timeoutSeconds: z.number().positive().optional(),
});
export type Check = z.infer<typeof checkSchema>;

/** People write a list of one as a plain string. */
export const writtenList = z.union([z.array(z.string()), z.string().transform((entry) => (entry ? [entry] : []))]);

const commandOnly = checkSchema.shape.command.transform((command): Check => ({ command }));
export const writtenChecks = z.union([
  z.array(z.union([commandOnly, checkSchema])),
  commandOnly.transform((check) => [check]),
]);

export const contractSchema = z.object({
  goal: z.string(),
  mode: z.enum(['implement', 'brainstorm']),
  /** Globs or folders, relative to the repository. Empty means the whole repository. */
  scope: z.array(z.string()),
  nonGoals: z.array(z.string()),
  checks: z.array(checkSchema),
  acceptance: z.array(z.string()),
});
export type Contract = z.infer<typeof contractSchema>;

export function contractFor(goal: string, terms: Partial<Contract> = {}): Contract {
  return { goal, mode: 'implement', scope: [], nonGoals: [], checks: [], acceptance: [], ...terms };
}
