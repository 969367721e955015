import type { Candidate, Cli } from '../core/candidate';
import type { Contract } from '../core/contract';
import type { WorkHistory } from '../core/history';
import type { Report } from '../core/report';
import type { Usage } from '../core/usage';
import type { HunkEvidence, ReviewFinding, Verification } from '../core/verification';
import type { CheckRun } from './checks/checks';
import type { EarlyRun } from './early-run';
import type { RepoContext, RunSettings } from './repo-context';

export interface ReviewSettings {
  /** Tried in order. */
  candidates: Candidate[];
  instructions?: string;
  /** Findings of the review before, whose commands are run again. */
  earlier?: ReviewFinding[];
  onUsage?(cli: Cli, usage: Usage): void;
  /** Never start beside the checks, so that the prompt holds every fact. */
  startsLast?: boolean;
}

/** A tree whose checks passed, and how they were run. */
export interface Checked {
  base: string;
  tree: string;
  runs: CheckRun[];
}

export interface VerifyRequest {
  repo: RepoContext;
  /** A commit id. */
  base: string;
  tree: string;
  contract: Contract;
  report: Report;
  history: WorkHistory;
  run: RunSettings;
  /** `land` also runs the checks marked `when: land`. */
  stage: 'round' | 'land';
  /** Run the repository's pre-commit hook first. If it reformats, its output is the tree that is judged. */
  preCommit: boolean;
  /** Shown to the commit-msg hook before anything else is run. */
  commitMessage?: string;
  /** Absent: no review. */
  review?: ReviewSettings;
  /** The evidence on hunks, if it is ready. */
  hunks?(): Promise<HunkEvidence[] | undefined>;
  /** Waited for if it is of this very tree, and otherwise stopped. */
  earlyRun?: EarlyRun;
  /** Logs are written here. */
  outputDir: string;
  signal?: AbortSignal;
  /** Called once the checks have passed and the audit is final, before the review is waited for. */
  onChecked?(checked: Checked): Promise<void> | void;
  /** Called when a step begins, with what is known so far. */
  onProgress?(step: string, soFar?: Verification): void;
}
