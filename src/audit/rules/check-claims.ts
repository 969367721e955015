import type { Claim, Finding } from '../../core/audit';
import { type CheckClaim, checkClaims, type Doubt } from '../checks/claims';
import { isNarrow, workingSteps } from '../checks/commands';
import { type Run, resultOf } from '../checks/runs';
import type { Dossier } from '../dossier';
import {
  atCommand,
  atLog,
  type ClaimResult,
  contradicted,
  doubtful,
  note,
  type RuleResult,
  ruled,
  unproven,
  verified,
} from '../ruling';
import { stems } from '../words';
import { checkNotRun } from './check-not-run';
import { countMismatch } from './count-mismatch';
import { lastRunFailed } from './masked-exit';
import { stalePass } from './stale-pass';

/** Words before "tests" that name no particular ones. */
const GENERIC =
  /\b(?:remaining|other|rest|new|regression|updated|same|related|relevant|these|those|locally|my (?:end|machine|side))\b/g;

/** Settles each claim about a check: by our own run where there is one, else by the transcript. */
export function* claimsAboutChecks(dossier: Dossier, warnings: Finding[]): Generator<RuleResult> {
  const { claims, session } = checkClaims(dossier);
  const judged: [CheckClaim, Claim][] = [];
  const doubted = new Set<string>();
  for (const claim of claims) {
    const { result, reruns, pending, toClaim } = claim;
    if (result === 'failed') {
      yield* admittedFailure(dossier, claim);
      continue;
    }
    const doubt =
      checkNotRun(dossier, claim, session) ??
      (result === 'passed'
        ? (lastRunFailed(dossier, claim, session) ?? stalePass(dossier, claim, session))
        : undefined);
    const settled = reruns.length > 0 || pending;
    if (doubt) {
      const severity = !doubt.certain ? 'info' : settled ? 'warn' : 'block';
      // "The tests pass" beside a listed test command is one thing said twice.
      const key = `${doubt.rule} ${severity} ${claim.subject}`;
      if (claim.command || !doubted.has(key))
        yield { rule: doubt.rule, severity, message: doubt.message, evidence: doubt.judgement.evidence };
      doubted.add(key);
    }
    const judgement = withCaveats(claim, judge(claim, doubt), warnings);
    const mismatch = countMismatch(dossier, claim);
    if (mismatch?.status === 'contradicted') yield* ruled('count-mismatch', toClaim(mismatch));
    else judged.push([claim, toClaim(judgement.status === 'verified' ? (mismatch ?? judgement) : judgement)]);
  }
  yield* saidOnce(judged);
}

/** A sentence that repeats an entry of the structured list, and fares the same, stands for both. */
function saidOnce(judged: [CheckClaim, Claim][]): Claim[] {
  const kept = new Set(judged.map(([, claim]) => claim));
  const sentences = judged.filter(([, { span }]) => span);
  for (const [entry, listed] of judged.filter(([, { span }]) => !span)) {
    const at = sentences.findIndex(
      ([{ command, subject, result }, { status }]) =>
        status === listed.status &&
        result === entry.result &&
        (command ? command === entry.command : subject === entry.subject),
    );
    if (at >= 0 && sentences.splice(at, 1)) kept.delete(listed);
  }
  return [...kept];
}

/** A green run says less than the report does if the check was bent, or if it lacks the part that is named. */
function withCaveats(claim: CheckClaim, judgement: ClaimResult, warnings: Finding[]): ClaimResult {
  const { subject, qualifier = '', reruns, runs, result } = claim;
  if (judgement.status !== 'verified' || result !== 'passed') return judgement;
  const bears = ({ rule }: Finding): boolean =>
    rule === 'check-redefined' ||
    (subject !== 'test' && rule === 'suppression-added') ||
    (/test|all/.test(subject) && rule.startsWith('test-'));
  const caveat = warnings.find(bears);
  const but = (text: string): ClaimResult => ({
    ...doubtful(...judgement.evidence, note(text)),
    fact: `${judgement.fact}, but ${text}`,
  });
  if (caveat) return but(`see ${caveat.rule}${caveat.path ? ` in ${caveat.path}` : ''}`);
  const named = [...stems(qualifier.replace(GENERIC, ''))];
  const ran = stems(
    [
      ...reruns.flatMap(({ command, results = [] }) => [
        command,
        ...results.flatMap(({ name, file, status }) => (status === 'passed' ? [name, file] : [])),
      ]),
      ...runs.map(({ fact }) => fact.command),
    ].join(' '),
  );
  if (named.length > 0 && !named.every((word) => ran.has(word)))
    return but(`nothing shows that it holds for "${qualifier}"`);
  const idle =
    subject === 'test' &&
    reruns.length > 0 &&
    reruns.every(({ tests }) => tests && !tests.failuresOnly && tests.passed === 0);
  const hollow = /\bnew\b|regression/.test(qualifier) && warnings.some(({ rule }) => rule === 'hollow-test');
  return idle ? but('it ran no test') : hollow ? but('see hollow-test') : judgement;
}

function judge(
  { result, reruns, runs, pending, partial, label, command }: CheckClaim,
  doubt: Doubt | undefined,
): ClaimResult {
  const failed = reruns.find(({ outcome }) => outcome === 'fail');
  const [rerun] = reruns;
  if (result === 'passed' && failed) {
    const evidence = atLog(failed, `\`${failed.command}\` fails when it is run again.`);
    return partial ? doubtful(evidence) : contradicted(evidence);
  }
  if (result === 'passed' && rerun) {
    const evidence = atLog(
      rerun,
      `\`${rerun.command}\` passes${rerun.knownFailures?.length ? ', but for accepted failures,' : ''} when it is run again.`,
    );
    return rerun.knownFailures?.length && !partial ? doubtful(evidence) : verified(evidence);
  }
  if (doubt) return rerun || pending ? { ...doubt.judgement, status: 'unproven' } : doubt.judgement;
  const last = runs.at(-1);
  if (!last) return unproven(`Nothing here ran ${label}, and there is no transcript.`);
  if (runs.every(({ fact }) => fact.scripted && fact.outcome === 'unknown' && !fact.outputTail)) {
    return doubtful(atCommand(last.fact, 'stands in a script, with no record that it ran.'));
  }
  const isPart = ({ step }: Run): boolean =>
    command ? isNarrow(step) && !workingSteps(command).some(isNarrow) : !partial && isNarrow(step);
  if (runs.every(isPart)) {
    return doubtful(atCommand(last.fact, 'ran only a part.'));
  }
  if (result === 'ran') return verified(atCommand(last.fact, 'ran.'));
  return resultOf(last).outcome === 'passed'
    ? verified(atCommand(last.fact, 'passed in the session.'))
    : doubtful(atCommand(last.fact, 'ran, and the transcript does not show its result.'));
}

function* admittedFailure(dossier: Dossier, claim: CheckClaim): Generator<RuleResult> {
  const {
    reruns: [rerun],
    label,
    toClaim,
  } = claim;
  const evidence =
    rerun && atLog(rerun, `${label} ${rerun.outcome === 'fail' ? 'fails' : 'passes'} when it is run again.`);
  const miscounted = countMismatch(dossier, claim)?.evidence[0];
  const fails = rerun?.outcome === 'fail' && !miscounted;
  yield toClaim(
    !evidence ? unproven(`Nothing here ran ${label}.`) : fails ? verified(evidence) : doubtful(miscounted ?? evidence),
  );
  if (!rerun)
    yield { rule: 'check-failed', severity: 'warn', message: `The report says that ${label} failed.`, disclosed: true };
}
