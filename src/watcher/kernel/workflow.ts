import type * as z from 'zod';
import type { ToolCall } from '../../agents/agent';
import type { Chat } from '../../agents/chat';
import type { ErrorData } from '../../core/errors';
import type { Event } from '../../core/events';
import type { Choice, DecisionKind, Question } from '../../core/questions';
import type { Configuration } from '../../core/settings';
import type { Seat, State, Task } from '../../core/state';
import type { TaskView } from '../../core/views';
import type { Role } from '../../protocol/operation';
import type { OperationName, Output, operations } from '../../protocol/operations';
import type { Environment } from '../../system/environment';
import type { Session, SessionEvent } from './sessions/session';
import type { Watcher } from './watcher';

/** One part of what the watcher does. All of it is optional. */
export interface Workflow {
  /** What should be happening for a task, given only the state. It is asked again after every change. */
  next?(task: Task, state: State, configuration: Configuration): Iterable<Effect>;
  /** What it adds to a task's row. A running job's title outranks its `step`. */
  view?(watcher: Watcher, task: Task): Partial<TaskView>;
  handlers?: Partial<Handlers>;
  /** Tools offered to seats. */
  tools?: SeatTool[];
  /** Added to the seat's instructions at each launch. */
  instructions?(watcher: Watcher, seat: Seat): Said;
  /** Called once, when the watcher starts. */
  start?(watcher: Watcher): void;
  /** This and the next three hear of seats, and of the person's chats while `wantChatHooks` has their hooks on. */
  onEvent?(watcher: Watcher, session: Session, event: SessionEvent): void;
  /** Asked before a call that could write. A returned text refuses it. */
  beforeTool?(watcher: Watcher, session: Session, call: ToolCall): Said;
  /** A returned text is added to the model's context. */
  beforePrompt?(watcher: Watcher, session: Session): Said;
  /** A returned text keeps the turn going. Only a chat's hook waits for this; a seat is sent a message instead. */
  afterTurn?(watcher: Watcher, session: Session): Said;
}

type Said = Promise<string | undefined> | string | undefined;

export type Effect = (Consequence | Ask | Job) & {
  /** Epoch milliseconds before which the effect waits. */
  notBefore?: number;
};

/** Events that simply follow. They must change the state so that they are not wanted again. */
export interface Consequence {
  record: Event[];
}

/** A decision. It is open while it is wanted, withdrawn when it is not, and never asked twice under one key. */
export interface Ask extends Omit<Question, 'options' | 'freeText'> {
  key: string;
  kind: DecisionKind;
  seat?: string;
  /** Free text is an option too: one whose words are required. */
  options: Option[];
}

export interface Option extends Choice {
  /** The person may choose it through a lead chat. Nothing that opens the gate, changes its checks or loosens confinement may be. */
  relayable?: boolean;
  /** What it brings about. A throw refuses the answer. */
  chosen(answer: { by: string; words: string; watcher: Watcher }): Event[];
}

/** Work with side effects. It is aborted when no longer wanted, and run again after a crash, so it must be idempotent. */
export interface Job {
  key: string;
  /** Shown while it runs, and in the decision that a failure raises. */
  title: string;
  /** Keeps its title out of the task's row. */
  quiet?: boolean;
  /** Runs alone among the jobs that change this task's worktree or branch. */
  exclusive?: boolean;
  run(watcher: Watcher, signal: AbortSignal): Promise<Event[]>;
  /** What a failure brings about. Without it the person is asked whether to retry. */
  failed?(error: ErrorData): Event[];
}

/** A job that an event calls for, and not the state. A crash forgets it, and the next such event asks again. */
export interface RequestedJob extends Pick<Job, 'key' | 'title'> {
  run(signal: AbortSignal): Promise<unknown>;
}

export interface Caller {
  role: Role;
  /** For the record: "cli", "editor", "chat". */
  name: string;
  checkout: string;
  env: Environment;
  /** The chat that is calling, by its tools or from its shell. */
  chat?: Chat;
}

export type Handlers = {
  [Name in OperationName]: (
    watcher: Watcher,
    input: z.output<(typeof operations)[Name]['input']>,
    caller: Caller,
  ) => Output<Name> | Promise<Output<Name>>;
};

export interface SeatTool {
  name: string;
  description: string;
  input: z.ZodType;
  /** Absent: offered to every seat. */
  offeredTo?(task: Task, seat: Seat): boolean;
  call(watcher: Watcher, seat: Seat, input: unknown, callId: string): Promise<string> | string;
}
