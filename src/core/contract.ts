import * as z from 'zod';
import { fenced } from './text';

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
  /** The seat's plan, as the person approved it. */
  plan: z.string().optional(),
});
export type Contract = z.infer<typeof contractSchema>;

export function contractFor(goal: string, terms: Partial<Contract> = {}): Contract {
  return { goal, mode: 'implement', scope: [], nonGoals: [], checks: [], acceptance: [], ...terms };
}

/** The contract as the seat reads it. */
export function describeContract({ goal, mode, scope, nonGoals, checks, acceptance, plan }: Contract): string {
  const list = (title: string, items: string[]): string[] =>
    items.length > 0 ? [`${title}\n${items.map((item) => `- ${item}`).join('\n')}`] : [];
  return [
    goal,
    ...(mode === 'brainstorm' ? ['This is a discussion: change no files.'] : []),
    ...(plan ? [`The plan that the person approved:\n${fenced(plan)}`] : []),
    ...list('Acceptance (answer each in `criteria`):', acceptance),
    ...list('Change only:', scope),
    ...list('Not part of this task:', nonGoals),
    ...list(
      'These checks must pass:',
      checks.map(({ command }) => command),
    ),
  ].join('\n\n');
}
