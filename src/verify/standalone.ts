import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { checkSchema, contractFor } from '../core/contract';
import { PairWatchError } from '../core/errors';
import type { WorkHistory } from '../core/history';
import { chooseReviewers } from '../core/models';
import type { Report } from '../core/report';
import { normalizeText } from '../core/text';
import type { HunkEvidence, Verification } from '../core/verification';
import { readUserConfig } from '../system/configuration';
import type { Environment } from '../system/environment';
import { findRepository, type GitContext, git, gitList, resolveRevision, tryGit } from '../system/git';
import { placesFor } from '../system/places';
import { probeSandbox } from '../system/sandbox';
import { isWithin } from '../system/sandbox/mounts';
import { auditLogsFolder, pruneCheckouts } from './checkout/upkeep';
import type { RunSettings } from './repo-context';
import type { VerifyRequest } from './request';
import { snapshot } from './snapshot';
import { verify } from './verify';

export interface BranchAudit extends Pick<VerifyRequest, 'signal' | 'onProgress'>, Pick<RunSettings, 'hunkSeconds'> {
  cwd: string;
  env: Environment;
  /** A revision. If it has moved on, its merge base with the work is used. */
  base: string;
  /** A revision. Absent: the working state. */
  head?: string;
  report: Report;
  transcriptFile?: string;
  /** Commands. With none, nothing is run. */
  checks: string[];
  scope: string[];
  /** Run the checks without a sandbox. */
  unconfined?: boolean;
  /** Ask for the independent review: by these candidates, or if there are none, by the person's usual ones. */
  reviewers?: string[];
}

/** Audits work that no seat made. It takes no settings from the repository, which may be a stranger's. */
export async function auditBranch(request: BranchAudit): Promise<Verification> {
  const { cwd, env, report, scope, unconfined, reviewers, signal, onProgress } = request;
  const checks = request.checks.map((command) => checkSchema.safeParse({ command }).data ?? refuseEmptyCheck());
  const { repository, checkout } = await findRepository({ cwd, env });
  const repo = { repository, places: placesFor(repository, env), env };
  const context = { cwd: checkout, env };
  const head = await commitOf(context, request.head ?? 'HEAD');
  const base = await mergeBase(context, request.base, head);
  const history = {
    ...(await historyFrom(request.transcriptFile, checkout)),
    commits: await commitsIn(context, base, head),
  };
  const candidates =
    reviewers &&
    chooseReviewers(
      { settings: {}, user: readUserConfig(repo.places), own: {} },
      undefined,
      reviewers.length > 0 ? reviewers : undefined,
    );
  if (checks.length > 0 && !unconfined) await requireSandbox(env);

  const tree = await (request.head
    ? git(context, ['rev-parse', `${head}^{tree}`])
    : snapshot(repo, checkout, { head }));
  const confinement = unconfined ? 'off' : 'sandbox';
  const run: RunSettings = { confinement, grants: [], copy: [], env: {}, knownFailures: [], concurrency: 2 };
  const contract = contractFor('', { checks, scope });
  const outputDir = join(auditLogsFolder(repo), randomUUID().slice(0, 8));
  if (checks.length > 0 || candidates) await pruneCheckouts(repo, run);
  const stage = 'round';
  let hunks: HunkEvidence[] | undefined;
  const verification = await verify({
    repo,
    base,
    tree,
    contract,
    report,
    history,
    run,
    stage,
    preCommit: false,
    outputDir,
    signal,
    onProgress,
    review: candidates && { candidates, startsLast: true },
    hunks: async () => hunks,
    async onChecked(checked) {
      onProgress?.('Trying which changes the tests hold');
      const { tryHunks } = await import('./hunks');
      hunks = await tryHunks({
        ...checked,
        repo,
        run: { ...run, hunkSeconds: request.hunkSeconds },
        outputDir,
        signal,
      });
    },
  });
  return { ...verification, hunks };
}

function refuseEmptyCheck(): never {
  throw new PairWatchError('input', 'A check has no command.', 'Give one, such as --check "npm test".');
}

async function commitOf(context: GitContext, revision: string): Promise<string> {
  const commit = await resolveRevision(context, `${revision}^{commit}`);
  if (commit) return commit;
  if (revision === 'HEAD') throw new PairWatchError('input', 'This repository has no commits.', 'Make a first commit.');
  const hint = 'Name a branch, tag or commit. In a shallow clone, fetch it first.';
  throw new PairWatchError('input', `"${revision}" is not a commit in this repository.`, hint);
}

async function mergeBase(context: GitContext, base: string, head: string): Promise<string> {
  const { exitCode, stdout } = await tryGit(context, ['merge-base', await commitOf(context, base), head]);
  if (exitCode === 0) return stdout.toString().trim();
  const hint = 'Name the branch that it started from. In a shallow clone, run git fetch --unshallow.';
  throw new PairWatchError('input', `The work shares no history with "${base}".`, hint);
}

/** Oldest first. A lone commit is the whole work, and needs no telling apart. */
async function commitsIn(context: GitContext, base: string, head: string): Promise<WorkHistory['commits']> {
  const flags = ['-z', '--reverse', '--no-merges', '--min-parents=1', '--no-show-signature', '--format=%H %B'];
  const entries = await gitList(context, ['log', ...flags, `${base}..${head}`, '--']);
  if (entries.length < 2) return undefined;
  return entries.map((entry) => ({
    id: entry.slice(0, head.length),
    message: normalizeText(entry.slice(head.length)).trim(),
  }));
}

async function historyFrom(transcriptFile: string | undefined, checkout: string): Promise<WorkHistory> {
  const history = { answers: [], personWords: [], personEdits: [], worktree: checkout };
  if (transcriptFile === undefined) return history;
  const { readTranscript } = await import('../agents/transcript');
  const transcript = await readTranscript(transcriptFile);
  // The session may have run in a folder of this checkout, or on another machine.
  const { cwd = checkout } = transcript;
  return { ...history, transcript, worktree: isWithin(cwd, checkout) ? checkout : cwd };
}

async function requireSandbox(env: Environment): Promise<void> {
  const probe = await probeSandbox(env);
  if (probe.usable) return;
  const hint = `${probe.remedy} Or, if you trust this code or the machine is disposable, pass --unconfined.`;
  throw new PairWatchError('prerequisite', `The checks need a sandbox. ${probe.message}`, hint);
}
