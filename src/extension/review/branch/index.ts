import { join } from 'node:path';
import { execa } from 'execa';
import * as vscode from 'vscode';
import type { Audit } from '../../../core/audit';
import { type ErrorData, PairWatchError } from '../../../core/errors';
import type { Verification } from '../../../core/verification';
import { endProcessTree } from '../../../system/processes';
import { plainText } from '../../commands';
import type { Audits } from '../audits';
import type { AuditReference } from '../subject';
import { askForBranch, type BranchRequest } from './questions';
import { saveBranchAudit } from './saved';

type Printed = (Audit & Omit<Verification, 'audit'>) | { error: ErrorData };

/** Audits work that no seat made. Undefined when the person cancels. */
export async function auditBranch(audits: Audits): Promise<AuditReference | undefined> {
  const request = await askForBranch(audits.repositories);
  if (!request) return undefined;
  const name = request.head ?? 'working state';
  const title = plainText([`Auditing ${name}`, ...request.checks].join(' · '));
  const verification = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title, cancellable: true },
    (_, token) => runAudit(audits.repositories.programs, request, token),
  );
  if (!verification) return undefined;
  const branchAudit = await saveBranchAudit(audits.branchFolder, { head: request.head, verification });
  return { root: request.repository.root, branchAudit };
}

async function runAudit(
  programs: string,
  { repository, base, head, report, checks, review }: BranchRequest,
  token: vscode.CancellationToken,
): Promise<Verification | undefined> {
  const flags = [`--base=${base}`, ...(head ? [`--head=${head}`] : []), ...checks.map((check) => `--check=${check}`)];
  if (review) flags.push('--review');
  const cli = execa(process.execPath, [join(programs, 'cli.mjs'), 'audit', ...flags, '--report', '-', '--json'], {
    cwd: repository.checkout,
    env: { ...repository.env, ELECTRON_RUN_AS_NODE: '1' },
    extendEnv: false,
    input: report,
    reject: false,
  });
  token.onCancellationRequested(() => cli.pid && endProcessTree(cli.pid));
  const { stdout, stderr, exitCode } = await cli;
  if (token.isCancellationRequested) return undefined;
  if (!stdout) throw new PairWatchError('failed', `The audit ended with no result (exit code ${exitCode}). ${stderr}`);
  const printed: Printed = JSON.parse(stdout);
  if ('error' in printed) throw new PairWatchError(printed.error.kind, printed.error.message, printed.error.hint);
  const { verdict, claims, findings, files, ...rest } = printed;
  return { ...rest, audit: { verdict, claims, findings, files } };
}
