import { resolve } from 'node:path';
import { PairWatchError } from '../../core/errors';
import { renderVerification } from '../../core/receipt';
import type { Verification } from '../../core/verification';
import type { RoundView } from '../../core/views';
import { readReport } from '../audit/read-report';
import { renderAudit, wantsColour } from '../audit/render';
import type { CommandResult, Invocation } from '../command';

export interface AuditOptions {
  base?: string;
  head?: string;
  report?: string;
  transcript?: string;
  check: string[];
  scope: string[];
  markdown?: boolean;
  unconfined?: boolean;
  hunkSeconds?: string;
  review?: boolean;
  reviewer: string[];
  round?: number | string;
}

const EXIT_CODES = { pass: 0, fail: 1, incomplete: 3, 'did-not-run': 3 };
const BRANCH_FLAGS = [
  'base',
  'head',
  'report',
  'transcript',
  'check',
  'scope',
  'unconfined',
  'review',
  'reviewer',
] as const;
const USAGE = 'Run "pair-watch audit TASK", or "pair-watch audit --base REV --report FILE".';

export async function run(
  invocation: Invocation,
  task: string | undefined,
  options: AuditOptions,
): Promise<CommandResult> {
  const verification: Verification & Partial<RoundView> = await (task === undefined
    ? auditOfBranch(invocation, options)
    : auditOfTask(invocation, task, options));
  const { audit, ...rest } = verification;
  const { running, stale } = verification;
  // A pass is not one while checks are still to come.
  const verdict = running && audit.verdict === 'pass' ? 'incomplete' : audit.verdict;
  const shown = { ...verification, audit: { ...audit, verdict } };
  const text = options.markdown ? renderVerification(shown) : renderAudit(shown, wantsColour(invocation.env));
  const notes = [running && 'This round is still being verified.', stale && 'The work has changed since this audit.'];
  const review = task === undefined && verdict === 'pass' ? verification.review : undefined;
  return {
    value: { ...audit, verdict, ...rest },
    text: [text.trimEnd(), ...notes.filter(Boolean)].join('\n\n'),
    exitCode: EXIT_CODES[review?.outcome ?? verdict],
  };
}

async function auditOfTask(invocation: Invocation, task: string, options: AuditOptions): Promise<RoundView> {
  const stray = BRANCH_FLAGS.find((flag) => [options[flag]].flat().some(Boolean));
  const flag = options.hunkSeconds === undefined ? stray : 'hunk-seconds';
  if (flag) throw new PairWatchError('input', `--${flag} cannot be used with a task.`, USAGE);
  const round = options.round === undefined ? undefined : Number(options.round);
  if (round !== undefined && !(Number.isInteger(round) && round > 0))
    throw new PairWatchError('input', `"${options.round}" is not a round.`, 'Rounds are numbered from 1.');
  const { withWatcher } = await import('../../protocol/client');
  return withWatcher(invocation, (client) => client.call('audit', { task, round }));
}

async function auditOfBranch({ cwd, env, progress }: Invocation, options: AuditOptions): Promise<Verification> {
  const { base, head, report, transcript, check, scope, unconfined, reviewer, round } = options;
  const reviewers = options.review || reviewer.length > 0 ? reviewer : undefined;
  if (!base || !report) throw new PairWatchError('input', `${base ? '--report' : '--base'} is missing.`, USAGE);
  if (round !== undefined) throw new PairWatchError('input', '--round needs a task.', USAGE);
  if (head === '') throw new PairWatchError('input', '--head is empty.', 'Leave it out to audit the working state.');
  const { hunkSeconds } = options;
  if (hunkSeconds !== undefined && !/^\d{1,5}$/.test(hunkSeconds))
    throw new PairWatchError('input', `"${hunkSeconds}" is not a number of seconds.`, 'Give a whole number, or 0.');
  const { auditBranch } = await import('../../verify/standalone');
  return auditBranch({
    cwd,
    env,
    base,
    head,
    report: await readReport(cwd, report),
    transcriptFile: transcript === undefined ? undefined : resolve(cwd, transcript),
    checks: check,
    scope,
    unconfined,
    reviewers,
    hunkSeconds: hunkSeconds === undefined ? undefined : Number(hunkSeconds),
    onProgress: check.length > 0 || reviewers ? (step) => progress(step) : undefined,
  });
}
