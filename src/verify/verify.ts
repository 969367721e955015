import { join } from 'node:path';
import { audit, probesWanted, type StaticEvidence } from '../audit';
import type { Check } from '../core/contract';
import { type CheckResult, checksOutcome, type TestProbeResult, type Verification } from '../core/verification';
import { diffTrees } from '../system/git-diff';
import { CheckoutRunner } from './checkout/checkout-runner';
import { isKnownToWork } from './checks/cache';
import { type CheckRun, runChecks } from './checks/checks';
import { probeNewTests, probeOldTests, withBaseResults } from './checks/probes';
import { gatherEvidence, withVanishedTests } from './evidence';
import { askCommitMessageHook } from './hooks/commit-message';
import { type PreCommitResult, runPreCommitHook } from './hooks/pre-commit';
import { PendingReview } from './pending-review';
import { repositoryGit } from './private-index';
import type { VerifyRequest } from './request';

export { pruneCheckouts } from './checkout/upkeep';
export { runCommitMessageHook } from './hooks/commit-message';
export { prepareCheckout } from './warm-up';

/** A review starts beside checks that take longer than this, if they are known to work. The others cost no review. */
const SLOW_CHECKS_MS = 5000;
const CLAIMS_A_PASS = /\b(pass(es|ed|ing)?|green|succeed(s|ed)?)\b/i;

/** Holds a report against a tree: static audit, pre-commit hook, checks, test probes, final audit, review. */
export async function verify(original: VerifyRequest): Promise<Verification> {
  const { repo, run, base, signal, outputDir, onProgress } = original;
  const subject = { ...original, checks: original.contract.checks };
  const early = original.earlyRun?.isFor(subject) ? original.earlyRun : undefined;
  const stopEarly = (): Promise<void> | undefined => original.earlyRun?.stop();
  signal?.addEventListener('abort', stopEarly);
  if (!early) await stopEarly();
  let request = original;
  let evidence = await gatherEvidence({ ...request, git: repositoryGit(repo) });
  let checks: CheckResult[] = [];
  let probes: TestProbeResult[] = [];
  const judge = (): Verification => {
    const { tree, report } = request;
    return { base, tree, report, audit: audit({ ...evidence, checks, probes }), checks };
  };
  let soFar = judge();
  const onStep = (step: string): void => onProgress?.(step, soFar);
  onStep('Audited the report');
  if (evidence.changes.length === 0 && !claimsPass(evidence)) return soFar;

  const checkouts = new CheckoutRunner({ repo, run, base, signal, onStep });
  const review = new PendingReview(() => ({ request, soFar, probes }));
  const reviewBeside = (due: Check[]): void => {
    if (due.every(({ command }) => isKnownToWork(repo, command))) review.startAfter(SLOW_CHECKS_MS);
  };
  try {
    if (early) {
      if (early.checked === request.tree)
        reviewBeside(subject.checks.filter(({ when, paths }) => when !== 'land' && !paths?.length));
      onStep(early.step);
      await early.ended;
      review.postpone();
    }
    const { commitMessage: message } = request;
    const refusal =
      message &&
      evidence.changes.length > 0 &&
      (await askCommitMessageHook(checkouts, { ...request, message })).refusal;
    if (refusal) {
      checks = [refusal];
      return judge();
    }
    if (request.preCommit && evidence.changes.length > 0) {
      const { tree, rejection }: PreCommitResult = early?.checked
        ? { tree: early.checked }
        : await runPreCommitHook(checkouts, request.tree, outputDir);
      if (rejection) checks = [rejection];
      if (tree !== request.tree) {
        evidence = await afterReformat(request, evidence, tree);
        request = { ...request, tree };
      }
      soFar = judge();
    }

    const hookResults = checks;
    const runs = await runChecks(checkouts, {
      ...request,
      checks: request.contract.checks,
      changedPaths: changedPaths(evidence),
      failure: early?.checked === request.tree ? early.failure : undefined,
      onStart: reviewBeside,
      onDoubt: () => review.postpone(),
      onResult: (result) => {
        checks = [...checks, result];
        soFar = judge();
        if (result.outcome === 'fail' || result.outcome === 'did-not-run') review.abort();
      },
    });
    checks = [...hookResults, ...runs.map(({ result }) => result)];
    if (checksOutcome(checks) === 'pass') {
      review.startAfter(SLOW_CHECKS_MS);
      const compared: CheckRun[] = [];
      for (const [index, each] of runs.entries())
        compared.push(await withBaseResults(checkouts, each, join(outputDir, `check-${index + 1}-base.log`)));
      checks = compared.map(({ result }) => result);
      evidence = await withVanishedTests(repositoryGit(repo), request.tree, evidence, checks);
      const passed = compared.filter(({ result }) => result.outcome === 'pass');
      const claimed = probesWanted(evidence, checks).find(({ kind }) => kind === 'new-tests-on-base');
      probes = [
        ...(await probeOldTests(checkouts, request, evidence.changes, passed)),
        ...(await probeNewTests(checkouts, request, claimed, passed)),
      ];
    }
    await checkouts.release();
    signal?.throwIfAborted();
    soFar = judge();
    if (checksOutcome(checks) === 'pass' && evidence.changes.length > 0)
      await request.onChecked?.({ base, tree: request.tree, runs });
    return { ...soFar, checks: checks.map(withoutResults), ...(await review.finish()) };
  } finally {
    review.abort();
    await Promise.all([checkouts.release(), review.ended()]);
  }
}

/** The audit has drawn its findings from the lists, which are too long to store and send with every round. */
function withoutResults({ results: _, onBase, ...check }: CheckResult): CheckResult {
  return { ...check, onBase: onBase && { ...onBase, results: undefined } };
}

function changedPaths({ changes }: StaticEvidence): string[] {
  return changes.flatMap(({ path, oldPath }) => (oldPath ? [oldPath, path] : [path]));
}

function claimsPass({ report }: StaticEvidence): boolean {
  return report.checks?.some(({ passed }) => passed) || (!report.files && CLAIMS_A_PASS.test(report.summary));
}

/** The evidence for the hook's tree. Files that only the hook changed are not held against the report. */
async function afterReformat(request: VerifyRequest, before: StaticEvidence, tree: string): Promise<StaticEvidence> {
  const { history } = request;
  const git = repositoryGit(request.repo);
  const byHook = (await diffTrees(git, request.tree, tree)).map(({ path }) => path);
  const bySeat = new Set(changedPaths(before));
  const personEdits = [...history.personEdits, ...byHook.filter((path) => !bySeat.has(path))];
  return gatherEvidence({ ...request, git, tree, history: { ...history, personEdits } });
}
