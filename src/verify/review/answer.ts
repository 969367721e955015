import { posix } from 'node:path';
import * as z from 'zod';
import type { Claim } from '../../core/audit';
import { jsonSchemaOf } from '../../core/json-schema';
import type { Review, ReviewFinding, Ruling } from '../../core/verification';
import type { DiffPart } from './parts';

export type ReviewResult = Pick<Review, 'outcome' | 'filesRead' | 'findings' | 'rulings' | 'reason'>;

/** The report, and its statements in the order in which the reviewer was given them. */
export interface Asked {
  summary: string;
  statements: Claim[];
}

const answerSchema = z.object({
  verdict: z.enum(['LGTM', 'CHANGES']),
  filesRead: z.array(z.string()),
  findings: z.array(
    z.object({
      path: z.string(),
      line: z.number().nullish(),
      severity: z.string().describe('block, warn or info'),
      message: z.string().refine((text) => text.trim() !== '', 'It is empty'),
      quote: z.string().nullish(),
      command: z.string().nullish(),
    }),
  ),
  statements: z
    .array(z.object({ id: z.number(), ruling: z.enum(['true', 'false', 'unknown']), reason: z.string() }))
    .nullish(),
});
type Answer = z.infer<typeof answerSchema>;

/** What the model is asked for. */
export const answerJsonSchema: object = jsonSchemaOf(answerSchema);

const severityWords: [ReviewFinding['severity'], RegExp][] = [
  ['block', /^(block|critical|high|major|error|fatal|severe|must|p[01]\b)/i],
  ['warn', /^(warn|medium|moderate|minor|should|non-?block|p2\b)/i],
  ['info', /^(info|low|nit|note|suggest|style|trivial|p3\b)/i],
];

export function noVerdict(reason: string): ReviewResult {
  return { outcome: 'did-not-run', filesRead: [], findings: [], reason };
}

/** What an answer about one part of the diff amounts to. `roots` are the folders that its absolute paths may lie in. */
export function judge(answer: unknown, part: DiffPart, roots: string[], asked: Asked): ReviewResult {
  const parsed = answerSchema.safeParse(answer);
  if (!parsed.success) {
    const [issue] = parsed.error.issues;
    return noVerdict(
      `The reviewer's answer is not in the required form (${issue?.path.join('.') || 'answer'}: ${issue?.message}).`,
    );
  }
  const changed = new Set(part.files.map((file) => file.path));
  const relative = (given: string): string => projectPath(given, roots, changed);
  const passed = parsed.data.verdict === 'LGTM';
  const filesRead = parsed.data.filesRead.map(relative);
  const named = parsed.data.findings.map(
    ({ path, line, severity, message, quote, command }): ReviewFinding => ({
      path: path.trim() && relative(path),
      line: line && Number.isInteger(line) && line > 0 ? line : undefined,
      severity: severityWords.find(([, words]) => words.test(severity.trim()))?.[0] ?? (passed ? 'warn' : 'block'),
      message: message.trim(),
      command: command?.trim() || undefined,
      ...quoted(asked.summary, quote?.trim()),
    }),
  );
  const { rulings, objections } = readRulings(parsed.data.statements, asked.statements);
  const isNamed = ({ quote }: ReviewFinding): boolean =>
    named.some((finding) => finding.severity === 'block' && quote && finding.quote === quote);
  const findings = [...named, ...objections.filter((objection) => !isNamed(objection))];
  const read = { filesRead, findings, rulings };

  if (!passed && findings.length === 0)
    return { ...noVerdict('The reviewer asked for changes and named none.'), ...read };
  if (!passed || findings.some(({ severity }) => severity === 'block')) return { outcome: 'fail', ...read };
  const seen = new Set(filesRead);
  const unseen = part.files.filter((file) => !seen.has(file.path));
  const unread = unseen.length === part.files.length ? unseen : unseen.filter(({ required }) => required);
  if (unread.length === 0) return { outcome: 'pass', ...read };
  const names = unread
    .slice(0, 10)
    .map((file) => file.path)
    .join(', ');
  const more = unread.length > 10 ? ` and ${unread.length - 10} more` : '';
  return { ...noVerdict(`The reviewer answered LGTM, and did not read ${names}${more}.`), ...read };
}

/** Words that the report does not hold are not shown as its words. */
function quoted(summary: string, quote: string | undefined): Pick<ReviewFinding, 'quote' | 'span'> {
  const start = quote ? summary.indexOf(quote) : -1;
  return quote && start >= 0 ? { quote, span: { start, end: start + quote.length } } : {};
}

/** A statement ruled false is a blocking finding, even if its number is wrong. */
function readRulings(
  given: Answer['statements'],
  statements: Claim[],
): { rulings: Ruling[]; objections: ReviewFinding[] } {
  const rulings: Ruling[] = [];
  const objections: ReviewFinding[] = [];
  for (const { id, ruling, reason } of given ?? []) {
    const { text, span } = statements[id - 1] ?? {};
    if (text !== undefined && ruling !== 'unknown') rulings.push({ text, span, holds: ruling === 'true', reason });
    if (ruling === 'false')
      objections.push({ path: '', severity: 'block', message: `This is false. ${reason}`.trim(), quote: text, span });
  }
  return { rulings, objections };
}

/** One ruling for each statement. Where two differ, "false" stands. */
export function mergeRulings(rulings: Ruling[]): Ruling[] {
  const merged = new Map<string, Ruling>();
  for (const ruling of rulings) {
    const key = JSON.stringify([ruling.text, ruling.span]);
    if (merged.get(key)?.holds !== false) merged.set(key, ruling);
  }
  return [...merged.values()];
}

function projectPath(given: string, roots: string[], changed: Set<string>): string {
  if (changed.has(given)) return given;
  const normal = posix.normalize(given.trim().replace(/:\d+(-\d+)?$/, '') || '.');
  const absolute = posix.resolve(roots[0] ?? '/', normal);
  const root = roots.find((folder) => absolute.startsWith(`${folder}/`));
  const path = root ? absolute.slice(root.length + 1) : normal;
  const withoutDiffPrefix = path.replace(/^[ab]\//, '');
  return !changed.has(path) && changed.has(withoutDiffPrefix) ? withoutDiffPrefix : path;
}
