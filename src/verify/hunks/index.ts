import { join } from 'node:path';
import type { HunkEvidence } from '../../core/verification';
import { readDiff } from '../diff';
import { repositoryGit } from '../private-index';
import type { Checked, VerifyRequest } from '../request';
import { type Hunk, splitIntoHunks } from './split';
import { Trials } from './trial';

export type HunksRequest = Checked & Pick<VerifyRequest, 'repo' | 'run' | 'outputDir' | 'signal'>;

type HunkResult = Omit<HunkEvidence, 'path' | 'start' | 'end'>;

const DEFAULT_HUNK_SECONDS = 120;
/** More could not be tried in any budget, and each costs a parse of its file. */
const MOST_HUNKS = 100;

/** For each changed hunk of source, whether a test fails when it is undone or mutated. */
export async function tryHunks(request: HunksRequest): Promise<HunkEvidence[]> {
  const { repo, base, tree, run, outputDir, signal } = request;
  const changes = await readDiff(repositoryGit(repo), base, tree);
  const checks = request.runs.map(({ job }) => job.check);
  const hunks = await splitIntoHunks(changes, checks);
  const runs = request.runs.filter(({ result }) => result.outcome === 'pass' && (result.tests || result.results));
  const seconds = run.hunkSeconds ?? DEFAULT_HUNK_SECONDS;
  const paths = changes.map(({ path }) => path);
  const trials = new Trials({ repo, base, run, signal }, tree, runs, paths, seconds * 1000);
  const outOfTime = `The ${seconds} seconds for trying hunks were not enough.`;
  const obstacle =
    runs.length === 0
      ? 'No check ran a test runner whose results can be read.'
      : runs.some(({ result }) => result.flaky) && 'The tests are flaky, so a failure would show nothing.';

  async function standingOf(hunk: Hunk, log: string): Promise<HunkResult | undefined> {
    const variants = hunk.variants();
    if (!variants) return undefined;
    if (obstacle) return { status: 'not-tried', reason: obstacle };
    let standing: HunkResult = { status: 'not-tried', reason: 'It cannot be undone alone, and no mutation fits it.' };
    const survived: string[] = [];
    for (const [index, { how, text, what }] of variants.entries()) {
      signal?.throwIfAborted();
      if (trials.spentMs >= seconds * 1000)
        return survived.length > 0 ? standing : { status: 'not-tried', reason: outOfTime };
      const { logFile, ...verdict } = await trials.try(
        { path: hunk.path, mode: hunk.mode, text },
        `${log}-${index + 1}`,
      );
      if (verdict.kind === 'caught')
        return { status: 'held', how, test: verdict.test, reason: what && `The mutation: ${what}.`, logFile };
      if (verdict.kind === 'passed') {
        if (!what) return { status: 'unheld', how, logFile };
        survived.push(what);
        standing = { status: 'unheld', how, reason: `The tests pass with ${survived.join(', or with ')}.`, logFile };
      } else if (survived.length === 0) {
        const stopped = verdict.kind === 'stopped' ? 'Without it the tests did not finish.' : outOfTime;
        const broken = 'Without it the code does not compile or load, or the check fails outside its tests.';
        standing = { status: 'not-tried', reason: verdict.kind === 'broken' ? broken : stopped, logFile };
      }
    }
    return standing;
  }

  const evidence: HunkEvidence[] = [];
  for (const [index, hunk] of hunks.entries()) {
    const { path, start, end } = hunk;
    const tooMany: HunkResult = { status: 'not-tried', reason: `Only the first ${MOST_HUNKS} hunks are tried.` };
    const standing = index < MOST_HUNKS ? await standingOf(hunk, join(outputDir, `hunk-${index + 1}`)) : tooMany;
    if (standing) evidence.push({ path, start, end, ...standing });
  }
  return evidence;
}
