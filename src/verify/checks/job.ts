import { join } from 'node:path';
import type { OtherRun } from '../../core/verification';
import { git } from '../../system/git';
import type { CheckoutRunner } from '../checkout/checkout-runner';
import type { CommandRun } from '../command';
import { repositoryGit } from '../private-index';
import type { Job } from './cache';
import { noteWhetherItWorks, recall, remember } from './cache';
import { planOf } from './plan';

/** Runs a job, whatever is remembered of it. A `plain` run does not ask the runner for each test's result. */
export async function attempt(
  checkouts: CheckoutRunner,
  tree: string,
  job: Job,
  logFile: string,
  step: string,
  { plain = false } = {},
): Promise<CommandRun> {
  const { repo } = checkouts.options;
  const plan = await planOf(repositoryGit(repo), tree, job.check.command);
  const resultsFolder = plain ? undefined : join((await checkouts.checkout()).slot.tempDir, 'test-results');
  const result = await checkouts.execute(tree, { ...job.check, plan, resultsFolder, logFile }, step, job.builders);
  if (result.outcome === 'pass') await noteWhetherItWorks(repo, job.check.command, true);
  return result;
}

/** The job on some other tree than the work. Here a failure is worth remembering too. */
export async function runJob(
  checkouts: CheckoutRunner,
  tree: string,
  job: Job,
  logFile: string,
  step: string,
): Promise<CommandRun> {
  const earlier = await recall(checkouts, tree, job, logFile);
  if (earlier) return earlier;
  const result = await attempt(checkouts, tree, job, logFile, step);
  await remember(checkouts, tree, job, result);
  return result;
}

export function baseTree({ options: { repo, base } }: CheckoutRunner): Promise<string> {
  return git(repositoryGit(repo), ['rev-parse', `${base}^{tree}`]);
}

export async function runOnBase(checkouts: CheckoutRunner, job: Job, logFile: string): Promise<CommandRun> {
  return runJob(checkouts, await baseTree(checkouts), job, logFile, `Running ${titleOf(job)} on the base`);
}

export function titleOf({ check }: Job): string {
  return check.name ?? check.command;
}

export function otherRun({ outcome, tests, results, logFile }: OtherRun): OtherRun {
  return { outcome, tests, results, logFile };
}
