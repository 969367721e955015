import type * as z from 'zod';
import type { CheckPlan } from '../check-plan';
import type { Contract } from '../contract';
import type { ErrorData } from '../errors';
import type { Event, EventOf, Facts } from '../events';
import type { Overwritten } from '../history';
import type { NoteTopic } from '../notes';
import type { UsageLimit } from '../usage';

export interface State {
  tasks: Map<string, Task>;
  seats: Map<string, Seat>;
  decisions: Map<string, Decision>;
  /** Who chose to work without checks in this repository. */
  checksWaivedBy?: string;
}

export interface Task extends Facts<'task.created'> {
  id: string;
  createdAt: number;
  /** `saved`: retiring, with its content safe. `abandoned`: its launch failed and nothing of it is left. */
  life: 'new' | 'open' | 'failing' | 'abandoned' | 'retiring' | 'saved' | 'retired' | 'restoring';
  /** It waited for another task or a choice, so nobody is there to be told if its launch fails. */
  deferred: boolean;
  /** The person chose not to wait any longer for the tasks in `after`. */
  released?: boolean;
  launchError?: ErrorData;
  /** The worktree's own git directory. We name it, since the seat can rewrite its `.git` file. */
  gitDir?: string;
  /** Where the watcher left the branch. */
  head: string;
  setup: { attempt: number; done: boolean; failure?: Facts<'task.setup-ended'>['failure'] };
  checkPlan: CheckPlan;
  /** Counts the plans, so that each has effects of its own. */
  checkPlans: number;
  /** When the checks changed, if the seats have not heard of it. */
  checksUntoldSince?: number;
  /** The base commit that was last compared with its upstream. */
  comparedBase?: string;
  contract: Contract;
  /** Rises with every amendment, and with everything that the person tells the seat. */
  contractVersion: number;
  goalAmended?: boolean;
  /** Present while nothing may be written for want of an approved plan. */
  planning?: { proposal?: Facts<'plan.proposed'> };
  writtenVersion: number;
  /** What TASK.md held when it was last written or read, and how many of the person's messages. */
  written?: { contract: Contract; words: number };
  personWords: Facts<'person.said'>[];
  /** Those words, and the answers that the person typed, oldest first. Either can redirect the work. */
  directions: string[];
  /** What a lead chat or a pull request has told the seats. It informs the review, and is nobody's approval. */
  chatWords: Facts<'chat.said'>[];
  personEdits: string[];
  overwritten: Overwritten[];
  notes: Map<NoteTopic, string>;
  wantedGrants: Facts<'grant.wanted'>[];
  seats: Seat[];
  /** Who asked for a verification whose snapshot is still to be taken. */
  verifyRequestedBy?: string;
  /** Who gives the seats of a pair their turns, in place of the usual brief, reminders and gate. */
  pacedBy?: 'person' | 'workflow';
  /** A workflow leads it from start to end, and mending a failing check is part of that. */
  unattended?: boolean;
  /** Why such a task ended without what it was asked for, until a seat reports more work. */
  shortfall?: string;
  heldReports: Facts<'report.held'>[];
  rounds: Round[];
  /** How often findings have gone back since the last commit or word from the person. */
  returns: number;
  /** The newest report was dealt with in full. */
  settled: boolean;
  commit?: string;
  /** A base that the worktree holds and the gate has yet to commit on: one that was merged in, or that of `origin`. */
  mergedBase?: string;
  /** The commit that the work stood on when its base was replaced. */
  formerBase?: string;
  update?: {
    source?: Facts<'update.requested'>['source'];
    plan?: Facts<'update.planned'>;
    unmarked?: Facts<'update.conflicted'> & { sides: Map<string, Facts<'update.side-chosen'>['side']> };
  };
  updates: number;
  lastUpdate?: { error?: ErrorData; plan?: Facts<'update.planned'>; source?: Facts<'update.requested'>['source'] };
  landing?: LandingRequest & { at: number };
  /** `mergedAs` is what the merge of a pull request put on the forge's base. */
  landings: (LandingRequest & Facts<'land.ended'> & { mergedAs?: string })[];
  pullRequest?: PullRequestState;
  saved?: Facts<'task.saved'>;
  retirements: number;
  reviewTokens?: number;
  limits?: UsageLimit[];
  openDecisions: Map<string, Decision>;
  /** Keys of questions that have had their answer, and are not asked again. */
  answeredKeys: Set<string>;
  answers: { question: string; answer: string }[];
  failures: Map<string, { error?: ErrorData; count: number }>;
}

export type LandingRequest = Facts<'land.requested'> & { move?: Facts<'land.began-moving'> & { at: number } };

/** The task's newest pull request. */
export interface PullRequestState {
  url: string;
  /** The newest commit that was put there, or that the task began with. */
  pushed: string;
  followed?: boolean;
  /** Its base as last seen, and whether the person has named another since. */
  base?: string;
  wantsBase?: boolean;
  /** Absent until it has been looked at since the last push. */
  seen?: Facts<'pull-request.seen'>;
  review?: Facts<'pull-request.reviewed'>;
  /** Ids of comments that were sent or dismissed. */
  handled: string[];
  ci?: Facts<'pull-request.checked'>;
  failure?: Facts<'pull-request.failed'> & { since: number };
  /** Who asked for a repair that is yet to be sent. */
  allowedBy?: string;
  /** The repair that was asked for and is not yet pushed. */
  repair?: Repair;
  /** The last commit whose failure went to the seat. */
  repaired?: string;
  /** How many were asked for since CI last passed, or the person last said to. */
  repairs: number;
}

