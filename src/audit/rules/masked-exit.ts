import type { CheckClaim } from '../checks/claims';
import { essence } from '../checks/commands';
import { resultOf } from '../checks/runs';
import { atCommand, contradicted } from '../ruling';
import type { Doubt } from './check-claims';

/** The session's last run of a check failed, in the open or behind a pipe. */
export function lastRunFailed({ runs, label, partial, command }: CheckClaim): Doubt | undefined {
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
  const certain = failed === last && !partial && (!!command || !others);
  return {
    rule: hidden ? 'masked-exit' : 'check-failed',
    message: `The report says that ${label} passed. In the session, ${evidence.text}`,
    certain,
    judgement: certain ? contradicted(evidence) : { status: 'unproven', evidence: [evidence] },
  };
}
