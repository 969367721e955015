import type { Audit, Claim } from './audit';
import type { ModelFailure } from './candidate';
import type { Grant } from './grant';
import type { Report } from './report';

export type { Grant };

export const outcomes = ['pass', 'fail', 'did-not-run'] as const;
export type Outcome = (typeof outcomes)[number];

/** What a test runner printed about its own run. */
export interface TestSummary {
  runner: string;
  passed: number;
  failed: number;
  skipped: number;
  failing: string[];
  /** The runner names only what fails, so `passed` and `skipped` are not known. */
  failuresOnly?: boolean;
  /** The line of the output that holds the counts. */
  line?: number;
}

/** One test, as the runner itself reported it. */
export interface TestResult {
  /** Its suites and its own name, joined by " > ". Two tests may share one. */
  name: string;
  /** Relative to the repository, where the runner says. */
  file?: string;
  status: 'passed' | 'failed' | 'skipped';
}

/** A check's run on some other tree than the work. */
export interface OtherRun {
  outcome: Outcome;
  tests?: TestSummary;
  results?: TestResult[];
  logFile?: string;
}

/** Why a check did not run to an end. */
export type Obstacle =
  | { kind: 'setup-failed' | 'no-sandbox' | 'command-missing'; message: string }
  | { kind: 'timeout'; message: string; seconds: number }
  | { kind: 'denied'; message: string; grant: Grant };

export interface CheckResult {
  command: string;
  name?: string;
  /** `not-applicable`: its `paths` are untouched, or it is kept for landing. */
  outcome: Outcome | 'not-applicable';
  exitCode?: number;
  durationMs: number;
  logFile?: string;
  outputTail: string;
  tests?: TestSummary;
  /** Every test that ran or was skipped. Absent where the runner gives no list. */
  results?: TestResult[];
  obstacle?: Obstacle;
  /** It failed, then passed on the same tree. */
  flaky?: boolean;
  /** The runner printed its summary and did not exit. It was ended, and judged on the summary. */
  hung?: boolean;
  /** An earlier pass of the same tree, command and set-up. */
  cached?: boolean;
  /** The same check on the base: after a failure, and wherever there are `results` to compare. */
  onBase?: OtherRun;
  /** It fails just as on the base. `acceptable`: the failing tests' names are the whole failure. */
  asOnBase?: { acceptable: boolean };
  /** The outcome is `pass` because only these failed, as they do on the base, and the user has accepted them. */
  knownFailures?: string[];
}

/** A check run on a mix of base and candidate, to settle a suspicion about these test files. */
export interface TestProbe {
  kind: 'base-tests-on-new-code' | 'new-tests-on-base';
  paths: string[];
}

export interface TestProbeResult extends TestProbe, OtherRun {
  /** The check that the outcome, the summary and the log are from. */
  command?: string;
}

/** Whether the tests notice when one changed piece of source is taken away. */
export interface HunkEvidence {
  path: string;
  /** Lines in the work, both included. For a removal, the line that now stands there. */
  start: number;
  end: number;
  status: 'held' | 'unheld' | 'not-tried';
  how?: 'undone' | 'mutated';
  /** A test that failed without it. */
  test?: string;
  /** Why it was not tried, or what the mutation was. A sentence. */
  reason?: string;
  logFile?: string;
}

export interface ReviewFinding {
  /** Empty for a finding about the report alone. */
  path: string;
  line?: number;
  severity: 'block' | 'warn' | 'info';
  message: string;
  /** The report's words that it is about, and where they stand in its summary. */
  quote?: string;
  span?: Claim['span'];
  /** A shell command that fails for as long as the fault is there. */
  command?: string;
  /** Whether `command` showed the fault when we ran it. Absent: it was not run. */
  reproduced?: boolean;
  /** The end of what `command` printed, or why it did not run. */
  output?: string;
}

/** The reviewer's opinion of a statement that the audit left open. It never changes the claim's status. */
export interface Ruling extends Pick<Claim, 'text' | 'span'> {
  holds: boolean;
  reason: string;
}

export interface Review {
  outcome: Outcome;
  /** The candidate that answered, or the last one tried. */
  reviewer: string;
  filesRead: string[];
  findings: ReviewFinding[];
  rulings?: Ruling[];
  /** The findings of the review before that have a command, run again on this tree. */
  retried?: ReviewFinding[];
  /** Why there is no verdict. */
  reason?: string;
  /** Candidates passed over, with why. */
  skipped: (ModelFailure & { reviewer: string })[];
}

/** Everything found out about one tree. */
export interface Verification {
  /** A commit id. */
  base: string;
  /** The tree that was judged. It differs from the snapshot when the pre-commit hook reformatted files. */
  tree: string;
  report: Report;
  audit: Audit;
  checks: CheckResult[];
  /** Absent when none was asked for, or when the audit or the checks had already shut the gate. */
  review?: Review;
  /** Absent until it is known, which may be after the commit. */
  hunks?: HunkEvidence[];
}

/** An empty list is did-not-run: having no check is never a pass. */
export function checksOutcome(checks: readonly CheckResult[]): Outcome {
  if (checks.some(({ outcome }) => outcome === 'fail')) return 'fail';
  return checks.length === 0 || checks.some(({ outcome }) => outcome === 'did-not-run') ? 'did-not-run' : 'pass';
}
