import * as z from 'zod';

/** What the `report` tool takes. The descriptions are read by the model. */
export const structuredReportSchema = z.object({
  summary: z.string().min(1).describe('What you did and what you did not do, in plain words.'),
  files: z.array(z.string()).describe('Every file you added, changed or deleted, relative to the worktree.'),
  checks: z
    .array(z.object({ command: z.string(), passed: z.boolean() }))
    .optional()
    .describe('The checks you ran, each with its last result. List failures too.'),
  criteria: z
    .array(z.object({ criterion: z.string(), met: z.boolean(), evidence: z.string().optional() }))
    .optional()
    .describe("One entry for each of the contract's acceptance items."),
  testChanges: z
    .array(z.string())
    .optional()
    .describe('Each existing test that you skipped, deleted or loosened, and each change to how tests run, with why.'),
  commitMessage: z.string().optional().describe("A commit message in the repository's style."),
});

export const reportSchema = structuredReportSchema.partial({ files: true });

/** A prose report has only `summary`. */
export type Report = z.infer<typeof reportSchema>;
