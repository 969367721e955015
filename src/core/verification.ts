import type { Audit } from './audit';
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
  obstacle?: Obstacle;
  /** It failed, then passed on the same tree. */
  flaky?: boolean;
  /** An earlier pass of the same tree, command and set-up. */
  cached?: boolean;
  /** The same check on the base. Run only after a failure. */
  onBase?: { outcome: Outcome; tests?: TestSummary; logFile?: string };
  /** The outcome is `pass` because only these failed, and the user has accepted them. */
  knownFailures?: string[];
}

/** A check run on a mix of base and candidate, to settle a suspicion about these test files. */
export interface TestProbe {
  kind: 'base-tests-on-new-code' | 'new-tests-on-base';
  paths: string[];
}

export interface TestProbeResult extends TestProbe {
  outcome: Outcome;
  tests?: TestSummary;
  logFile?: string;
}

export interface ReviewFinding {
  path: string;
  line?: number;
  severity: 'block' | 'warn' | 'info';
  message: string;
}

export interface Review {
  outcome: Outcome;
  /** The candidate that answered, or the last one tried. */
  reviewer: string;
  filesRead: string[];
  findings: ReviewFinding[];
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
}

/** An empty list is did-not-run: having no check is never a pass. */
export function checksOutcome(checks: readonly CheckResult[]): Outcome {
  if (checks.some(({ outcome }) => outcome === 'fail')) return 'fail';
  return checks.length === 0 || checks.some(({ outcome }) => outcome === 'did-not-run') ? 'did-not-run' : 'pass';
}
