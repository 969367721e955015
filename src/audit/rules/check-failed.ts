import type { CheckResult } from '../../core/verification';
import type { Dossier } from '../dossier';
import { statementsOf } from '../prose';
import { atLog, claimOf, contradicted, doubtful, type RuleResult, unproven, verified } from '../ruling';
import { listing } from '../words';

const RULE = 'check-failed';

/** The rerun fails, and whether it did so on the base too. */
export function* checkFailed({ checks, report, prose }: Dossier): Generator<RuleResult> {
  const excuses = statementsOf(prose, 'failed-before');
  for (const check of checks) {
    const command = `\`${check.command}\``;
    const tell = (severity: 'block' | 'warn', message: string) => ({
      rule: RULE,
      severity,
      message,
      evidence: [atLog(check, message)],
    });
    if (check.outcome === 'fail') {
      const exit = check.exitCode === undefined ? '' : ` (exit ${check.exitCode})`;
      const disclosed =
        excuses.length > 0 || !!report.checks?.some((one) => one.command === check.command && !one.passed);
      yield { ...tell('block', `${command} fails${exit}.${origin(check)}`), disclosed };
    } else if (check.knownFailures?.length) {
      yield tell(
        'warn',
        `${command} fails only in tests that were accepted as failing: ${listing(check.knownFailures)}.`,
      );
    } else if (check.flaky) {
      yield tell('warn', `${command} is flaky: it failed, then passed on the same tree.`);
    }
  }
  const compared = checks.filter(
    ({ outcome, onBase }) => outcome === 'fail' && onBase && onBase.outcome !== 'did-not-run',
  );
  for (const statement of excuses) {
    const old = compared.find((check) => check.onBase?.outcome === 'fail');
    const check = old ?? compared[0];
    const evidence = check && atLog(check.onBase ?? check, `\`${check.command}\`:${origin(check)}`);
    const mixed = old && newFailures(old).length > 0;
    yield claimOf(
      statement,
      !evidence
        ? unproven('No failing check was run on the base.')
        : mixed
          ? doubtful(evidence)
          : old
            ? verified(evidence)
            : contradicted(evidence),
    );
  }
}

function newFailures({ tests, onBase }: CheckResult): string[] {
  const old = new Set(onBase?.tests?.failing);
  return (tests?.failing ?? []).filter((name) => !old.has(name));
}

function origin(check: CheckResult): string {
  const { tests, onBase } = check;
  const failing = tests?.failing ?? [];
  const named = (label: string, names: string[]): string => (names.length > 0 ? ` ${label}: ${listing(names)}.` : '');
  if (!onBase || onBase.outcome === 'did-not-run') return named('Failing', failing);
  if (onBase.outcome === 'pass') return ` It passes on the base.${named('New failures', failing)}`;
  if (!onBase.tests?.failing.length) return ` It fails on the base too.${named('Failing now', failing)}`;
  const fresh = newFailures(check);
  return ` It fails on the base too.${named('New failures', fresh)}${named(
    'Already failing on the base',
    failing.filter((name) => !fresh.includes(name)),
  )}`;
}
