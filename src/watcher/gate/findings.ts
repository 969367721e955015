import { placeOf } from '../../core/receipt';
import type { Judgement } from '../../core/state';
import { fenced, inert, oneLine } from '../../core/text';
import type { CheckResult, Verification } from '../../core/verification';

const MOST_ITEMS = 40;
const LONGEST_ITEM = 1500;
const OUTPUT_LINES = 40;

/** What the seat must put right, or '' if nothing is its to fix. */
export function describeFindings({ audit, checks, review }: Verification): string {
  const located = (finding: { path?: string; line?: number; message: string }): string =>
    `${finding.path ? `${placeOf(finding)}: ` : ''}${finding.message}`;
  const items = [
    ...audit.claims
      .filter(({ status }) => status === 'contradicted')
      .map(({ text, evidence }) => `The report says "${text}", but: ${evidence.map((each) => each.text).join(' ')}`),
    ...audit.findings
      .filter(({ severity }) => severity === 'block')
      .map((finding) => `[${finding.rule}] ${located(finding)}`),
    ...(review?.outcome === 'fail'
      ? review.findings.map((finding) => `[review, ${finding.severity}] ${located(finding)}`)
      : []),
  ];
  const lines = items.slice(0, MOST_ITEMS).map((item) => `- ${oneLine(item, LONGEST_ITEM)}`);
  if (items.length > MOST_ITEMS) lines.push(`- …and ${items.length - MOST_ITEMS} more.`);
  const outputs = checks
    .filter(({ outcome }) => outcome === 'fail')
    .map((check) => `Output of ${oneLine(check.name ?? check.command)}:\n${fenced(tailOf(check))}`);
  return [lines.join('\n'), ...outputs].filter(Boolean).join('\n\n');
}

/** What the person is told of a round before they land it. */
export function caveatsOf({ audit, review }: Verification): Pick<Judgement, 'disproved' | 'warnings'> {
  const warnings = review?.findings.filter(({ severity }) => severity !== 'info') ?? [];
  return {
    disproved: audit.claims.flatMap(({ status, span }) => (status === 'contradicted' && span) || []),
    warnings: warnings
      .slice(0, MOST_ITEMS)
      .map((finding) => oneLine(`${placeOf(finding)}: ${finding.message}`, LONGEST_ITEM)),
  };
}

/** Why the gate is shut, when that is not the seat's doing. */
export function holdupOf({ audit, checks, review, report }: Verification): Judgement['holdup'] {
  const failed = checks.filter(({ outcome }) => outcome === 'fail');
  const seatAtFault =
    review?.outcome === 'fail' ||
    audit.claims.some(({ status }) => status === 'contradicted') ||
    audit.findings.some(({ severity, rule }) => severity === 'block' && rule !== 'check-failed');
  if (seatAtFault) return undefined;

  const [first] = failed;
  if (first) {
    if (failed.every(failsOnlyAsBefore))
      return {
        kind: 'old-failures',
        command: first.command,
        tests: failed.flatMap(({ tests }) => tests?.failing ?? []),
      };
    // With no test names, old cannot be told from new; but a seat that says the check fails has nothing more to try.
    const disclosed = report.checks?.some(({ passed }) => !passed);
    if (!disclosed || !failed.every(({ onBase, tests }) => onBase?.outcome === 'fail' && !tests?.failing.length))
      return undefined;
    return { kind: 'check', command: first.command, message: 'It fails on the base too.', output: tailOf(first) };
  }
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

function failsOnlyAsBefore({ tests, onBase }: CheckResult): boolean {
  const before = onBase?.tests?.failing ?? [];
  return tests !== undefined && tests.failing.length > 0 && tests.failing.every((name) => before.includes(name));
}

function tailOf({ outputTail }: CheckResult): string {
  return inert(outputTail).trimEnd().split('\n').slice(-OUTPUT_LINES).join('\n');
}
