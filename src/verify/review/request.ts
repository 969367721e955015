import type { Audit } from '../../core/audit';
import type { CheckResult, HunkEvidence, TestProbeResult } from '../../core/verification';
import type { ReviewSettings, VerifyRequest } from '../request';

/** What has been found about the work without a model. */
export interface Facts {
  audit: Audit;
  checks: CheckResult[];
  probes?: TestProbeResult[];
  hunks?: HunkEvidence[];
  /** Checks or probes are still running. */
  unfinished?: boolean;
}

export interface ReviewRequest
  extends Facts,
    Pick<VerifyRequest, 'repo' | 'base' | 'tree' | 'contract' | 'report' | 'history' | 'run' | 'outputDir' | 'signal'> {
  settings: ReviewSettings;
  /** The facts once the checks have finished. */
  finalFacts(): Promise<Facts>;
}
