import { basename, dirname } from 'node:path';
import picocolors from 'picocolors';
import type { Claim, Evidence, Finding } from '../../core/audit';
import {
  countClaims,
  describeChanges,
  describeCheck,
  describeHunk,
  describeReproduction,
  describeReviewFinding,
  describeRuling,
  placeOf,
  placeOfHunk,
  reviewFindings,
} from '../../core/receipt';
import { oneLine } from '../../core/text';
import type { CheckResult, Review, Verification } from '../../core/verification';
import type { Environment } from '../../system/environment';

const MARKS = {
  verified: ['green', '✓'],
  pass: ['green', '✓'],
  contradicted: ['red', '✗'],
  fail: ['red', '✗'],
  block: ['red', '✗'],
  unproven: ['yellow', '?'],
  unchecked: ['dim', '·'],
  incomplete: ['yellow', '?'],
  'did-not-run': ['yellow', '?'],
  warn: ['yellow', '!'],
  info: ['dim', '·'],
  'not-applicable': ['dim', '·'],
  held: ['green', '✓'],
  unheld: ['yellow', '!'],
  'not-tried': ['dim', '·'],
  opinion: ['dim', '·'],
} as const;
const LABEL_WIDTH = 18;
const LONGEST_TEXT = 400;
const TAIL_LINES = 12;

interface Row {
  status: keyof typeof MARKS;
  text: string;
  details: string[];
}

export function wantsColour(env: Environment): boolean {
  if (env.NO_COLOR) return false;
  return env.FORCE_COLOR ? env.FORCE_COLOR !== '0' : process.stdout.isTTY === true && env.TERM !== 'dumb';
}

/** The claim table for a terminal, with the verdict last, where the eye comes to rest. */
export function renderAudit({ base, tree, audit, checks, review, hunks = [] }: Verification, colour: boolean): string {
  const colours = picocolors.createColors(colour);
  const paint = (status: Row['status'], text: string): string => colours[MARKS[status][0]](text);
  const row = ({ status, text, details }: Row): string[] => [
    paint(status, `  ${MARKS[status][1]} ${status.replaceAll('-', ' ')} `.padEnd(LABEL_WIDTH)) + shown(text),
    ...details.filter(Boolean).map((detail) => ' '.repeat(LABEL_WIDTH) + colours.dim(shown(detail))),
  ];
  const section = (title: string, rows: Row[], whenEmpty?: string): string[] => {
    if (rows.length === 0 && !whenEmpty) return [];
    return [colours.bold(title), ...(rows.length > 0 ? rows.flatMap(row) : [`  ${whenEmpty}`]), ''];
  };
  const logFile = checks.find((check) => check.logFile)?.logFile;
  return [
    ...section('Claims', claimRows(audit.claims), 'The report makes no claim that can be checked.'),
    ...section('Findings', audit.findings.map(findingRow)),
    ...section('Checks', checks.map(checkRow), 'No check was run.'),
    ...section(
      'Changes',
      hunks.map((hunk) => ({ status: hunk.status, text: placeOfHunk(hunk), details: [describeHunk(hunk)] })),
    ),
    ...section('Review', review ? reviewRows(review) : []),
    ...(logFile ? [colours.dim(`Logs: ${shown(dirname(logFile))}`)] : []),
    `${colours.bold(paint(audit.verdict, `Audit: ${audit.verdict}`))} (${countClaims(audit)})`,
    ...(review ? [colours.bold(paint(review.outcome, `Review: ${review.outcome.replaceAll('-', ' ')}`))] : []),
    colours.dim(`Tree ${tree.slice(0, 12)} against ${base.slice(0, 12)}: ${describeChanges(audit)}`),
  ].join('\n');
}

/** Evidence that the row above has just given is not given again. */
function claimRows(claims: Claim[]): Row[] {
  const rows = claims.map(({ status, text, fact, evidence }) => {
    const lines = evidence.map((each) => (fact && each.text.startsWith(fact) ? whereIs(each) : evidenceLine(each)));
    // A tick stands beside what was found, and not beside the report's words.
    return status === 'verified' && fact
      ? { status, text: fact, details: lines }
      : { status, text, details: evidence.map(evidenceLine) };
  });
  const distinct = [...new Map(rows.map((row) => [JSON.stringify(row), row])).values()];
  return distinct.map((row, index) => {
    const above = distinct[index - 1];
    return {
      ...row,
      details: row.details.filter((line) => above?.status !== row.status || !above.details.includes(line)),
    };
  });
}

function findingRow({ severity, rule, message, evidence = [], ...place }: Finding): Row {
  const details =
    evidence.length > 0
      ? evidence.map((each) => (each.text === message ? whereIs(each) : evidenceLine(each)))
      : [placeOf(place)];
  return { status: severity, text: `${rule}: ${message}`, details };
}

function checkRow(check: CheckResult): Row {
  const { outcome, name, command, obstacle, outputTail, logFile } = check;
  const needsLook = outcome === 'fail' || outcome === 'did-not-run';
  const failing = (check.tests?.failing ?? []).slice(0, TAIL_LINES).map((test) => `Failing: ${test}`);
  const why = failing.length > 0 ? failing : outputTail.split('\n').slice(-TAIL_LINES);
  const details = needsLook ? [obstacle?.message ?? '', ...why, logFile ? `Log: ${basename(logFile)}` : ''] : failing;
  const facts = describeCheck(check).split('; ').slice(1).join('; ');
  return { status: outcome, text: `${name ?? command}${facts && ` (${facts})`}`, details };
}

/** A statement ruled false is among the findings. One ruled true gets no tick, which stands only for a fact. */
function reviewRows(review: Review): Row[] {
  const { outcome, reviewer, reason = '', rulings = [] } = review;
  return [
    { status: outcome, text: reviewer, details: [reason] },
    ...reviewFindings(review).map((found) => ({
      status: found.severity,
      text: describeReviewFinding(found),
      details: [placeOf(found), describeReproduction(found)],
    })),
    ...rulings
      .filter(({ holds }) => holds)
      .map((ruling): Row => ({ status: 'opinion', text: ruling.text, details: [describeRuling(ruling)] })),
  ];
}

function evidenceLine(evidence: Evidence): string {
  const place = whereIs(evidence);
  return place ? `${evidence.text} (${place})` : evidence.text;
}

/** Logs and transcripts go by a short name here. The folder of the logs is given once, and --json has every path. */
function whereIs(evidence: Evidence): string {
  if (evidence.kind === 'note') return '';
  if (evidence.kind === 'transcript') return `transcript line ${evidence.line}`;
  return placeOf({ path: evidence.kind === 'diff' ? evidence.path : basename(evidence.file), line: evidence.line });
}

/** An agent's text can neither steer the terminal nor start a line that looks like ours. */
function shown(text: string): string {
  return oneLine(text, LONGEST_TEXT);
}
