import { lookupsWanted } from '../audit/dossier';
import type { StaticEvidence } from '../audit/evidence';
import { readProse } from '../audit/prose';
import type { FileChange } from '../core/audit';
import type { GitContext } from '../system/git';
import { readDiff } from './diff';
import { lookUp } from './evidence-lookups';
import { findSecrets } from './evidence-secrets';
import type { VerifyRequest } from './request';

export interface EvidenceRequest extends Pick<VerifyRequest, 'base' | 'tree' | 'contract' | 'report' | 'history'> {
  git: GitContext;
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
  const [found, secrets] = await Promise.all([lookUp(git, tree, lookupsWanted(known)), findSecrets(changes)]);
  return { ...known, found, secrets };
}
