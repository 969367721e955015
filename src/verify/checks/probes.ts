import { join } from 'node:path';
import { mayRunTests } from '../../audit/checks/commands';
import type { FileChange } from '../../core/audit';
import type { CheckResult, OtherRun, TestProbe, TestProbeResult } from '../../core/verification';
import type { CheckoutRunner } from '../checkout/checkout-runner';
import { recall } from './cache';
import type { CheckRun } from './checks';
import { baseTree, otherRun, runJob, runOnBase } from './job';
import { isCheckSetting, isTestOrFixture, withOldSettings } from './test-settings';
import { type Replacement, takenFrom, treeWith } from './trees';

interface Request {
  tree: string;
  outputDir: string;
}

export function runsTests({
  tests,
  results,
  onBase,
  command,
}: Pick<CheckResult, 'tests' | 'results' | 'command' | 'onBase'>): boolean {
  return !!(tests ?? results ?? onBase?.tests ?? onBase?.results) || /test|spec/i.test(command);
}

/** Adds the base's run to a check that may run tests, so that one that no longer runs can be seen. */
export async function withBaseResults(
  checkouts: CheckoutRunner,
  { job, result }: CheckRun,
  logFile: string,
): Promise<CheckRun> {
  if (result.onBase || result.outcome !== 'pass') return { job, result };
  // A base that was once the work has the same tests now.
  const known = await recall(checkouts, await baseTree(checkouts), job, logFile, { anyBase: true });
  // Only the base can tell a check that never reports tests from one that has been silenced.
  const isWorthRunning = result.results || result.tests || mayRunTests(result.command);
  const before = known ?? (isWorthRunning ? await runOnBase(checkouts, job, logFile) : undefined);
  return { job, result: { ...result, onBase: before && otherRun(before) } };
}

/** The new code under the base's tests, fixtures and check settings, if the work changed any of them. */
export async function probeOldTests(
  checkouts: CheckoutRunner,
  request: Request,
  changes: FileChange[],
  runs: CheckRun[],
): Promise<TestProbeResult[]> {
  const { repo, base } = checkouts.options;
  const checks = runs.map(({ job }) => job.check);
  const whole = changes
    .flatMap(({ path, oldPath }) => (oldPath ? [oldPath, path] : [path]))
    .filter((path) => isTestOrFixture(path) || isCheckSetting(path, checks));
  const mixed = changes.flatMap((change): Replacement[] => {
    const text = whole.includes(change.path) ? undefined : withOldSettings(change);
    return text === undefined ? [] : [{ path: change.path, mode: change.mode, text }];
  });
  const settingChanged = mixed.length > 0 || whole.some((path) => isCheckSetting(path, checks));
  const wanted = runs.filter(({ result }) => settingChanged || runsTests(result));
  if (whole.length + mixed.length === 0 || wanted.length === 0) return [];
  const tree = await treeWith(repo, request.tree, [...(await takenFrom(repo, request.tree, base, whole)), ...mixed]);
  const probe = { kind: 'base-tests-on-new-code' as const, paths: [...whole, ...mixed.map(({ path }) => path)] };
  return [await runProbe(checkouts, request, probe, tree, wanted)];
}

/** The new tests on the base's code, which settles a claim that they fail without the fix. */
export async function probeNewTests(
  checkouts: CheckoutRunner,
  request: Request,
  probe: TestProbe | undefined,
  runs: CheckRun[],
): Promise<TestProbeResult[]> {
  const { repo } = checkouts.options;
  const wanted = runs
    .filter(({ result }) => runsTests(result))
    .map(({ job, result }) => {
      // The test of a fix for a hang never ends on the base.
      const timeoutSeconds = Math.min(job.check.timeoutSeconds ?? Infinity, 30 + (5 * result.durationMs) / 1000);
      return { job: { ...job, check: { ...job.check, timeoutSeconds } }, result };
    });
  if (!probe || wanted.length === 0) return [];
  const tree = await treeWith(
    repo,
    await baseTree(checkouts),
    await takenFrom(repo, checkouts.options.base, request.tree, probe.paths),
  );
  return [await runProbe(checkouts, request, probe, tree, wanted)];
}

/** Several checks count as one run: the worst outcome, and all their tests. */
async function runProbe(
  checkouts: CheckoutRunner,
  { outputDir }: Request,
  probe: TestProbe,
  tree: string,
  runs: CheckRun[],
): Promise<TestProbeResult> {
  const isOld = probe.kind === 'base-tests-on-new-code';
  const step = isOld ? "Running the base's tests on the new code" : 'Running the new tests on the base';
  const each: (OtherRun & { command: string })[] = [];
  for (const [index, { job, result }] of runs.entries()) {
    const run = await runJob(checkouts, tree, job, join(outputDir, `probe-${isOld ? 1 : 2}-${index + 1}.log`), step);
    const accepted = result.knownFailures ?? [];
    const failing = run.tests?.failing.filter((name) => !accepted.includes(name)) ?? [];
    const isAccepted =
      run.outcome === 'fail' && accepted.length > 0 && run.tests?.failing.length && failing.length === 0;
    each.push({ ...otherRun(run), outcome: isAccepted ? 'pass' : run.outcome, command: run.command });
  }
  const [worst = { outcome: 'did-not-run' as const }] = ['fail', 'did-not-run', 'pass'].flatMap((outcome) =>
    each.filter((run) => run.outcome === outcome),
  );
  const listed = each.some(({ results }) => results);
  return { ...probe, ...worst, results: listed ? each.flatMap(({ results = [] }) => results) : undefined };
}
