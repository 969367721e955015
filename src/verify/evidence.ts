import type { StaticEvidence } from '../audit/evidence';
import type { GitContext } from '../system/git';
import { readDiff } from './diff';
import type { VerifyRequest } from './request';

export interface EvidenceRequest extends Pick<VerifyRequest, 'base' | 'tree' | 'contract' | 'report' | 'history'> {
  git: GitContext;
}

/** Does all the reading that the audit's rules need. */
export async function gatherEvidence(request: EvidenceRequest): Promise<StaticEvidence> {
  const { git, base, tree, contract, report, history } = request;
  return { contract, report, history, changes: await readDiff(git, base, tree) };
}
