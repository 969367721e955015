import type { AuditedFile } from './audit';
import type { Cli } from './candidate';
import type { Contract } from './contract';
import type { Goal } from './drift/goal';
import type { Choice, DecisionKind, Question } from './questions';
import type { UsageLimit } from './usage';
import type { Outcome, Verification } from './verification';

export type Phase =
  'starting' | 'working' | 'verifying' | 'needs-decision' | 'committed' | 'answered' | 'landed' | 'retired';

export type SeatStatus = 'starting' | 'working' | 'idle' | 'waiting' | 'stalled' | 'exited' | 'retired';

export const landings = ['merge', 'squash', 'pull-request', 'keep'] as const;
export type Landing = (typeof landings)[number];

export const pullRequestStates = ['open', 'merged', 'closed'] as const;
/** `stopped`: a check was cancelled, or waits for somebody's leave to run. */
export const ciStates = ['pending', 'passed', 'failed', 'stopped'] as const;
export const reviewVerdicts = ['approved', 'changes-requested'] as const;

/** A pull request, as it was when last read. */
export interface PullRequestView {
  state: (typeof pullRequestStates)[number];
  draft: boolean;
  /** Of its newest commit. Absent if no check has run on that. */
  ci?: (typeof ciStates)[number];
  failing: string[];
  review?: (typeof reviewVerdicts)[number];
  conflicts: boolean;
  /** The task has a commit that it lacks. */
  unpushed: boolean;
}

/** The newest round's three results. One that is absent has not been reached. */
export interface GateView {
  audit?: Outcome;
  checks?: Outcome;
  review?: Outcome;
  /** The checks pass only because none of them applied to this work. */
  noCheckRan?: true;
  /** It builds on a commit that was overridden, which no review has passed. */
  onOverride?: true;
  /** The evidence on hunks is still to come. */
  tryingHunks?: true;
  /** The work or the contract has changed since. */
  stale: boolean;
}

export interface TaskView {
  id: string;
  phase: Phase;
  branch: string;
  worktree: string;
  /** The newest commit that the gate made. */
  commit?: string;
  goal: string;
  /** The issue that it resolves. Others wrote the title. */
  issue?: { number: number; url: string; title: string };
  /** Absent for a task with a single seat. */
  manner?: 'loop' | 'duet';
  contractFile: string;
  /** The branch that the task lands on. */
  baseBranch?: string;
  /** Epoch milliseconds, as are all times here. */
  startedAt: number;
  /** What the watcher is doing for it now, such as "Running npm test". */
  step?: string;
  /** It is `working`, but nothing will happen until the person acts. */
  paused: boolean;
  /** It is on its way out, or back. */
  transition?: 'retiring' | 'restoring';
  /** It starts once another task has landed. */
  queued: boolean;
  /** Its newest commit is on its base branch, here or by a merged pull request. */
  merged: boolean;
  /** Its loop, or its duet's relaying, has stopped short, and why. */
  halt?: { kind: 'gave-up' | 'unavailable' | 'cancelled' | 'relays'; reason: string };
  /** The goal that the person's words seem to ask for, and the one of `notes` that says so. */
  proposal?: { goal: Goal; note: string };
  /** The step can be cancelled. */
  cancellable: boolean;
  /** How many reports have been taken up. */
  rounds: number;
  gate?: GateView;
  /** The worktree against its last commit, as of the seat's last edit. */
  changes?: { files: number; added: number; removed: number };
  /** What its seats and its reviews have used, and the reviews' part of that. */
  tokens?: number;
  reviewTokens?: number;
  /** What each CLI last said of its usage limit while it worked on this task. */
  limits?: UsageLimit[];
  /** The seat's last report, in its own words. */
  summary?: string;
  pullRequest?: string;
  pullRequestStatus?: PullRequestView;
  /** Things worth knowing that need no answer, such as uncommitted changes left out. */
  notes: string[];
  /** Those of the notes that tell of trouble. */
  warnings: string[];
}

export interface SeatView {
  id: string;
  task: string;
  cli: Cli;
  status: SeatStatus;
  /** `CLI:MODEL(EFFORT)`, and where that choice came from. */
  candidate: string;
  candidateSource: string;
  /** The running command or edit; for an exited seat, why. */
  activity?: string;
  /** When the status began. */
  since: number;
  tokens: number;
  /** Messages not yet confirmed by the CLI's record. */
  queued: number;
  /** The person is steering: automatic messages wait. */
  held: boolean;
  confined: boolean;
  /** Absent while there is no terminal to attach to. */
  terminal?: { socket: string; session: string };
}

export interface DecisionView extends Question {
  id: string;
  task: string;
  seat?: string;
  kind: DecisionKind;
  /** Every way to answer. `options` has the labels of those that need no words. */
  choices: Choice[];
  openedAt: number;
  /** The person said "later". */
  deferred: boolean;
}

export interface AnsweredDecisionView extends DecisionView {
  /** Absent when the decision stopped mattering before anyone answered. */
  answer?: string;
  /** Such as "editor", "cli" or "terminal". */
  by: string;
  closedAt: number;
}

/** What every client shows. Decisions are the open ones, oldest first. */
export interface Overview {
  tasks: TaskView[];
  seats: SeatView[];
  decisions: DecisionView[];
}

export interface RoundSummary extends Pick<GateView, 'audit' | 'checks' | 'review'> {
  commit?: string;
  /** The person's reason, if it was committed although it did not pass. */
  override?: string;
}

export interface RoundView extends Verification {
  task: string;
  /** From 1. */
  round: number;
  rounds: number;
  /** The tree of the round before, to show only what changed since. */
  previousTree?: string;
  /** Every round of the task, oldest first. */
  history: RoundSummary[];
  /** Present if it builds on earlier commits of the task: those rounds, and all that would land. */
  whole?: { base: string; files: Omit<AuditedFile, 'reported'>[]; earlier: (Verification & { round: number })[] };
  /** Checks or the review are still running. */
  running: boolean;
  stale: boolean;
}

/** What a commit was checked against, and who let it through. */
export interface Receipt {
  task: string;
  commit: string;
  at: number;
  contract: Contract;
  contractVersion: number;
  verification: Verification;
  overrides: { reason: string; by: string }[];
}

export interface TimelineEntry {
  at: number;
  task: string;
  type: string;
  text: string;
}
