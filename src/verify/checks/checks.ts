import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Check } from '../../core/contract';
import { scopeMatcher } from '../../core/scope';
import type { CheckResult } from '../../core/verification';
import { git } from '../../system/git';
import type { Bench } from '../checkout/bench';
import type { CommandRun } from '../command';
import { showsRefusal } from '../denial';
import { repositoryGit } from '../private-index';
import type { VerifyRequest } from '../request';
import { recall, remember } from './cache';

export interface ChecksRequest extends Pick<VerifyRequest, 'tree' | 'stage' | 'outputDir'> {
  checks: Check[];
  changedPaths: string[];
  /** Called as each check is settled. */
  onResult(result: CheckResult): void;
  /** Called when a check has failed once and is about to run again. */
  onRetry(): void;
}

/** A check, and the earlier ones that may have built something that it needs. */
export interface Job {
  check: Check;
  builders: Check[];
}

/** Runs the checks in order, and then those that failed on the base, to tell new failures from old. */
export async function runChecks(bench: Bench, request: ChecksRequest): Promise<{ job: Job; result: CheckResult }[]> {
  const { tree, checks, outputDir } = request;
  const logFile = (index: number, suffix = ''): string => join(outputDir, `check-${index + 1}${suffix}.log`);
  const known = await Promise.all(
    checks.map(async (check, index) => {
      if (!applies(check, request)) return notApplicable(check);
      const earlier = await recall(bench, tree, check.command, logFile(index));
      const result = earlier && excuseKnownFailures(earlier, bench.options.run.knownFailures);
      return result?.outcome === 'pass' ? result : undefined;
    }),
  );
  const runs: { job: Job; result: CheckResult }[] = [];
  for (const [index, check] of checks.entries()) {
    const earlier = known[index];
    const isNeeded = earlier !== undefined && mayBuild(earlier) && known.includes(undefined, index);
    // After a build that did not pass, a check may pass on some other tree's output.
    const isSound = runs.every(({ result }) => ['pass', 'not-applicable'].includes(result.outcome) || result.tests);
    const result =
      earlier && !isNeeded ? earlier : await runCheck(bench, request, check, logFile.bind(null, index), isSound);
    const builders = runs.filter((run) => mayBuild(run.result)).map(({ job }) => job.check);
    runs.push({ job: { check, builders }, result: { ...result, name: check.name } });
    request.onResult({ ...result, name: check.name });
  }
  for (const [index, run] of runs.entries()) {
    const { outcome, obstacle } = run.result;
    if (outcome === 'fail' || (run.result.exitCode !== undefined && obstacle))
      run.result = await againstBase(bench, run.job, run.result, logFile(index, '-base'));
  }
  return runs;
}

/** The check on some other tree than the candidate. Here a failure is worth remembering too. */
export async function runJob(bench: Bench, tree: string, job: Job, logFile: string, step: string): Promise<CommandRun> {
  const earlier = await recall(bench, tree, job.check.command, logFile);
  if (earlier) return earlier;
  const builds: CommandRun[] = [];
  for (const builder of job.builders) builds.push(await bench.execute(tree, { ...builder, logFile }, step));
  const result = await bench.execute(tree, { ...job.check, logFile }, step);
  if (builds.every(({ outcome }) => outcome === 'pass')) await remember(bench, tree, result);
  return result;
}

function notApplicable({ command, name }: Check): CheckResult {
  return { command, name, outcome: 'not-applicable', durationMs: 0, outputTail: '' };
}

function applies({ when, paths }: Check, { stage, changedPaths }: ChecksRequest): boolean {
  if (when === 'land' && stage !== 'land') return false;
  return !paths?.length || changedPaths.some(scopeMatcher(paths));
}

/** The checkout may hold the build output of some other tree, so such a check is never left out before another. */
function mayBuild({ outcome, tests }: CheckResult): boolean {
  return outcome === 'pass' && !tests;
}

async function runCheck(
  bench: Bench,
  { tree, onRetry }: ChecksRequest,
  check: Check,
  logFile: (suffix?: string) => string,
  mayRemember: boolean,
): Promise<CheckResult> {
  const attempt = async (suffix: string, step: string): Promise<CheckResult> => {
    const result = await bench.execute(tree, { ...check, logFile: logFile(suffix) }, step);
    const judged = excuseKnownFailures(result, bench.options.run.knownFailures);
    if (judged.outcome === 'pass' && !suffix && mayRemember) await remember(bench, tree, result);
    return judged;
  };
  const first = await attempt('', `Running ${check.name ?? check.command}`);
  if (first.outcome !== 'fail') return first;
  onRetry();
  const second = await attempt('-retry', `Running ${check.name ?? check.command} once more`);
  return second.outcome === 'pass' ? { ...second, flaky: true } : first;
}

function excuseKnownFailures(result: CheckResult, accepted: string[]): CheckResult {
  const { failed = 0, failing = [] } = result.tests ?? {};
  const isExcused = failed > 0 && failing.length >= failed && failing.every((name) => accepted.includes(name));
  return result.outcome === 'fail' && isExcused ? { ...result, outcome: 'pass', knownFailures: failing } : result;
}

async function againstBase(bench: Bench, job: Job, result: CheckResult, logFile: string): Promise<CheckResult> {
  const { site, base } = bench.options;
  const tree = await git(repositoryGit(site), ['rev-parse', `${base}^{tree}`]);
  const step = `Running ${job.check.name ?? job.check.command} on the base`;
  const before = await runJob(bench, tree, job, logFile, step);
  const onBase = { outcome: before.outcome, tests: before.tests, logFile: before.logFile };
  const { obstacle } = result;
  if (obstacle && before.outcome !== 'pass') return result;
  // The base passes with the same programs, and despite the same refusal, so it is the change that broke the check.
  if (obstacle?.kind === 'denied' && !showsRefusal(await readFile(logFile, 'utf8'), obstacle.grant)) return result;
  return { ...result, outcome: 'fail', obstacle: undefined, onBase };
}