export interface Repair {
  /** The commit on which CI failed, and how many rounds the task had then. */
  of: string;
  rounds: number;
  hasOtherWork: boolean;
  heldBack?: Facts<'repair.held-back'>;
}

export type Judgement = Facts<'round.judged'>['judgement'];

/** One report, and what became of it. */
export interface Round extends Facts<'report.received'> {
  number: number;
  /** The contract's version when the report came. */
  reportedUnder: number;
  attempt: number;
  /** Rises whenever a decision about it may have to be asked anew. */
  askCount: number;
  timeoutSeconds?: number;
  judgement?: Judgement;
  /** The folder of a verification whose hunks have yet to be tried. */
  hunksWanted?: string;
  /** The worktree changed after the report. */
  outdated?: boolean;
  /** What the commit-msg hook said. */
  rejection?: string;
  overrideProposed?: boolean;
  override?: Facts<'gate.overridden'> & { contractVersion: number };
  built?: Facts<'commit.built'>;
  closed?: Facts<'round.closed'>['why'] | 'superseded' | 'committed';
  receipt?: { commit: string; at: number; contract: Contract; checksWaivedBy?: string };
}

export interface Seat {
  id: string;
  task: string;
  /** The first is in use; the rest are its fallbacks. */
  candidates: string[];
  source: string;
  /** The session id of a chat that the person opened. We neither launch nor end it. */
  chat?: string;
  /** The session that its first conversation is a copy of. */
  forkOf?: string;
  /** When one of the CLI's own questions was answered, if no turn has begun since. */
  answeredAt?: number;
  /** Counts launches, so that each has effects of its own. */
  generation: number;
  /** `restarting`: the CLI is being stopped, to be launched again. */
  process: 'wanted' | 'running' | 'restarting' | 'gone';
  confined: boolean;
  /** This conversation's brief has been queued. */
  briefed: boolean;
  /** When the CLI's record first showed its brief. */
  briefedAt?: number;
  /** This conversation has had a turn, so the CLI can continue it. */
  hasHistory: boolean;
  /** Its process ended while we waited for a report, and it has not been told to go on. */
  cutShort: boolean;
  ready: boolean;
  /** Its CLI started without asking whether the folder is trusted. */
  untrusted?: boolean;
  /** Its CLI runs no hook of ours. */
  unhooked?: boolean;
  exit?: Facts<'seat.exited'>;
  session?: Facts<'seat.bound'>;
  /** Every transcript that it has written, oldest first. */
  transcripts: string[];
  /** Who began the running turn. */
  turn?: Facts<'seat.turn-started'>['by'];
  turnsEnded: number;
  lastTurn?: Facts<'seat.turn-ended'> & { by?: string; at: number };
  /** It has used a tool or finished a turn on this candidate. */
  hasWorked: boolean;
  since: number;
  stall?: { at: number; screen: string; afterNudge: boolean };
  /** The turn, by `turnsEnded`, in which it was last nudged. */
  nudgedInTurn?: number;
  held: boolean;
  usage: Map<string, { tokens: number }>;
  /** Not yet confirmed by the CLI's record, oldest first. */
  outbox: Message[];
  /** We are waiting for a report or a question. `afterTurn` is `turnsEnded` when it was last asked for. */
  awaitedReport?: { afterTurn: number; reminded: boolean };
  prompts: Map<string, Prompt>;
  /** Ids of prompts and tool calls that were taken up, since an adapter may repeat them. */
  seen: Set<string>;
}

export interface Message extends Facts<'message.queued'> {
  handedAt?: number;
}

export interface Prompt extends Facts<'prompt.opened'> {
  /** The contract's version when it opened. */
  askedUnder: number;
  openedAt: number;
  answers: string[];
}

export interface Decision extends Facts<'decision.opened'> {
  task: string;
  openedAt: number;
  deferred: boolean;
  closed?: { at: number; by: string; answer?: string };
}

export interface Folding {
  state: State;
  task: Task;
  at: number;
}

export type Reducers<Type extends Event['type'] = Event['type']> = {
  [Each in Type]: (event: EventOf<Each>, into: Folding) => void;
};

/** For events that need not belong to a task. */
export type RepositoryReducers = {
  [Each in Event['type']]: (event: EventOf<Each>, into: Omit<Folding, 'task'>) => void;
};

export type SeatNamer = (seat: string) => string;
/** Each event's line in a task's timeline. */
export type Tellers = {
  [Each in Event['type']]?: (event: EventOf<Each>, name: SeatNamer) => string | false | undefined;
};

/** Events, and what they do to the state. Its reducers may hear the shared events too. */
export interface StatePart {
  events: readonly z.ZodObject[];
  initial?(): Partial<State>;
  reducers: Partial<Reducers>;
  timeline?: Tellers;
}
