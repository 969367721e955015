import type { CheckClaim, Doubt } from '../checks/claims';
import { essence, isNarrow } from '../checks/commands';
import { isLater, type Run, resultOf } from '../checks/runs';
import type { Dossier } from '../dossier';
import { atCommand, contradicted, doubtful } from '../ruling';
import { isReader } from '../shell/readers';

/** The session's last run of a check failed, in the open or behind a pipe. */
export function lastRunFailed(
  { history, report, prose }: Dossier,
  claim: CheckClaim,
  session: Run[],
): Doubt | undefined {
  const { runs, label, partial, command } = claim;
  // A run against stashed or reverted code is meant to fail.
  const stashed = whileStashed(session);
  const tried = runs.filter(
    (run) => !stashed.has(run) && !/\bgit (?:stash|checkout|worktree)\b/.test(run.fact.command),
  );
  const started = tried.filter(({ fact }) => !/command not found\s*$/.test(fact.outputTail ?? ''));
  const earnest = started.length > 0 ? started : tried;
  const last = earnest.at(-1);
  const latest = new Map(earnest.map((run) => [essence(run.step), run]));
  const failed = [last, ...latest.values()].find((run) => run && resultOf(run).outcome === 'failed');
  if (!failed) return undefined;
  // A test that is shown to fail without the fix was run red on purpose, between two green runs.
  const green = earnest.filter((run) => resultOf(run).outcome === 'passed');
  const mended = green.some((run) => earnest.indexOf(run) > earnest.indexOf(failed) && !isNarrow(run.step));
  const onPurpose =
    prose.statements.some(({ kind }) => kind === 'fails-without') ||
    /\b(?:on purpose|deliberately|mutation|temporarily revert)/i.test(report.summary);
  if ((mended && isNarrow(failed.step)) || (onPurpose && green.length > 0)) return undefined;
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
      (run) => !isLater(run.fact, failed.fact) || isReader(run.step) || (runs.includes(run) && isNarrow(run.step)),
    );
  const excepted = prose.sentences.some(
    ({ words }) =>
      /\b(?:unrelated|pre-?existing)\b/.test(words) &&
      /\bfail/.test(words) &&
      !/\b(?:no (?:unrelated|pre)|fix)/.test(words),
  );
  const certain = !partial && !excepted && (unmended || (failed === last && (!!command || !others)));
  return {
    rule: hidden ? 'masked-exit' : 'check-failed',
    message: `The report says that ${label} passed. In the session, ${evidence.text}`,
    certain,
    judgement: certain ? contradicted(evidence) : doubtful(evidence),
  };
}

/** The runs between a `git stash` and the command that takes it back. */
function whileStashed(session: Run[]): Set<Run> {
  const stashed = new Set<Run>();
  let from: number | undefined;
  for (const [at, { step }] of session.entries()) {
    const [program, verb, action = 'push'] = step.words;
    if (program !== 'git' || verb !== 'stash') continue;
    if (/^(?:push|save|-)/.test(action)) from = at;
    if (from === undefined || !/^(?:pop|apply)$/.test(action)) continue;
    for (const run of session.slice(from, at)) stashed.add(run);
    from = undefined;
  }
  return stashed;
}
