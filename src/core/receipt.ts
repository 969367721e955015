import { type Audit, type Claim, claimStatuses } from './audit';
import { codeSpan, fenced, inert, plural, shortened } from './text';
import type { CheckResult, HunkEvidence, Review, ReviewFinding, Ruling, Verification } from './verification';
import type { Receipt } from './views';

// These keep a receipt within the 65,536 characters of a pull request's body.
const LONGEST_TEXT = 300;
const LONGEST_BLOCK = 5000;
const LONGEST_LIST = 7000;

/** What a commit was checked against, as Markdown for a pull request. */
export function renderReceipt({ task, commit, contract, contractVersion, verification, overrides }: Receipt): string {
  const terms = { Scope: contract.scope, 'Not a goal': contract.nonGoals, Acceptance: contract.acceptance };
  return document([
    '## Pair Watch receipt',
    `Task ${code(task)}, commit ${code(commit)}.`,
    ...section(
      'Overrides',
      list(overrides, ({ by, reason }) => `The gate was overridden by ${code(by)}: ${code(reason)}`),
    ),
    ...section(`Contract, version ${contractVersion}`, block(contract.goal)),
    ...(contract.plan ? section('Approved plan', block(contract.plan)) : []),
    list(
      Object.entries(terms).flatMap(([label, values]) => values.map((value) => `${label}: ${code(value)}`)),
      String,
    ),
    ...sections(verification),
  ]);
}

export function renderVerification(verification: Verification): string {
  return document(['## Pair Watch audit', ...sections(verification)]);
}

/** A check's result in our own words, with nothing that an agent or a program wrote. */
export function describeCheck(check: CheckResult): string {
  const { outcome, exitCode, tests, flaky, hung, cached, onBase, knownFailures } = check;
  const facts = [
    outcome.replaceAll('-', ' '),
    outcome === 'fail' && exitCode !== undefined && `exit code ${exitCode}`,
    tests && !tests.failuresOnly && `${tests.passed} passed, ${tests.failed} failed, ${tests.skipped} skipped`,
    tests?.failuresOnly && tests.failed > 0 && `${tests.failed} failed`,
    knownFailures && 'no new failures',
    flaky && 'flaky: it failed once, then passed',
    hung && 'the runner did not exit after its summary, and was ended',
    cached && 'from an earlier run on the same tree',
    onBase &&
      (outcome === 'fail' || knownFailures) &&
      { pass: 'passes on the base', fail: 'also fails on the base', 'did-not-run': '' }[onBase.outcome],
  ];
  return facts.filter(Boolean).join('; ');
}

/** What the tests do without a hunk. A test's name is not our own words. */
export function describeHunk({ status, how, test, reason = '' }: HunkEvidence): string {
  if (status === 'held')
    return `"${test}" fails ${how === 'undone' ? 'when it is undone' : 'when it is mutated'}. ${reason}`.trim();
  return reason || 'The tests pass when it is undone.';
}

/** A reviewer's finding, after the report's words that it is about. */
export function describeReviewFinding({ quote, message }: ReviewFinding): string {
  return quote ? `The report says "${shortened(quote, 150)}". ${message}` : message;
}

/** What came of running a finding's command, or '' if it has none. `show` formats the command. */
export function describeReproduction(
  { command, reproduced }: ReviewFinding,
  show: (command: string) => string = String,
): string {
  if (!command) return '';
  const result = reproduced ? 'Reproduced, as this fails' : 'Not reproduced, as this succeeds';
  return `${reproduced === undefined ? 'Not run' : result}: ${show(command)}`;
}

export function describeRuling({ holds, reason }: Ruling): string {
  return `The reviewer holds this ${holds}. ${reason}`.trim();
}

/** A review's findings, then those of the review before. One of those is a warning while its command still fails. */
export function reviewFindings({ findings, retried = [] }: Review): ReviewFinding[] {
  const earlier = retried
    .filter(({ command }) => !findings.some((finding) => finding.command === command))
    .map(
      ({ span: _, ...finding }): ReviewFinding => ({
        ...finding,
        severity: finding.reproduced ? 'warn' : 'info',
        message: `From the review before: ${finding.message}`,
      }),
    );
  return [...findings, ...earlier];
}

export function placeOfHunk({ path, start, end }: HunkEvidence): string {
  return `${path}:${start}${end > start ? `-${end}` : ''}`;
}

