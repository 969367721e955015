import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ownName, vanished } from '../audit/checks/results';
import type { Secret, StaticEvidence } from '../audit/evidence';
import { lookupsWanted } from '../audit/lookups';
import { readProse } from '../audit/prose';
import { loadGrammars } from '../audit/syntax';
import type { FileChange } from '../core/audit';
import type { CheckResult } from '../core/verification';
import { type GitContext, tryGit } from '../system/git';
import { readDiff } from './diff';
import { lookUp, type Worktree } from './evidence-lookups';
import { findSecrets, ownSecret } from './evidence-secrets';
import { isDistinctive, knownSecrets } from './outgoing';
import { personalFiles } from './personal-files';
import { privateGit } from './private-index';
import type { RepoContext } from './repo-context';
import type { VerifyRequest } from './request';
import type { KnownSecret } from './secrets';
import { gitDirOf } from './snapshot';

const MOST_ARGUMENTS = 500;

export interface EvidenceRequest extends Pick<VerifyRequest, 'base' | 'tree' | 'contract' | 'report' | 'history'> {
  git: GitContext;
  /** Without it, the worktree and the person's secrets are not looked at. */
  repo?: RepoContext;
}

/** Does all the reading that the audit's rules need. */
export async function gatherEvidence(request: EvidenceRequest): Promise<StaticEvidence> {
  const evidence = await evidenceOf(request);
  const steps = await stepsOf(request);
  if (steps.length === 0) return evidence;
  // Each message is read in its own voice, too.
  const prose = {
    sentences: steps.flatMap((step) => step.prose.sentences),
    statements: steps.flatMap((step) => step.prose.statements),
  };
  return { ...evidence, prose, steps };
}

/** Adds the test files that name a test which ran on the base and not on the work. */
export async function withVanishedTests(
  git: GitContext,
  tree: string,
  evidence: StaticEvidence,
  checks: CheckResult[],
): Promise<StaticEvidence> {
  const subjects = checks.flatMap((check) => vanished(check).map(ownName));
  if (subjects.length === 0) return evidence;
  const { files } = await lookUp(git, tree, { paths: [], edited: [], names: [], commits: [], subjects });
  await loadGrammars([...files.keys()]);
  return { ...evidence, found: { ...evidence.found, files: new Map([...evidence.found.files, ...files]) } };
}

/** If the report quotes the messages of the work's commits: the evidence for each, and for the rest of the report. */
async function stepsOf(request: EvidenceRequest): Promise<StaticEvidence[]> {
  const { report, history } = request;
  const steps: StaticEvidence[] = [];
  // Line breaks stand in for the other parts, so that offsets hold.
  let rest = report.summary;
  for (const { id, message } of history.commits ?? []) {
    const start = message ? rest.indexOf(message) : -1;
    if (start < 0 || /[^\n]/.test(rest.charAt(start - 1) + rest.charAt(start + message.length))) continue;
    rest = rest.slice(0, start) + '\n'.repeat(message.length) + rest.slice(start + message.length);
    const summary = '\n'.repeat(start) + message;
    steps.push(await evidenceOf({ ...request, repo: undefined, base: `${id}^`, tree: id, report: { summary } }));
  }
  return steps.length > 0 ? [...steps, await evidenceOf({ ...request, report: { ...report, summary: rest } })] : [];
}

async function evidenceOf(request: EvidenceRequest): Promise<StaticEvidence> {
  const changes = await readDiff(request.git, request.base, request.tree);
  await loadGrammars(changes.flatMap(({ path, oldPath = path }) => [path, oldPath]));
  const { git, tree, contract, report, history } = request;
  const roots = [history.worktree, git.cwd, history.transcript?.cwd].filter((root) => root !== undefined);
  const known = { contract, report, history, changes, roots, prose: readProse(report, contract) };
  const [found, secrets] = await Promise.all([
    lookUp(git, tree, lookupsWanted(known), await worktreeOf(request)),
    secretsAdded(request, changes),
  ]);
  await loadGrammars([...found.files.keys()]);
  return { ...known, found, secrets };
}

async function worktreeOf({ repo, history: { worktree } }: EvidenceRequest): Promise<Worktree | undefined> {
  if (!repo || !worktree || !existsSync(join(worktree, '.git'))) return undefined;
  const gitDir = await gitDirOf(repo, worktree);
  const git = privateGit(repo, worktree, join(gitDir, 'index'), gitDir);
  return { git, privateFiles: await personalFiles(repo, gitDir) };
}

async function secretsAdded(request: EvidenceRequest, changes: FileChange[]): Promise<Secret[]> {
  const binaries = changes.flatMap(({ kind, status, path }) => (kind === 'binary' && status !== 'deleted' ? path : []));
  const [inText, inBinaries]: [KnownSecret[], Secret[]] = [[], []];
  for (const secret of (request.repo ? knownSecrets(request.repo) : []).filter(isDistinctive)) {
    const paths = await filesHolding(request.git, request.tree, secret, binaries);
    if (paths.length === 0 && !changes.some(({ after }) => after.includes(secret.value))) continue;
    // One that the base has too, as in `.env.example`, is a shared default.
    const search = ['grep', '-qF', '-f', '-', request.base, '--', ':/'];
    if ((await tryGit(request.git, search, { input: secret.value })).exitCode === 0) continue;
    inText.push(secret);
    inBinaries.push(...paths.map((path) => ownSecret(secret, path, 1)));
  }
  return [...(await findSecrets(changes, inText)), ...inBinaries];
}

/** A binary file, such as a database, has no lines in the diff, so git searches its bytes. */
async function filesHolding(git: GitContext, tree: string, { value }: KnownSecret, paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const where = paths.length > MOST_ARGUMENTS ? [':/'] : paths.map((path) => `:(top,literal)${path}`);
  const search = ['grep', '-lzF', '--full-name', '-f', '-', tree, '--', ...where];
  // Each line is a pattern to git, and a private key's first and last are the same in every key.
  const input = value.split('\n').find((line) => !line.startsWith('-----')) || value;
  const found = new Set((await tryGit(git, search, { input })).stdout.toString().split('\0'));
  return paths.filter((path) => found.has(`${tree}:${path}`));
}
