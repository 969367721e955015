import { posix } from 'node:path';
import * as z from 'zod';
import type { Review, ReviewFinding } from '../../core/verification';
import type { DiffPart } from './parts';

export type Judgement = Pick<Review, 'outcome' | 'filesRead' | 'findings' | 'reason'>;

/** What the model is asked for. The Codex adapter turns it into OpenAI's strict form. */
export const answerJsonSchema = {
  type: 'object',
  additionalProperties: false,
  required: ['verdict', 'filesRead', 'findings'],
  properties: {
    verdict: { type: 'string', enum: ['LGTM', 'CHANGES'] },
    filesRead: { type: 'array', items: { type: 'string' } },
    findings: {
      type: 'array',
      items: {
        type: 'object',
        additionalProperties: false,
        required: ['path', 'severity', 'message'],
        properties: {
          path: { type: 'string' },
          line: { type: ['integer', 'null'] },
          severity: { type: 'string', description: 'block, warn or info' },
          message: { type: 'string' },
        },
      },
    },
  },
};

const answerSchema = z.object({
  verdict: z.enum(['LGTM', 'CHANGES']),
  filesRead: z.array(z.string()),
  findings: z.array(
    z.object({
      path: z.string(),
      line: z.coerce.number().int().positive().optional().catch(undefined),
      severity: z.string(),
      message: z.string().trim().min(1),
    }),
  ),
});

const severityWords: [ReviewFinding['severity'], RegExp][] = [
  ['block', /^(block|critical|high|major|error|fatal|severe|must|p[01]\b)/i],
  ['warn', /^(warn|medium|moderate|minor|should|non-?block|p2\b)/i],
  ['info', /^(info|low|nit|note|suggest|style|trivial|p3\b)/i],
];

export function noVerdict(reason: string): Judgement {
  return { outcome: 'did-not-run', filesRead: [], findings: [], reason };
}

/** What an answer about one part of the diff amounts to. `roots` are the folders that its absolute paths may lie in. */
export function judge(answer: unknown, part: DiffPart, roots: string[]): Judgement {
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
  const findings = parsed.data.findings.map(({ path, line, severity, message }) => ({
    path: relative(path),
    line,
    severity: severityWords.find(([, words]) => words.test(severity.trim()))?.[0] ?? (passed ? 'warn' : 'block'),
    message,
  }));
  const read = { filesRead, findings };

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

function projectPath(given: string, roots: string[], changed: Set<string>): string {
  if (changed.has(given)) return given;
  const normal = posix.normalize(given.trim().replace(/:\d+(-\d+)?$/, '') || '.');
  const absolute = posix.resolve(roots[0] ?? '/', normal);
  const root = roots.find((folder) => absolute.startsWith(`${folder}/`));
  const path = root ? absolute.slice(root.length + 1) : normal;
  const withoutDiffPrefix = path.replace(/^[ab]\//, '');
  return !changed.has(path) && changed.has(withoutDiffPrefix) ? withoutDiffPrefix : path;
}
