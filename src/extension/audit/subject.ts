import type { Finding } from '../../core/audit';
import { checksOutcome } from '../../core/verification';
import type { RoundView } from '../../core/views';

/** Names an audit: a task's round (the newest if left out), or an audit of a branch made in this window. */
export interface AuditReference {
  root: string;
  task?: string;
  round?: number;
  branchAudit?: string;
}

/** An audit as the views show it. An audit of a branch is a single round. */
export interface Subject extends Omit<RoundView, 'task'> {
  /** Names this very round. */
  reference: AuditReference;
  name: string;
}

/** A finding of the audit or of the reviewer. */
export interface Remark extends Omit<Finding, 'rule'> {
  source: string;
}

const SEVERITIES = ['block', 'warn', 'info'];

export function titleOf({ name, round, reference }: Subject): string {
  return reference.task ? `${name}, round ${round}` : name;
}

/** Why this audit no longer describes the work, if it does not. */
export function staleness({ round, rounds, stale }: Subject): string | undefined {
  if (round < rounds) return `Stale: round ${rounds} has replaced this one.`;
  return stale ? 'Stale: the work or its contract has changed since.' : undefined;
}

/** A pass is one only when nothing is still to come and nothing failed to run. */
export function verdictOf({ audit, checks, review, running }: Subject): string {
  if (audit.verdict === 'fail' || checksOutcome(checks) === 'fail') return 'failed';
  if (review?.outcome === 'fail') return 'changes requested';
  if (running) return 'still verifying';
  if (audit.verdict === 'incomplete' || review?.outcome === 'did-not-run') return 'incomplete';
  return checks.length > 0 ? 'passed' : 'passed, with no check run';
}

/** The gravest first. */
export function remarksOf({ audit, review }: Subject): Remark[] {
  return [
    ...audit.findings.map((finding) => ({ ...finding, source: finding.rule })),
    ...(review?.findings ?? []).map((finding) => ({ ...finding, source: 'review' })),
  ].sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
}

/** Whether both name the same task or branch audit, in whichever round. */
export function sameWork(a: AuditReference, b: AuditReference): boolean {
  return a.root === b.root && a.task === b.task && a.branchAudit === b.branchAudit;
}
