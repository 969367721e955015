import { audit, probesWanted, type StaticEvidence } from '../audit';
import type { CheckResult, TestProbeResult, Verification } from '../core/verification';
import { diffTrees } from '../system/git-diff';
import { Bench } from './checkout/bench';
import { isKnownToWork } from './checks/cache';
import { runChecks } from './checks/checks';
import { runProbes } from './checks/probes';
import { gatherEvidence } from './evidence';
import { askCommitMessageHook } from './hooks/commit-message';
import { runPreCommitHook } from './hooks/pre-commit';
import { PendingReview } from './pending-review';
import { repositoryGit } from './private-index';
import type { VerifyRequest } from './request';

export { prepareCheckout, pruneCheckouts } from './checkout/upkeep';
export { runCommitMessageHook } from './hooks/commit-message';

/** A review starts beside checks that take longer than this, if they are known to work. The others cost no review. */
const SLOW_CHECKS_MS = 5000;
/** Running new tests on the base can only bring a warning, which is not worth waiting out a longer suite again. */
const LONG_SUITE_MS = 60_000;
const CLAIMS_A_PASS = /\b(pass(es|ed|ing)?|green|succeed(s|ed)?)\b/i;

/** Holds a report against a tree: static audit, pre-commit hook, checks, test probes, final audit, review. */
export async function verify(original: VerifyRequest): Promise<Verification> {
  const { site, run, base, signal, outputDir, onProgress } = original;
  let request = original;
  let evidence = await gatherEvidence({ ...request, git: repositoryGit(site) });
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

  const bench = new Bench({ site, run, base, signal, onStep });
  const review = new PendingReview(() => ({ request, soFar }));
  try {
    const { commitMessage: message } = request;
    const refusal =
      message && evidence.changes.length > 0 && (await askCommitMessageHook(bench, { ...request, message })).refusal;
    if (refusal) {
      checks = [refusal];
      return judge();
    }
    if (request.preCommit && evidence.changes.length > 0) {
      const { tree, rejection } = await runPreCommitHook(bench, request.tree, outputDir);
      if (rejection) checks = [rejection];
      if (tree !== request.tree) {
        evidence = await afterReformat(request, evidence, tree);
        request = { ...request, tree };
      }
      soFar = judge();
    }

    const hookResults = checks;
    const runs = await runChecks(bench, {
      ...request,
      checks: request.contract.checks,
      changedPaths: changedPaths(evidence),
      onStart: (due) => {
        if (due.every(({ command }) => isKnownToWork(site, command))) review.startAfter(SLOW_CHECKS_MS);
      },
      onDoubt: () => review.postpone(),
      onResult: (result) => {
        checks = [...checks, result];
        soFar = judge();
        if (result.outcome === 'fail' || result.outcome === 'did-not-run') review.abort();
      },
    });
    checks = [...hookResults, ...runs.map(({ result }) => result)];
    if (checks.every(({ outcome }) => outcome !== 'fail')) {
      const tests = runs.filter(
        ({ result }) => result.outcome === 'pass' && !result.knownFailures && runsTests(result),
      );
      const jobs = tests.map(({ job }) => job);
      const isLong = tests.reduce((sum, { result }) => sum + result.durationMs, 0) > LONG_SUITE_MS;
      const wanted = probesWanted(evidence).filter(({ kind }) => !isLong || kind !== 'new-tests-on-base');
      probes = await runProbes(bench, request, wanted, jobs);
    }
    await bench.release();
    signal?.throwIfAborted();
    soFar = judge();
    return { ...soFar, ...(await review.finish()) };
  } finally {
    review.abort();
    await Promise.all([bench.release(), review.ended()]);
  }
}

function changedPaths({ changes }: StaticEvidence): string[] {
  return changes.flatMap(({ path, oldPath }) => (oldPath ? [oldPath, path] : [path]));
}

function claimsPass({ report }: StaticEvidence): boolean {
  return report.checks?.some(({ passed }) => passed) || (!report.files && CLAIMS_A_PASS.test(report.summary));
}

function runsTests({ tests, command }: CheckResult): boolean {
  return tests !== undefined || /test|spec/i.test(command);
}

/** The evidence for the hook's tree. Files that only the hook changed are not held against the report. */
async function afterReformat(request: VerifyRequest, before: StaticEvidence, tree: string): Promise<StaticEvidence> {
  const { history } = request;
  const git = repositoryGit(request.site);
  const byHook = (await diffTrees(git, request.tree, tree)).map(({ path }) => path);
  const bySeat = new Set(changedPaths(before));
  const personEdits = [...history.personEdits, ...byHook.filter((path) => !bySeat.has(path))];
  return gatherEvidence({ ...request, git, tree, history: { ...history, personEdits } });
}
