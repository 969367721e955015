import type { Evidence, Finding } from '../../core/audit';
import { describeReproduction, describeReviewFinding, reviewFindings } from '../../core/receipt';
import { codeSpan, oneLine } from '../../core/text';
import type { HunkEvidence, ReviewFinding, Verification } from '../../core/verification';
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
export interface Remark extends Pick<Finding, 'severity' | 'message' | 'path' | 'line' | 'span'> {
  source: string;
  evidence: Evidence[];
  output?: ReviewFinding['output'];
}

const SEVERITIES = ['block', 'warn', 'info'];

/** The gravest first, with the warnings of the earlier commits that land with this one. */
export function remarksOf(subject: ReviewedWork): Remark[] {
  const earlier = earlierRounds(subject).flatMap(({ verification, round, edited }) =>
    ownRemarks(verification).flatMap(({ severity, source, path, line, evidence, ...remark }): Remark[] => {
      if (severity === 'info' || !path) return [];
      const moved = edited.has(path) || evidence.some((item) => item.kind === 'diff' && item.side === 'before');
      const from = `${source}, round ${round}${edited.has(path) ? ', edited since' : ''}`;
      const place = { path, line: moved ? undefined : line, span: undefined };
      return [{ ...remark, ...place, severity: 'warn', source: from, evidence: [] }];
    }),
  );
  return [...ownRemarks(subject), ...earlier].sort(
    (a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity),
  );
}

/** The test evidence that still stands at its lines. */
export function hunksOf(subject: ReviewedWork): HunkEvidence[] {
  const earlier = earlierRounds(subject).flatMap(({ verification: { hunks = [] }, edited }) =>
    hunks.filter(({ path }) => !edited.has(path)),
  );
  return [...(subject.hunks ?? []), ...earlier];
}

/** The earlier rounds that land with this one although they did not pass. */
export function overridesUnder({ whole, history }: ReviewedWork): { round: number; reason: string }[] {
  return (whole?.earlier ?? []).flatMap(({ round }) => {
    const reason = history[round - 1]?.override;
    return reason === undefined ? [] : { round, reason };
  });
}

/** `edited` are the files that a later round changed. */
function earlierRounds(subject: ReviewedWork): { verification: Verification; round: number; edited: Set<string> }[] {
  const earlier = subject.whole?.earlier ?? [];
  return earlier.map((verification, at) => {
    const files = [...earlier.slice(at + 1), subject].flatMap(({ audit }) => audit.files);
    const edited = new Set(files.flatMap(({ path, oldPath = path }) => [path, oldPath]));
    return { verification, round: verification.round, edited };
  });
}

function ownRemarks({ audit, review }: Verification): Remark[] {
  return [
    ...audit.findings.map(({ evidence = [], ...finding }) => ({ ...finding, evidence, source: finding.rule })),
    ...(review ? reviewFindings(review) : []).map((finding) => ({
      ...finding,
      message: describeReviewFinding(finding),
      evidence: reproduction(finding),
      source: 'Reviewer',
    })),
  ];
}

function reproduction(finding: ReviewFinding): Evidence[] {
  const text = describeReproduction(finding, (command) => codeSpan(oneLine(command, 1000)));
  return text ? [{ kind: 'note', text }] : [];
}

/** The same for every round of a task. */
export function workKey({ root, task, branchAudit }: AuditReference): string {
  return JSON.stringify([root, task, branchAudit]);
}
