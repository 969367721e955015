import type { Evidence, Finding } from '../../core/audit';
import { describeReproduction, describeReviewFinding, reviewFindings } from '../../core/receipt';
import { codeSpan, oneLine } from '../../core/text';
import type { ReviewFinding } from '../../core/verification';
import type { RoundView } from '../../core/views';

/** Names an audit: a task's round (the newest if left out), or an audit of a branch. */
export interface AuditReference {
  root: string;
  task?: string;
  round?: number;
  branchAudit?: string;
}

/** An audit as the editor shows it. An audit of a branch is a single round. */
export interface ReviewedWork extends Omit<RoundView, 'task'> {
  /** Names this very round. */
  reference: AuditReference;
  /** The task's goal, or the branch. */
  name: string;
  /** For an audit of a branch, the tree that the branch has now. */
  currentTree?: string;
}

/** A finding of the audit or of the reviewer. */
export interface Remark extends Pick<Finding, 'severity' | 'message' | 'path' | 'line'> {
  source: string;
  evidence: Evidence[];
  output?: ReviewFinding['output'];
}

const SEVERITIES = ['block', 'warn', 'info'];

/** The gravest first. */
export function remarksOf({ audit, review }: ReviewedWork): Remark[] {
  return [
    ...audit.findings.map(({ evidence = [], ...finding }) => ({ ...finding, evidence, source: finding.rule })),
    ...(review ? reviewFindings(review) : []).map((finding) => ({
      ...finding,
      message: describeReviewFinding(finding),
      evidence: reproduction(finding),
      source: 'Reviewer',
    })),
  ].sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
}

function reproduction(finding: ReviewFinding): Evidence[] {
  const text = describeReproduction(finding, (command) => codeSpan(oneLine(command, 1000)));
  return text ? [{ kind: 'note', text }] : [];
}

/** The same for every round of a task. */
export function workKey({ root, task, branchAudit }: AuditReference): string {
  return JSON.stringify([root, task, branchAudit]);
}
