import type { Evidence } from '../../../core/audit';
import { isAskedToMend } from '../../../core/mending';
import type { Judgement, Task } from '../../../core/state';
import type { CheckResult, Verification } from '../../../core/verification';
import { tailOf } from './findings';

/** Why the gate is shut, when that is not the seat's doing. */
export function holdupOf(task: Task, { audit, checks, review }: Verification): Judgement['holdup'] {
  const failed = checks.filter(({ outcome }) => outcome === 'fail');
  if (review?.outcome === 'fail' || failed.some((check) => !check.asOnBase || isSeatsToMend(task, check)))
    return undefined;
  // A check that is broken here may well have passed in the seat's worktree, so its log holds nothing against the seat.
  const isFromOldFailure = (evidence: Evidence[] = []): boolean =>
    evidence.some((piece) => piece.kind === 'log' && failed.some(({ logFile }) => logFile === piece.file));
  const seatAtFault =
    audit.claims.some(({ status, evidence }) => status === 'contradicted' && !isFromOldFailure(evidence)) ||
    audit.findings.some(({ severity, evidence }) => severity === 'block' && !isFromOldFailure(evidence));
  if (seatAtFault) return undefined;

  const stuck = failed.find(({ asOnBase }) => !asOnBase?.acceptable);
  if (stuck) {
    const message = stuck.tests?.failing.length
      ? 'It fails just as it does on the base, and the failure may keep other tests from running.'
      : 'It fails just as it does on the base.';
    return { kind: 'check', command: stuck.command, message, output: tailOf(stuck) };
  }
  if (failed[0])
    return {
      kind: 'old-failures',
      command: failed[0].command,
      tests: failed.flatMap(({ tests }) => tests?.failing ?? []),
    };
  const stopped = checks.find(({ outcome }) => outcome === 'did-not-run');
  if (stopped) {
    const { command, obstacle } = stopped;
    if (obstacle?.kind === 'timeout') return { kind: 'timeout', command, seconds: obstacle.seconds };
    if (obstacle?.kind === 'denied')
      return { kind: 'denied', command, message: obstacle.message, grant: obstacle.grant };
    return { kind: 'check', command, message: obstacle?.message ?? 'It did not run.', output: tailOf(stopped) };
  }
  return review?.outcome === 'did-not-run'
    ? { kind: 'review', message: review.reason ?? 'The reviewer gave no verdict.' }
    : undefined;
}

/** The person is asked once: after they have sent a failure to the seat, it stays with the seat. */
function isSeatsToMend({ contract, rounds }: Task, check: CheckResult): boolean {
  const wasSentBack = rounds.some(({ closed, judgement }) => {
    const holdup = judgement?.holdup;
    const isOld = holdup?.kind === 'check' || holdup?.kind === 'old-failures';
    return closed === 'returned' && isOld && holdup.command === check.command;
  });
  return wasSentBack || isAskedToMend([contract.goal, ...contract.acceptance].join('\n'), check);
}
