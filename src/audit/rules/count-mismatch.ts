import type { Evidence } from '../../core/audit';
import type { TestSummary } from '../../core/verification';
import type { CheckClaim } from '../checks/claims';
import { resultOf } from '../checks/runs';
import type { Dossier } from '../dossier';
import { atCommand, atLog, type ClaimResult, contradicted, doubtful } from '../ruling';

/** Go's summary counts top-level tests, and people count subtests too. Its output may be cut, with no total at its end. */
function mayCountSubtests({ reruns, runs }: CheckClaim, passed: number): boolean {
  const output = reruns[0]?.outputTail ?? runs.at(-1)?.fact.outputTail ?? '';
  const whole = /^=== RUN +[^/\s]+$/m.exec(output)?.index === 0;
  if (whole) return output.split('--- PASS').length > passed;
  return reruns.length === 0 || /^ +--- PASS/m.test(output);
}

/** Claimed numbers that differ from the runner's. Undefined where they agree, or nothing printed any. */
export function countMismatch({ tests }: Dossier, claim: CheckClaim): ClaimResult | undefined {
  const { passed, total, reruns, runs, partial, command } = claim;
  if (passed === undefined) return undefined;
  const counted = (summary: TestSummary | undefined, at: (text: string) => Evidence, name = '') =>
    summary && !summary.failuresOnly
      ? [
          {
            summary,
            evidence: at(
              `${name}printed ${summary.passed} passed, ${summary.failed} failed, ${summary.skipped} skipped.`,
            ),
          },
        ]
      : [];
  const ours = reruns.flatMap((check) => counted(check.tests, (text) => atLog(check, text), `\`${check.command}\` `));
  const theirs = runs.flatMap((run) => counted(resultOf(run).tests, (text) => atCommand(run.fact, text)));
  const fits = ({ summary }: { summary: TestSummary }): boolean =>
    [summary.passed, summary.passed + summary.skipped].includes(passed) &&
    (total === undefined ||
      [summary.passed + summary.failed, summary.passed + summary.failed + summary.skipped].includes(total));
  const best = ours[0] ?? theirs.at(-1);
  const sum = (all: typeof ours): number => all.reduce((count, { summary }) => count + summary.passed, 0);
  if (!best || (ours.length > 0 ? ours : theirs).some(fits) || sum(ours) === passed) return undefined;

  // The number may be that of another command: a file's tests, the new ones, or several runs added up.
  const ofFiles = tests.flatMap(({ after, added }) => [after.length, added.length]);
  const ofAll = [0, 1].map((which) => ofFiles.filter((_, at) => at % 2 === which).reduce((a, b) => a + b, 0));
  const otherwise =
    (partial && total !== best.summary.passed + best.summary.failed) ||
    (best.summary.runner === 'go test' && passed > best.summary.passed && mayCountSubtests(claim, passed)) ||
    theirs.some(fits) ||
    runs.some(({ fact }) => new RegExp(`\\b${passed} (?:pass|tests)|pass ${passed}\\b`).test(fact.outputTail ?? '')) ||
    (ours.length === 0 &&
      (claim.pending || theirs.length < runs.length || theirs.some((_, from) => sum(theirs.slice(from)) === passed))) ||
    (!command && passed < best.summary.passed && [...ofFiles, ...ofAll].includes(passed));
  return otherwise ? doubtful(best.evidence) : contradicted(best.evidence);
}
