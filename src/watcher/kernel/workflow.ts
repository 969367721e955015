import type * as z from 'zod';
import type { Seat as SeatHandle, SeatHost, ToolCall } from '../../agents/agent';
import type { Chat, ChatId } from '../../agents/chat';
import type { ErrorData } from '../../core/errors';
import type { Event } from '../../core/events';
import type { Choice, DecisionKind, Question } from '../../core/questions';
import type { Configuration } from '../../core/settings';
import type { Decision, Seat, State, StatePart, Task } from '../../core/state';
import type { TaskView } from '../../core/views';
import type { Role } from '../../protocol/operation';
import type { OperationName, Output, operations } from '../../protocol/operations';
import type { Environment } from '../../system/environment';
import type { Repository } from '../../system/git';
import type { Places } from '../../system/places';
import type { RepoContext } from '../../verify/repo-context';
import type { Credentials } from './credentials';
import type { LiveSeat, LiveTask } from './live';
import type { KnownChat, Session, SessionEvent } from './sessions/session';
import type { Store } from './store';

/** One part of what the watcher does. All of it is optional. */
export interface Workflow {
  /** Events and state that are its alone. */
  state?: StatePart;
  /** What should be happening for a task, given only the state. It is asked again after every change. */
  next?(task: Task, state: State, configuration: Configuration): Iterable<Effect>;
  /** What it adds to a task's row. A running job's title outranks its `step`. */
  view?(watcher: Watcher, task: Task): Partial<TaskView>;
  handlers?: Partial<Handlers>;
  /** Tools offered to seats. */
  tools?: SeatTool[];
  /** Added to the seat's instructions at each launch. */
  instructions?(watcher: Watcher, seat: Seat): Said;
  /** Stops what it is doing for the task. False if it is doing nothing. */
  cancel?(watcher: Watcher, task: Task): Promise<boolean> | boolean;
  /** Whether it has given this chat a role, so that the chat may use our tools unasked. */
  hasRole?(watcher: Watcher, chat: Chat): boolean;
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

/** What the kernel offers to workflows. It holds no policy. */
export interface Watcher {
  readonly repository: Repository;
  readonly places: Places;
  readonly credentials: Credentials;
  readonly workflows: Workflow[];
  readonly store: Store;
  readonly state: State;
  readonly runner: Runner;
  readonly connections: Connections;
  readonly sessions: Sessions;
  /** That of the person's latest client, since an SSH agent changes when they reconnect. */
  latestEnv: Environment;
  /** As last read. A file that breaks meanwhile does not stop work that needs nothing new from it. */
  lastConfiguration: Configuration;
  /** How many clients are following the overview. */
  viewers: number;
  /** Even with nothing to do, the process stays until then. */
  expectedUntil: number;
  /** Reads the settings as they are now. Throws if they are broken. */
  configuration(): Configuration;
  /** Without a task, it has the environment of the person's latest client. */
  repo(task?: Task): RepoContext;
  live(task: Task): LiveTask;
  /** What a workflow keeps only while this process runs. `create` is called once, and also names it. */
  memory<Value>(create: (watcher: Watcher) => Value): Value;
  /** Runs alone among the things that change this task's worktree or branch. */
  exclusive<Result>(task: Task, run: () => Promise<Result>): Promise<Result>;
  /**
   * Records a request and waits until it is done. `jobs` are the first words of the keys of the jobs that it needs. One
   * of those that failed before is tried again, and one that fails now throws here.
   */
  carryOut(task: Task, request: Event | undefined, jobs: string[], isDone: () => boolean): Promise<void>;
  showStep(task: Task, step: string | undefined): void;
  /** Where a task's logs and verifications lie. */
  filesOf(task: Task, ...names: string[]): string;
  task(id: string): Task;
  /** A task that has its worktree and is not being retired. */
  openTask(id: string): Task;
  /** Takes the id of a seat, or of a task that has one seat. */
  seat(id: string): Seat;
}

/** Makes what the workflows want happen. Recovery after a crash is this same loop. */
export interface Runner {
  /** What an open decision asks now. */
  askOf(decision: Decision): Ask | undefined;
  /** The jobs now running, of one task or of all. */
  running(task?: Task): Job[];
  /**
   * Resolves once the job has run. It follows a running job with its key, and takes the place of a waiting one. It is
   * aborted when its task is no longer open. A failure is logged.
   */
  request(job: RequestedJob, task?: Task): Promise<void>;
}

/** The watcher's hold on running seats, and their way back to it. */
export interface Connections {
  readonly port: number;
  live(seat: Seat): LiveSeat;
  forget(seat: Seat): void;
  /** Waits while the seat is being launched or joined. */
  handle(seat: Seat, signal?: AbortSignal): Promise<SeatHandle>;
  callTool(seat: Seat, name: string, input: unknown, callId?: string): Promise<string>;
}

/** Passes what seats and chats do to the workflows, and the workflows' answers back. */
export interface Sessions {
  /** Chats whose hooks have reached this process, by the CLI's id for them. */
  readonly chats: Map<string, KnownChat>;
  /** Those that serve as seats. */
  readonly chatSeats: Map<string, { seat: Seat; host: SeatHost }>;
  ofSeat(seat: Seat): Session;
  ofChat(chat: Chat): Promise<Session>;
  findChat(id: ChatId, env: Environment): Promise<Chat | undefined>;
  emit(session: Session, event: SessionEvent): void;
  /** The first refusal, if there is one. */
  beforeTool(session: Session, call: ToolCall): Promise<string | undefined>;
  /** All that the workflows have to tell the model at this point. */
  textFor(point: 'beforePrompt' | 'afterTurn', session: Session): Promise<string | undefined>;
}
