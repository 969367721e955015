import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { audit } from '../../src/audit';
import type { Audit } from '../../src/core/audit';
import { contractFor } from '../../src/core/contract';
import { PairWatchError } from '../../src/core/errors';
import type { TranscriptFacts } from '../../src/core/transcript';
import { withoutMarkers } from '../../src/system/environment';
import { type GitContext, tryGit } from '../../src/system/git';
import { gatherEvidence } from '../../src/verify/evidence';
import { isBlocked, isWarned, printFindings, printShare } from './figures';

/** Audits each listed commit with its message as the report. The list's columns are repo, sha, and any others. */
export async function runCommits(clones: string, list: string, verbose: boolean): Promise<void> {
  const rows = readFileSync(list, 'utf8').trim().split(/\r?\n/).slice(1);
  const audits: Audit[] = [];
  for (const [repo = '', sha = ''] of rows.map((row) => row.split('\t'))) {
    const folder = join(clones, repo.replace('/', '+'));
    const git = gitIn(existsSync(join(folder, 'repo')) ? join(folder, 'repo') : folder);
    const { exitCode, stdout } = await tryGit(git, ['log', '-1', '--format=%B', sha]);
    const result = exitCode === 0 ? await auditRange(git, `${sha}^`, sha, stdout.toString()) : undefined;
    if (result) audits.push(result);
    if (result && (isBlocked(result) || (verbose && isWarned(result))))
      printFindings(`${repo} ${sha.slice(0, 10)}`, result);
  }
  console.log(`Left out: ${rows.length - audits.length} commits that the clones do not hold in full.`);
  printShare('Blocked', audits, isBlocked);
  printShare('Warned', audits, isWarned);
}

export function gitIn(folder: string): GitContext {
  return { cwd: resolve(folder), env: withoutMarkers(process.env) };
}

/** With no check run. Undefined if the clone lacks one of the files. */
export async function auditRange(
  git: GitContext,
  base: string,
  tree: string,
  summary: string,
  transcript?: TranscriptFacts,
): Promise<Audit | undefined> {
  const history = { transcript, worktree: transcript?.cwd, answers: [], personWords: [], personEdits: [] };
  const request = { git, base, tree, contract: contractFor(''), report: { summary }, history };
  const evidence = await gatherEvidence(request).catch((error) => {
    if (!(error instanceof PairWatchError)) throw error;
    console.error(`Left out ${tree}: ${error.message.split('\n')[0]}`);
  });
  return evidence ? audit({ ...evidence, checks: [], probes: [] }) : undefined;
}
