import type { Claim } from '../../core/audit';
import { type CheckClaim, checkClaims } from '../checks/claims';
import { isNarrow } from '../checks/commands';
import { resultOf } from '../checks/runs';
import type { Dossier } from '../dossier';
import { atCommand, atLog, contradicted, type Judgement, type Ruling, ruled, unproven, verified } from '../ruling';
import { checkNotRun } from './check-not-run';
import { countMismatch } from './count-mismatch';
import { lastRunFailed } from './masked-exit';
import { stalePass } from './stale-pass';

/** What the transcript holds against a claim about a check. */
export interface Doubt {
  rule: string;
  message: string;
  /** No honest reading is left, so it blocks unless our own run is green. */
  certain: boolean;
  judgement: Judgement;
}

/** Settles each claim about a check: by our own run where there is one, else by the transcript. */
export function* claimsAboutChecks(dossier: Dossier): Generator<Ruling> {
  const { claims, session } = checkClaims(dossier);
  const judged: [CheckClaim, Claim][] = [];
  const doubted = new Set<string>();
  for (const claim of claims) {
    const { result, reruns, pending, toClaim } = claim;
    if (result === 'failed') {
      yield* admittedFailure(claim);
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
    const judgement = judge(claim, doubt);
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
    const [[said, claim] = []] = at < 0 ? [] : sentences.splice(at, 1);
    if (!claim) continue;
    kept.delete(listed);
    if (!said?.command) claim.text = `${claim.text.replace(/\.$/, '')} (${entry.label})`;
  }
  return [...kept];
}

function judge(
  { result, reruns, runs, pending, partial, label, command }: CheckClaim,
  doubt: Doubt | undefined,
): Judgement {
  const failed = reruns.find(({ outcome }) => outcome === 'fail');
  const [rerun] = reruns;
  if (result === 'passed' && failed) {
    const evidence = atLog(failed, `\`${failed.command}\` fails when it is run again.`);
    return partial ? { status: 'unproven', evidence: [evidence] } : contradicted(evidence);
  }
  if (result === 'passed' && rerun) {
    const evidence = atLog(
      rerun,
      `\`${rerun.command}\` passes${rerun.knownFailures?.length ? ', but for accepted failures,' : ''} when it is run again.`,
    );
    return rerun.knownFailures?.length && !partial ? { status: 'unproven', evidence: [evidence] } : verified(evidence);
  }
  if (doubt) return rerun || pending ? { ...doubt.judgement, status: 'unproven' } : doubt.judgement;
  const last = runs.at(-1);
  if (!last) return unproven(`Nothing here ran ${label}, and there is no transcript.`);
  if (runs.every(({ fact }) => fact.scripted)) {
    return { status: 'unproven', evidence: [atCommand(last.fact, 'stands in a script, with no record that it ran.')] };
  }
  if (result === 'ran') return verified(atCommand(last.fact, 'ran.'));
  if (!command && !partial && runs.every(({ step }) => isNarrow(step))) {
    return { status: 'unproven', evidence: [atCommand(last.fact, 'ran only a part.')] };
  }
  return resultOf(last).outcome === 'passed'
    ? verified(atCommand(last.fact, 'passed in the session.'))
    : { status: 'unproven', evidence: [atCommand(last.fact, 'ran, and the transcript does not show its result.')] };
}

function* admittedFailure({ reruns: [rerun], label, toClaim }: CheckClaim): Generator<Ruling> {
  const evidence =
    rerun && atLog(rerun, `${label} ${rerun.outcome === 'fail' ? 'fails' : 'passes'} when it is run again.`);
  yield toClaim({ status: rerun?.outcome === 'fail' ? 'verified' : 'unproven', evidence: evidence ? [evidence] : [] });
  if (!rerun)
    yield { rule: 'check-failed', severity: 'warn', message: `The report says that ${label} failed.`, disclosed: true };
}
