import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { lookupsWanted } from '../audit/dossier';
import type { StaticEvidence } from '../audit/evidence';
import { readProse } from '../audit/prose';
import type { FileChange } from '../core/audit';
import { type GitContext, tryGit } from '../system/git';
import { readDiff } from './diff';
import { lookUp, type Worktree } from './evidence-lookups';
import { findSecrets } from './evidence-secrets';
import { isDistinctive, knownSecrets } from './outgoing';
import { personalFiles } from './personal-files';
import { privateGit } from './private-index';
import type { Site, VerifyRequest } from './request';
import type { KnownSecret } from './secrets';
import { gitDirOf } from './snapshot';

export interface EvidenceRequest extends Pick<VerifyRequest, 'base' | 'tree' | 'contract' | 'report' | 'history'> {
  git: GitContext;
  /** Without it, the worktree and the person's secrets are not looked at. */
  site?: Site;
}

/** Does all the reading that the audit's rules need. */
export async function gatherEvidence(request: EvidenceRequest): Promise<StaticEvidence> {
  return evidenceAbout(await readDiff(request.git, request.base, request.tree), request);
}

/** The same, for a diff that is already read. */
export async function evidenceAbout(changes: FileChange[], request: EvidenceRequest): Promise<StaticEvidence> {
  const { git, tree, contract, report, history } = request;
  const roots = [history.worktree, git.cwd, history.transcript?.cwd].filter((root) => root !== undefined);
  const known = { contract, report, history, changes, roots, prose: readProse(report, contract) };
  const [found, secrets] = await Promise.all([
    lookUp(git, tree, lookupsWanted(known), await worktreeOf(request)),
    findSecrets(changes, await privateValues(request, changes)),
  ]);
  return { ...known, found, secrets };
}

async function worktreeOf({ site, history: { worktree } }: EvidenceRequest): Promise<Worktree | undefined> {
  if (!site || !worktree || !existsSync(join(worktree, '.git'))) return undefined;
  const gitDir = await gitDirOf(site, worktree);
  const git = privateGit(site, worktree, join(gitDir, 'index'), gitDir);
  return { git, privateFiles: await personalFiles(site, gitDir) };
}

/** The person's secrets that the diff holds. One that the base has too, as in `.env.example`, is a shared default. */
async function privateValues({ site, git, base }: EvidenceRequest, changes: FileChange[]): Promise<KnownSecret[]> {
  const held = (site ? knownSecrets(site) : []).filter(
    (secret) => isDistinctive(secret) && changes.some(({ after }) => after.includes(secret.value)),
  );
  const searches = held.map(({ value }) => tryGit(git, ['grep', '-qF', '-f', '-', base, '--', ':/'], { input: value }));
  const results = await Promise.all(searches);
  return held.filter((_, at) => results[at]?.exitCode !== 0);
}
