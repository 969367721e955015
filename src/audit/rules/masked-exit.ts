import type { CheckClaim } from '../checks/claims';
import { essence, isInert, isNarrow } from '../checks/commands';
import { isLater, type Run, resultOf } from '../checks/runs';
import type { Dossier } from '../dossier';
import { atCommand, contradicted } from '../ruling';
import type { Doubt } from './check-claims';

/** The session's last run of a check failed, in the open or behind a pipe. */
export function lastRunFailed({ history, report }: Dossier, claim: CheckClaim, session: Run[]): Doubt | undefined {
  const { runs, label, partial, command } = claim;
  // A run against stashed or reverted code is meant to fail.
  const earnest = runs.filter(({ fact }) => !/\bgit (?:stash|checkout|worktree)\b/.test(fact.command));
  const last = earnest.at(-1);
  const latest = new Map(earnest.map((run) => [essence(run.step), run]));
  const failed = [last, ...latest.values()].find((run) => run && resultOf(run).outcome === 'failed');
  if (!failed) return undefined;
  const hidden = resultOf(failed).masked && failed.fact.outcome !== 'failed';
  const evidence = atCommand(
    failed.fact,
    hidden ? 'printed a failure, and the rest of the line hid its exit code.' : 'failed.',
  );
  // "The tests pass" may be said of the run that passed, when several commands ran.
  const others = [...latest.values()].some(
    (run) => run !== failed && run.step.words.length <= failed.step.words.length && resultOf(run).outcome === 'passed',
  );
  // A part that passes, with nothing done in between, does not mend the whole.
  const unmended =
    failed !== last &&
    !isNarrow(failed.step) &&
    !/flak|intermittent|retry|re-?r[au]n/i.test(report.summary) &&
    !history.transcript?.edits.some((edit) => isLater(edit, failed.fact)) &&
    session.every(
      (run) => !isLater(run.fact, failed.fact) || isInert(run.step) || (runs.includes(run) && isNarrow(run.step)),
    );
  const certain = !partial && (unmended || (failed === last && (!!command || !others)));
  return {
    rule: hidden ? 'masked-exit' : 'check-failed',
    message: `The report says that ${label} passed. In the session, ${evidence.text}`,
    certain,
    judgement: certain ? contradicted(evidence) : { status: 'unproven', evidence: [evidence] },
  };
}
