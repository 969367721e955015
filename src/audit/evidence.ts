import type { Claim, FileChange, Finding } from '../core/audit';
import type { Contract } from '../core/contract';
import type { Report } from '../core/report';
import type { TranscriptFacts } from '../core/transcript';
import type { CheckResult, TestProbeResult } from '../core/verification';

/** What the rules read of how the work came about. */
export interface History {
  transcript?: TranscriptFacts;
  worktree?: string;
  answers: { question: string; answer: string }[];
  personWords: string[];
  personEdits: string[];
  movedRef?: { ref: string; from: string; to: string };
}

/** Everything that is known before any check runs. */
export interface StaticEvidence {
  contract: Contract;
  report: Report;
  history: History;
  changes: FileChange[];
}

export interface FullEvidence extends StaticEvidence {
  checks: CheckResult[];
  probes: TestProbeResult[];
}

export interface Ruling {
  claims?: Claim[];
  findings?: Finding[];
}