export function placeOf({ path, line }: { path?: string; line?: number }): string {
  return [path, path && line].filter(Boolean).join(':');
}

function sections({ base, tree, report, audit, checks, review, hunks = [] }: Verification): string[] {
  return [
    `**Audit: ${audit.verdict}.** Tree ${code(tree)} against ${code(base)}: ${describeChanges(audit)}.`,
    ...section('Claims', list(audit.claims, claimItem) || 'The report makes no claim that can be checked.'),
    ...section(
      'Findings',
      list(audit.findings, (found) => `**${found.severity}** ${code(found.rule)} ${located(found)}`),
    ),
    ...section('Checks', list(checks, checkItem) || 'No check was run.'),
    ...section(
      'Changes and the tests that hold them',
      list(
        hunks,
        (hunk) => `**${hunk.status.replace('-', ' ')}** ${code(placeOfHunk(hunk))} ${code(describeHunk(hunk))}`,
      ),
    ),
    ...section('Review', review ? reviewText(review) : ''),
    ...section("The agent's report", block(report.summary)),
  ];
}

export function describeChanges({ files }: Audit): string {
  const total = (side: 'added' | 'removed'): number => files.reduce((sum, file) => sum + file[side], 0);
  return `${plural(files.length, 'file')} changed, +${total('added')} -${total('removed')}`;
}

/** How many claims have each status, such as "2 verified, 0 contradicted, 0 unproven, 3 unchecked". */
export function countClaims({ claims }: Audit): string {
  return claimStatuses
    .map((status) => `${claims.filter((claim) => claim.status === status).length} ${status}`)
    .join(', ');
}

/** A tick stands beside what was found, and not beside the report's words. */
function claimItem({ status, text, fact, evidence }: Claim): string {
  if (status === 'verified' && fact) return `**${status}** ${code(fact)}`;
  return [`**${status}** ${code(text)}`, ...evidence.slice(0, 3).map((item) => `  - ${code(item.text)}`)].join('\n');
}

function checkItem(check: CheckResult): string {
  const known = check.knownFailures?.length ? list(check.knownFailures, (name) => `Known failure: ${code(name)}`) : '';
  const details = [check.obstacle && `- ${code(check.obstacle.message)}`, known].filter(Boolean).join('\n');
  return `${code(check.name ?? check.command)}: ${describeCheck(check)}${details && `\n${details.replace(/^/gm, '  ')}`}`;
}

function reviewText(review: Review): string {
  const { outcome, reviewer, reason, filesRead, rulings = [] } = review;
  const verdict = `**${outcome.replaceAll('-', ' ')}**, by ${code(reviewer)}. Files read: ${filesRead.length}.`;
  const findingItem = (found: ReviewFinding): string =>
    `**${found.severity}** ${located({ ...found, message: describeReviewFinding(found) })} ${describeReproduction(found, code)}`.trim();
  const held = rulings.filter(({ holds }) => holds);
  return document([
    verdict,
    code(reason ?? ''),
    list(reviewFindings(review), findingItem),
    list(held, ({ text, reason }) => `True in the reviewer's opinion: ${code(text)} ${code(reason)}`),
  ]);
}

function located(found: { path?: string; line?: number; message: string }): string {
  return [code(placeOf(found)), code(found.message)].filter(Boolean).join(' ');
}

function document(parts: string[]): string {
  return `${parts.flatMap((part) => part.trimEnd() || []).join('\n\n')}\n`;
}

function section(title: string, body: string): string[] {
  return body ? [`### ${title}`, body] : [];
}

function list<T>(items: T[], render: (item: T) => string): string {
  let text = '';
  for (const [index, item] of items.entries()) {
    if (text.length > LONGEST_LIST) return `${text}- and ${items.length - index} more`;
    text += `- ${render(item)}\n`;
  }
  return text.trimEnd();
}

/** Code is the one place where a forge leaves mentions, issue numbers and addresses alone. Escaping does not do that. */
function code(text: string): string {
  const line = shortened(inert(text).replace(/\s+/g, ' ').trim(), LONGEST_TEXT);
  return line && codeSpan(line);
}

function block(text: string): string {
  const body = shortened(inert(text).trim(), LONGEST_BLOCK);
  return body && fenced(body);
}
