import { createScanner, type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import * as z from 'zod';
import { PairWatchError } from './errors';
import { limits } from './limits';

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

const text = z.unknown().transform(wordsOf);
const listOf = <Item extends z.ZodType>(item: Item) =>
  z.preprocess((value) => (value == null ? undefined : [value].flat()), z.array(item).optional());

/** The report tool's fields, in the looser shapes that agents and scripts also give. */
export const lenientReportSchema = z.strictObject({
  summary: z.string(),
  files: listOf(z.string().transform((path) => path.replace(/^(\.\/)+/, ''))),
  checks: listOf(z.object({ command: z.string(), passed: z.boolean() })),
  criteria: listOf(z.unknown().transform(criterionOf)),
  testChanges: listOf(text),
  commitMessage: z
    .string()
    .nullish()
    .transform((message) => message ?? undefined),
});

/** Reads prose, or the report tool's JSON. `source` names the file in errors. */
export function parseReport(content: string, source: string): Report {
  if (Buffer.byteLength(content) > limits.reportBytes) {
    throw new PairWatchError('input', `${source} is over the limit of 1 MB for a report.`, 'Leave out pasted logs.');
  }
  const clean = content.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  if (clean.trim() === '') {
    throw new PairWatchError('input', `${source} is empty.`, "Put the agent's report in it, as prose or JSON.");
  }
  if (!looksLikeJson(clean)) return { summary: clean.trim() };

  const refuse = (offset: number, cause: string): PairWatchError =>
    new PairWatchError(
      'input',
      `${source}, line ${clean.slice(0, offset).split('\n').length}: ${cause}.`,
      `A JSON report is an object with the keys ${Object.keys(lenientReportSchema.shape).join(', ')}.`,
    );
  const errors: ParseError[] = [];
  const value: unknown = parse(clean, errors, { allowTrailingComma: true });
  if (errors[0]) {
    const cause = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, ' $&');
    throw refuse(errors[0].offset, `broken JSON (${cause.toLowerCase()})`);
  }
  const { data, error } = lenientReportSchema.safeParse(value);
  if (data) return data;
  const issue = error.issues.find(({ code }) => code === 'unrecognized_keys') ?? error.issues[0];
  const unknownKey = issue?.code === 'unrecognized_keys' ? issue.keys[0] : undefined;
  const key = unknownKey ?? String(issue?.path[0]);
  throw refuse(
    Math.max(0, clean.search(new RegExp(`"${key.replace(/\W/g, '.')}"\\s*:`))),
    unknownKey ? `unknown key "${unknownKey}"` : `${issue?.path.join('.') || 'the report'}: ${issue?.message}`,
  );
}

function looksLikeJson(content: string): boolean {
  const scanner = createScanner(content, true);
  const [first, second] = [0, 1].map(() => {
    scanner.scan();
    return content[scanner.getTokenOffset()];
  });
  return first === '[' ? second === '{' : first === '{' && second !== '{';
}

function wordsOf(value: unknown): string {
  if (typeof value !== 'object' || value === null) return String(value);
  return Object.values(value).map(wordsOf).join(': ');
}

function criterionOf(value: unknown): NonNullable<Report['criteria']>[number] {
  const open = /^\W*\[ \]|\b(not (met|done)|unmet)\b/i;
  if (typeof value !== 'object' || value === null) return { criterion: String(value), met: !open.test(String(value)) };
  const fields: Record<string, unknown> = { ...value };
  const answer = fields.met ?? fields.done ?? fields.passed ?? fields.satisfied ?? fields.status ?? true;
  return {
    criterion: wordsOf(fields.criterion ?? fields.text ?? fields.item ?? fields.name ?? fields.description ?? value),
    met: /^(true|yes|met|done|pass(ed)?|ok|satisfied|completed?)$/i.test(String(answer)),
    evidence: fields.evidence == null ? undefined : wordsOf(fields.evidence),
  };
}
