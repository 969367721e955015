import { join } from 'node:path';
import type { TestProbe, TestProbeResult } from '../../core/verification';
import { git } from '../../system/git';
import type { Bench } from '../checkout/bench';
import { privateGit, withScratchIndex } from '../private-index';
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
    const changes = await git(context, ['diff-tree', '-r', '-z', '--no-renames', under, over]);
    const entries = [...changes.matchAll(/:\d+ (\d+) \w+ (\w+) \w\0([^\0]+)\0/g)]
      .filter(([, , , path = '']) => wanted.has(path))
      .map(([, mode, id, path]) => `${mode} ${id}\t${path}\0`);
    await git(context, ['read-tree', under]);
    await git(context, ['update-index', '-z', '--index-info'], { input: entries.join('') });
    return git(context, ['write-tree']);
  });
}
