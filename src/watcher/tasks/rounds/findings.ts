import { describeReproduction, describeReviewFinding, placeOf, reviewFindings } from '../../../core/receipt';
import type { Judgement } from '../../../core/state';
import { codeSpan, fenced, inert, oneLine, shortened } from '../../../core/text';
import type { CheckResult, Verification } from '../../../core/verification';
import { COMMIT_MESSAGE_HOOK } from '../../../verify/hooks/commit-message';

const MOST_ITEMS = 40;
const LONGEST_ITEM = 1500;
const LONGEST_COMMAND = 4000;
const OUTPUT_LINES = 40;

/** What the seat must put right, or '' if nothing is its to fix. */
export function describeFindings({ audit, checks, review }: Verification): string {
  const located = (finding: { path?: string; line?: number; message: string }): string =>
    `${finding.path ? `${placeOf(finding)}: ` : ''}${finding.message}`;
  const objections = review?.outcome === 'fail' ? reviewFindings(review) : [];
  const items = [
    ...audit.claims
      .filter(({ status }) => status === 'contradicted')
      .map(({ text, evidence }) => `The report says "${text}", but: ${evidence.map((each) => each.text).join(' ')}`),
    ...audit.findings
      .filter(({ severity }) => severity === 'block')
      .map((finding) => `[${finding.rule}] ${located(finding)}`),
    ...objections.map(
      (finding) => `[review, ${finding.severity}] ${located({ ...finding, message: describeReviewFinding(finding) })}`,
    ),
  ];
  const lines = items.slice(0, MOST_ITEMS).map((item) => `- ${oneLine(item, LONGEST_ITEM)}`);
  if (items.length > MOST_ITEMS) lines.push(`- …and ${items.length - MOST_ITEMS} more.`);
  const outputs = checks
    .filter(({ outcome }) => outcome === 'fail')
    .map((check) =>
      check.command === COMMIT_MESSAGE_HOOK
        ? describeRefusedMessage(tailOf(check))
        : `Output of ${oneLine(check.name ?? check.command)}:\n${fenced(tailOf(check))}`,
    );
  const reproductions = objections
    .filter(({ command }) => command)
    .slice(0, MOST_ITEMS)
    .map((finding) => {
      const run = describeReproduction(finding, (command) => `\n${fenced(shortened(inert(command), LONGEST_COMMAND))}`);
      const output = finding.output ? `\nOutput:\n${fenced(inert(finding.output))}` : '';
      return `The reviewer's command for "${oneLine(finding.message, 80)}". ${run}${output}`;
    });
  return [lines.join('\n'), ...reproductions, ...outputs].filter(Boolean).join('\n\n');
}

/** What the person is told of a round before they land it. */
export function caveatsOf({
  audit,
  checks,
  review,
}: Verification): Pick<Judgement, 'disproved' | 'noCheckRan' | 'warnings'> {
  const warnings = review ? reviewFindings(review).filter(({ severity }) => severity !== 'info') : [];
  return {
    disproved: [
      ...audit.claims.flatMap(({ status, span }) => (status === 'contradicted' && span) || []),
      ...(review?.rulings ?? []).flatMap(({ holds, span }) => (!holds && span) || []),
    ],
    noCheckRan: (checks.length > 0 && checks.every(({ outcome }) => outcome === 'not-applicable')) || undefined,
    warnings: warnings
      .slice(0, MOST_ITEMS)
      .map((finding) =>
        oneLine(`${finding.path && `${codeSpan(placeOf(finding))}: `}${describeReviewFinding(finding)}`, LONGEST_ITEM),
      ),
  };
}

export function describeRefusedMessage(output: string): string {
  return `The commit-msg hook refused the message. Give a better \`commitMessage\`:\n${fenced(output)}`;
}

export function tailOf({ outputTail }: CheckResult): string {
  return inert(outputTail).trimEnd().split('\n').slice(-OUTPUT_LINES).join('\n');
}
