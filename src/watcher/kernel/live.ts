import type { LimitFunction } from 'p-limit';
import type { Seat as SeatHandle } from '../../agents/agent';
import type { Verification } from '../../core/verification';
import type { TaskView } from '../../core/views';
import type { Environment } from '../../system/environment';
import type { EarlyRun } from '../../verify/early-run';

/** What is known of a task only while this process runs. */
export interface LiveTask {
  /** The environment of whoever started or resumed it. It holds secrets, so it is never saved. */
  env?: Environment;
  /** The part of a job that is under way. */
  step?: string;
  /** What a running verification has found. */
  soFar?: { round: number; verification: Verification };
  /** The checks that began when the seat's own run passed. The next judgement takes them over. */
  earlyRun?: EarlyRun;
  /** The worktree as of its last edit. */
  tree?: string;
  changes?: TaskView['changes'];
  /** The base and the tree that `changes` was counted for. */
  counted?: string;
  /** What its agents have lately written, by any means. It is up to date once `writesSeen` resolves. */
  agentWrites?: { path: string; time: number }[];
  writesSeen?(): Promise<void>;
  exclusive: LimitFunction;
}

/** What is known of a seat only while this process runs. */
export interface LiveSeat {
  handle?: SeatHandle;
  /** Labels of the tool calls that are running, by id. */
  tools: Map<string, string>;
  inOrder: LimitFunction;
  retrying?: string;
  lastActiveAt: number;
  usage?: { tokens: number };
}
