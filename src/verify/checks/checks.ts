import { join } from 'node:path';
import type { Check } from '../../core/contract';
import { scopeMatcher } from '../../core/scope';
import type { CheckResult } from '../../core/verification';
import type { CheckoutRunner } from '../checkout/checkout-runner';
import type { CommandRun } from '../command';
import { showsRefusal } from '../denial';
import { repositoryGit } from '../private-index';
import { type Job, noteWhetherItWorks, recall, remember } from './cache';
import { attempt, otherRun, runOnBase, titleOf } from './job';
import { failsAsBefore, isAcceptable, logOf } from './old-failures';
import { planOf } from './plan';

export interface ChecksRequest {
  tree: string;
  stage: 'round' | 'land';
  outputDir: string;
  checks: Check[];
  changedPaths: string[];
  /** Called with the checks that apply. */
  onStart?(due: Check[]): void;
  /** Called as each check is settled. */
  onResult?(result: CheckResult): void;
  /** Called when a check has not passed, and more is run to find out why. */
  onDoubt(first: CommandRun): void;
  /** A run of one of these checks on this tree that has failed already. It counts as the first. */
  failure?: CommandRun;
}

export interface CheckRun {
  job: Job;
  result: CheckResult;
}

/** Runs the checks in order, as one would in a fresh clone. */
export async function runChecks(checkouts: CheckoutRunner, request: ChecksRequest): Promise<CheckRun[]> {
  const runs: CheckRun[] = [];
  const builders = new Set<Check>();
  const skipped = new Set<Check>();
  const isInStage = ({ when }: Check): boolean => when !== 'land' || request.stage === 'land';
  const isTouched = ({ paths }: Check): boolean => !paths?.length || request.changedPaths.some(scopeMatcher(paths));
  request.onStart?.(request.checks.filter((check) => isInStage(check) && isTouched(check)));
  const inOrder = (...sets: Set<Check>[]): Check[] => request.checks.filter((one) => sets.some((set) => set.has(one)));
  for (const [index, check] of request.checks.entries()) {
    const { command, name } = check;
    let job = { check, builders: inOrder(builders) };
    let result: CheckResult = { command, name, outcome: 'not-applicable', durationMs: 0, outputTail: '' };
    if (isInStage(check) && !isTouched(check)) skipped.add(check);
    else if (isInStage(check)) {
      const log = join(request.outputDir, `check-${index + 1}`);
      const settled = await settle(checkouts, request, job, log, { check, builders: inOrder(builders, skipped) });
      const { builds, ...run } = settled.result;
      [job, result] = [settled.job, { ...run, name }];
      for (const builder of job.builders) builders.add(builder);
      if (builds && (run.outcome === 'pass' || run.tests)) builders.add(check);
    }
    runs.push({ job, result });
    request.onResult?.(result);
  }
  return runs;
}

/** `fuller` has the checks that `paths` left out among its builders, in case the job needs what one of them builds. */
async function settle(
  checkouts: CheckoutRunner,
  request: ChecksRequest,
  job: Job,
  log: string,
  fuller = job,
): Promise<{ job: Job; result: CommandRun }> {
  const { tree } = request;
  const { repo, run } = checkouts.options;
  const earlier = await recall(checkouts, tree, job, `${log}.log`);
  if (earlier?.outcome === 'pass') return { job, result: earlier };
  const failure = request.failure?.command === job.check.command ? request.failure : undefined;
  const first = failure ?? (await attempt(checkouts, tree, job, `${log}.log`, `Running ${titleOf(job)}`));
  if (first.outcome === 'pass') {
    await remember(checkouts, tree, job, first);
    return { job, result: first };
  }

  request.onDoubt(first);
  const failing = first.tests?.failing ?? [];
  const isAccepted = failing.length > 0 && failing.every((name) => run.knownFailures.includes(name));
  const isFuller = fuller.builders.length > job.builders.length;
  if (isAccepted) {
    const result = await againstBase(checkouts, tree, job, first, log);
    if (result.asOnBase?.acceptable) return { job, result: await excuse(checkouts, request, job, result, log) };
  }
  let result = first;
  if (first.outcome === 'fail' || (isFuller && first.obstacle?.kind === 'command-missing')) {
    // Exactly as written, so that asking for each test's result can never be what fails a check.
    const step = `Running ${titleOf(job)} once more`;
    const second = await attempt(checkouts, tree, fuller, `${log}-retry.log`, step, { plain: !isFuller });
    if (second.outcome === 'pass') return { job: fuller, result: isFuller ? second : { ...second, flaky: true } };
    if (second.outcome === 'fail') result = isFuller ? second : { ...first, outputTail: second.outputTail };
  }
  if (result.outcome === 'fail' || result.exitCode !== undefined)
    result = await againstBase(checkouts, tree, fuller, result, log);
  if (result.outcome === 'did-not-run' || result.asOnBase) await noteWhetherItWorks(repo, job.check.command, false);
  return { job: fuller, result };
}

/** The accepted failures kept the rest of the chain from running, so it runs now, and it decides. */
async function excuse(
  checkouts: CheckoutRunner,
  request: ChecksRequest,
  job: Job,
  failed: CommandRun,
  log: string,
): Promise<CommandRun> {
  const { check, builders } = job;
  const plan = await planOf(repositoryGit(checkouts.options.repo), request.tree, check.command);
  if (plan?.rest) {
    const rest = { check: { ...check, command: plan.rest }, builders: failed.builds ? [...builders, check] : builders };
    const { result } = await settle(checkouts, request, rest, `${log}-rest`);
    if (result.outcome !== 'pass') return { ...result, command: check.command };
  }
  await noteWhetherItWorks(checkouts.options.repo, check.command, true);
  return { ...failed, outcome: 'pass', asOnBase: undefined, knownFailures: failed.tests?.failing };
}

async function againstBase(
  checkouts: CheckoutRunner,
  tree: string,
  job: Job,
  result: CommandRun,
  log: string,
): Promise<CommandRun> {
  const before = await runOnBase(checkouts, job, `${log}-base.log`);
  const { obstacle } = result;
  if (obstacle && before.outcome !== 'pass') return result;
  // The base passes with the same programs, and despite the same refusal, so it is the change that broke the check.
  if (obstacle?.kind === 'denied' && !showsRefusal(await logOf(before), obstacle.grant)) return result;
  const failed = {
    ...result,
    outcome: 'fail' as const,
    obstacle: undefined,
    onBase: otherRun(before),
  };
  if (!(await failsAsBefore(result, before))) return failed;
  const plan = await planOf(repositoryGit(checkouts.options.repo), tree, job.check.command);
  return { ...failed, asOnBase: { acceptable: await isAcceptable(result, plan) } };
}
