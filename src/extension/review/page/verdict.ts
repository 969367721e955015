import { codeSpan, oneLine, plural } from '../../../core/text';
import { type CheckResult, checksOutcome, type Outcome } from '../../../core/verification';
import type { RoundSummary } from '../../../core/views';
import { sentenceOf } from '../../prose';
import { hunksOf, overridesUnder, type ReviewedWork, remarksOf } from '../subject';
import { falseWords, restates } from './false-words';
import type { ShownAudit, Tone } from './messages';

export const OUTCOME_TONES = { pass: 'good', fail: 'bad', 'did-not-run': 'warn', 'not-applicable': 'idle' } as const;

const list = new Intl.ListFormat('en-GB');
const sentence = (parts: string[]): string => `${list.format(parts).replace(/^\w/, (first) => first.toUpperCase())}.`;
const present = (parts: (string | false | undefined)[]): string[] => parts.filter((part) => typeof part === 'string');

/** A verdict on work that has since changed keeps its words and loses its colour. */
export function verdictOf(subject: ReviewedWork): ShownAudit['verdict'] {
  const { round, rounds, stale } = subject;
  const [tone, title, text] = judged(subject);
  const verdict = { tone, title, text: sentenceOf(text) };
  if (round < rounds) {
    const how = subject.history[round - 1]?.commit ? 'came after' : 'has replaced';
    return { ...verdict, tone: tone === 'bad' ? tone : 'idle', stale: `Round ${rounds} ${how} this one.` };
  }
  return stale ? { ...verdict, tone: 'idle', stale: 'The work or its contract has changed since.' } : verdict;
}

function judged(subject: ReviewedWork): [Tone, string, string] {
  const { audit, checks, review, running, history, round, reference } = subject;
  const [faults, gaps] = [faultsOf(subject), gapsOf(subject)];
  const override = history[round - 1]?.override;
  if (override !== undefined) {
    const reason = `The reason given: ${codeSpan(oneLine(override, 1000))}`;
    return ['warn', 'Committed by override', `${sentence(faults.length > 0 ? faults : gaps)} ${reason}`];
  }
  if (faults.length > 0) return ['bad', 'Not passed', sentence(faults)];
  if (running) return ['busy', 'Verifying', 'Nothing is wrong so far.'];
  if (audit.verdict === 'pass' && audit.files.length === 0)
    return ['idle', 'No change', 'The report is an answer, and no file has changed.'];
  const unrun = checks.some(({ outcome }) => outcome === 'did-not-run');
  // An audit of a branch needs no review, but a task does.
  if (audit.verdict === 'incomplete' || unrun || (review ? review.outcome !== 'pass' : reference.task))
    return ['warn', 'Not proven', sentence(gaps)];
  const [under] = overridesUnder(subject);
  if (under) {
    const text = `This round passed, but it builds on round ${under.round}, which was committed by override.`;
    return ['warn', 'Passed only in part', text];
  }
  if (!checks.some(({ outcome }) => outcome === 'pass'))
    return ['warn', 'Passed, with no check run', 'No claim was found false, but nothing ran the code.'];
  const warnings = remarksOf(subject).filter(({ severity }) => severity === 'warn').length;
  const untested = hunksOf(subject).filter(({ status }) => status === 'unheld').length;
  const doubts = present([
    warnings > 0 && plural(warnings, 'warning'),
    untested > 0 && plural(untested, 'untested change'),
  ]);
  const found = present([passOf(checks), 'no claim was found false', review && 'the reviewer approves']);
  return ['good', doubts.length > 0 ? `Passed, with ${list.format(doubts)}` : 'Passed', sentence(found)];
}

/** The gate lets a check through that is flaky, or whose failures were accepted. */
function passOf(checks: CheckResult[]): string {
  const known = checks.flatMap(({ knownFailures = [] }) => knownFailures).length;
  if (known > 0) return `the checks pass but for ${plural(known, 'failure')} that the base has too`;
  return checks.some(({ flaky }) => flaky) ? 'the checks pass on a second try' : 'the checks pass';
}

function faultsOf({ audit, checks, review }: ReviewedWork): string[] {
  const untrue = falseWords(audit).length;
  const failing = checks.filter(({ outcome }) => outcome === 'fail');
  const blocking = audit.findings.filter(
    (finding) =>
      finding.severity === 'block' &&
      finding.rule !== 'check-failed' &&
      !audit.claims.some((claim) => restates(finding, claim)),
  ).length;
  const faults = present([
    untrue > 0 && `the report makes ${plural(untrue, 'false claim')}`,
    ...failing.map(({ name, command }) => `${codeSpan(oneLine(name ?? command, 60))} fails`),
    blocking > 0 && `the audit has ${plural(blocking, 'blocking finding')}`,
    review?.outcome === 'fail' && 'the reviewer asks for changes',
  ]);
  return faults.length === 0 && audit.verdict === 'fail' ? ['the audit failed'] : faults;
}

function gapsOf({ checks, review }: ReviewedWork): string[] {
  const unrun = checks.filter(({ outcome }) => outcome === 'did-not-run');
  const gaps = present([
    ...unrun.map(({ name, command }) => `${codeSpan(oneLine(name ?? command, 60))} did not run`),
    checks.length === 0 && 'no check was run',
    review?.outcome !== 'pass' && 'there was no review',
  ]);
  return gaps.length > 0 ? gaps : ['the verification did not end'];
}

/** The gate's three parts. */
export function stagesOf({ audit, checks, review, running }: ReviewedWork): ShownAudit['stages'] {
  const stage = (name: string, outcome: Outcome | undefined): ShownAudit['stages'][number] => {
    if (!outcome) return { name, tone: running ? 'busy' : 'idle', text: running ? 'to come' : 'not run' };
    return {
      name,
      tone: OUTCOME_TONES[outcome],
      text: { pass: 'passed', fail: 'failed', 'did-not-run': 'did not run' }[outcome],
    };
  };
  return [
    stage('Audit', audit.verdict === 'incomplete' ? (running ? undefined : 'did-not-run') : audit.verdict),
    stage('Checks', checks.some(({ outcome }) => outcome !== 'not-applicable') ? checksOutcome(checks) : undefined),
    stage('Review', review?.outcome),
  ];
}

export function roundResult({ audit, checks, review, commit, override }: RoundSummary): { tone: Tone; text: string } {
  if (commit) {
    const how = override === undefined ? 'Committed' : 'Committed by override';
    return { tone: override === undefined ? 'good' : 'warn', text: `${how} as ${commit.slice(0, 7)}` };
  }
  const failed = Object.entries({ audit, checks, review }).flatMap(([name, outcome]) =>
    outcome === 'fail' ? name : [],
  );
  if (failed.length > 0) return { tone: 'bad', text: `Failed the ${list.format(failed)}` };
  return { tone: 'idle', text: audit ? 'Not committed' : 'Not judged' };
}
