import { join } from 'node:path';
import type { TestProbe, TestProbeResult } from '../../core/verification';
import { git } from '../../system/git';
import { diffTrees } from '../../system/git-diff';
import type { Bench } from '../checkout/bench';
import { privateGit, updateIndex, withScratchIndex } from '../private-index';
import type { Site, VerifyRequest } from '../request';
import { type Job, runJob } from './job';

/** Runs the checks that run tests on a mix of base and candidate. A probe fails as soon as one of them does. */
export async function runProbes(
  bench: Bench,
  { tree, outputDir }: Pick<VerifyRequest, 'tree' | 'outputDir'>,
  probes: TestProbe[],
  jobs: Job[],
): Promise<TestProbeResult[]> {
  const { site, base } = bench.options;
  const results: TestProbeResult[] = [];
  for (const [index, probe] of jobs.length > 0 ? probes.entries() : []) {
    const onBase = probe.kind === 'new-tests-on-base';
    const mixed = await (onBase ? overlay(site, base, tree, probe.paths) : overlay(site, tree, base, probe.paths));
    const step = onBase ? 'Running the new tests on the base' : "Running the base's tests on the new code";
    for (const [number, job] of jobs.entries()) {
      const log = join(outputDir, `probe-${index + 1}-${number + 1}.log`);
      const { outcome, tests, logFile } = await runJob(bench, mixed, job, log, step);
      results[index] = { ...probe, outcome, tests, logFile };
      if (outcome !== 'pass') break;
    }
  }
  return results;
}

/** The tree `under`, with these paths as `over` has them. */
function overlay(site: Site, under: string, over: string, paths: string[]): Promise<string> {
  return withScratchIndex(site, async (index) => {
    const context = privateGit(site, site.repository.root, index);
    const wanted = new Set(paths);
    const entries = (await diffTrees(context, under, over))
      .filter(({ path }) => wanted.has(path))
      .map(({ mode, id, rawPath }) => `${mode} ${id}\t${rawPath}`);
    await git(context, ['read-tree', under]);
    await updateIndex(context, ['--index-info'], entries);
    return git(context, ['write-tree']);
  });
}
