import { join } from 'node:path';
import type { OtherRun } from '../../core/verification';
import { git } from '../../system/git';
import type { Bench } from '../checkout/bench';
import type { CommandRun } from '../command';
import { repositoryGit } from '../private-index';
import type { Job } from './cache';
import { noteWhetherItWorks, recall, remember } from './cache';
import { planOf } from './plan';

/** Runs a job, whatever is remembered of it. A `plain` run does not ask the runner for each test's result. */
export async function attempt(
  bench: Bench,
  tree: string,
  job: Job,
  logFile: string,
  step: string,
  { plain = false } = {},
): Promise<CommandRun> {
  const { site } = bench.options;
  const plan = await planOf(repositoryGit(site), tree, job.check.command);
  const resultsFolder = plain ? undefined : join((await bench.checkout()).slot.tempDir, 'test-results');
  const result = await bench.execute(tree, { ...job.check, plan, resultsFolder, logFile }, step, job.builders);
  if (result.outcome === 'pass') await noteWhetherItWorks(site, job.check.command, true);
  return result;
}

/** The job on some other tree than the work. Here a failure is worth remembering too. */
export async function runJob(bench: Bench, tree: string, job: Job, logFile: string, step: string): Promise<CommandRun> {
  const earlier = await recall(bench, tree, job, logFile);
  if (earlier) return earlier;
  const result = await attempt(bench, tree, job, logFile, step);
  await remember(bench, tree, job, result);
  return result;
}

export function baseTree({ options: { site, base } }: Bench): Promise<string> {
  return git(repositoryGit(site), ['rev-parse', `${base}^{tree}`]);
}

export async function runOnBase(bench: Bench, job: Job, logFile: string): Promise<CommandRun> {
  return runJob(bench, await baseTree(bench), job, logFile, `Running ${titleOf(job)} on the base`);
}

export function titleOf({ check }: Job): string {
  return check.name ?? check.command;
}

export function otherRun({ outcome, tests, results, logFile }: OtherRun): OtherRun {
  return { outcome, tests, results, logFile };
}
