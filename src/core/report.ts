import { createScanner, parse } from 'jsonc-parser';
import * as z from 'zod';
import { PairWatchError } from './errors';
import { limits } from './limits';
import { parseSettingsFile } from './settings-file';
import { normalizeText } from './text';

/** What the `report` tool takes. The descriptions are read by the model. */
export const structuredReportSchema = z.object({
  summary: z
    .string()
    .min(1)
    .describe('The whole change since the last commit, also after findings, and what you did not do, in plain words.'),
  files: z
    .array(z.string())
    .describe('Every file you added, changed or deleted since the last commit, relative to the worktree.'),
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

const FENCE = /^(`{3,}|~{3,})(?:json[c5]?)?[ \t]*\n(?<json>\s{0,20}\{[\s\S]*?)(?:^\1[ \t]*$|$(?!\n))/gim;

/** Reads prose, or the report tool's JSON, bare or in a Markdown fence. `source` names the file in errors. */
export function parseReport(content: string, source: string): Report {
  if (Buffer.byteLength(content) > limits.reportBytes) {
    throw new PairWatchError('input', `${source} is over the limit of 1 MB for a report.`, 'Leave out pasted logs.');
  }
  const clean = normalizeText(content);
  if (clean.trim() === '') {
    throw new PairWatchError('input', `${source} is empty.`, "Put the agent's report in it, as prose or JSON.");
  }
  if (looksLikeJson(clean)) return parseSettingsFile(lenientReportSchema, clean, source);
  const fence = [...clean.matchAll(FENCE)].findLast(({ groups }) => isReportJson(groups?.json ?? ''));
  if (!fence) return { summary: clean.trim() };

  const [above, below] = [clean.slice(0, fence.index), clean.slice(fence.index + fence[0].length)];
  // Blank lines stand in for what is above, so that an error names the line of the file.
  const json = `${above.replace(/[^\n]/g, '')}\n${fence.groups?.json}`;
  const report = parseSettingsFile(lenientReportSchema, json, source);
  const summary = [above, report.summary, below].map((part) => part.trim()).filter(Boolean);
  return { ...report, summary: summary.join('\n\n') };
}

/** Other JSON in a fence is something that the report quotes. */
function isReportJson(json: string): boolean {
  const keys = Object.keys(parse(json) ?? {});
  return keys.includes('summary') && (keys.includes('files') || keys.every((key) => key in lenientReportSchema.shape));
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
