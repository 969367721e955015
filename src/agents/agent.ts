import type { Candidate, ModelFailure } from '../core/candidate';
import type { Confinement } from '../core/confinement';
import type { Question } from '../core/questions';
import type { LimitWindow, Usage } from '../core/usage';
import type { Environment } from '../system/environment';
import type { Repository } from '../system/git';

/** Why a CLI cannot serve as a seat. */
export interface CliProblem {
  kind: 'missing' | 'broken' | 'unsupported' | 'forbidden' | 'logged-out';
  message: string;
  remedy: string;
  command?: string;
}

export interface CliProbe {
  /** Absent when the CLI was not found. */
  path?: string;
  version?: string;
  problem?: CliProblem;
  /** How a seat will differ from the user's own sessions, and what in their settings runs outside the sandbox. */
  notes: string[];
}

export interface SeatSpec {
  /** Also the name of its tmux session. */
  id: string;
  candidate: Candidate;
  repository: Repository;
  worktree: string;
  /** A folder inside the worktree, where the CLI starts. Absent: it starts at the top. */
  subfolder?: string;
  /** The adapter's own files for this seat. Exists, is hidden from the seat, and outlives the watcher. */
  privateDir: string;
  /** Exists, is short enough for a socket with a 20-byte name, and is hidden from the seat. */
  socketDir: string;
  /** Exists, is short, and is writable by the seat. */
  tempDir: string;
  tmuxSocket: string;
  confinement: Confinement;
  /** The worktree cannot be written, as no plan is approved yet. */
  readsOnly?: boolean;
  /** Files that will come with the first message. */
  attachments?: string[];
  /** The whole environment of the CLI. */
  env: Environment;
  /** Added for the commands that the seat runs: package caches, ports. */
  commandEnv: Environment;
  /** Appended to the CLI's system prompt. */
  instructions: string;
  /** The watcher's loopback server. The token is this seat's credential. */
  endpoint: { port: number; token: string };
  /** Stable path of the hook entry, an executable. */
  hookProgram: string;
  /** Argument vector that starts the watcher if it is not running. */
  reviveCommand: string[];
  session?: { id: string; fork?: boolean };
  /** The person's own words, with which the first message will begin. Nothing is done with them until it is delivered. */
  firstPrompt?: string;
}

export interface Message {
  /** A UUID. */
  id: string;
  text: string;
  /** Files that its text names, for a CLI that can show them to the model. */
  attachments?: string[];
  /** It passes on what the person wrote or chose. */
  fromPerson?: boolean;
}

export interface SeatHost {
  /** Events that carry an id may repeat after `reattach`; the watcher drops repeats. */
  emit(event: SeatEvent): void;
  /** Asked before each tool call that could write. A returned text refuses the call and is shown to the model. */
  beforeTool(call: ToolCall): Promise<string | undefined>;
  /** Asked before a prompt reaches the model. A returned text is added to its context. */
  beforePrompt(): Promise<string | undefined>;
}

export interface ToolCall {
  id: string;
  kind: 'shell' | 'edit' | 'other';
  /** The command, or the tool's name and subject. */
  label: string;
  /** Absolute paths that an edit writes. */
  paths: string[];
}

export type SeatEvent =
  /** At the start, and again after /clear, /new or /resume. */
  | { type: 'session'; id: string; transcript: string; model?: string; effort?: string }
  /**
   * It can take a message and has our tools. `untrusted`: it started without the person having trusted the folder.
   * `unhooked`: its hooks are off, so `beforeTool` is never asked.
   */
  | { type: 'ready'; untrusted?: boolean; unhooked?: boolean }
  /** `human`: the person's own prompt began it. */
  | { type: 'turn-started'; by: 'watcher' | 'human' | 'other' }
  /** Not emitted while background work will wake the CLI again. */
  | { type: 'turn-ended'; outcome: 'completed' | 'interrupted'; reply?: string }
  | { type: 'turn-ended'; outcome: 'failed'; failure: ModelFailure }
  | { type: 'tool-started'; call: ToolCall }
  | { type: 'tool-ended'; call: ToolCall; failed: boolean; outputTail: string }
  /** The CLI is retrying its API. */
  | { type: 'retrying'; message: string }
  /** The CLI's own record shows that a person typed this. */
  | { type: 'human-typed'; id: string; text: string }
  /** The CLI's own record shows that the model was given this message. */
  | { type: 'message-delivered'; id: string }
  | { type: 'prompt-opened'; prompt: SeatPrompt }
  /** Answered or dismissed in the terminal. `answers` holds the person's choices, where the CLI records them. */
  | { type: 'prompt-closed'; id: string; answers?: string[] }
  /** A call to one of our tools that failed because no watcher was listening. */
  | { type: 'tool-call-missed'; id: string; name: string; input: unknown }
  /** Totals for the current session. */
  | { type: 'usage'; tokens: number }
  | { type: 'limits'; windows: LimitWindow[] }
  | { type: 'exited'; reason: string; lastScreen: string };

/** Something that the CLI itself asks the person. */
export interface SeatPrompt {
  /** The same prompt has the same id after `reattach`; no other prompt of this seat ever has it. */
  id: string;
  kind: 'question' | 'plan' | 'permission' | 'startup';
  questions: Question[];
}

export interface Seat {
  /**
   * Hands a message to the CLI's own channel, unless the CLI's record already has this id. Resolves once
   * handed over; `message-delivered` follows. Throws if the channel is closed.
   */
  deliver(message: Message): Promise<void>;
  /** One answer for each question: an option, options joined by ", ", or free text. Does nothing if the prompt has closed. */
  answer(promptId: string, answers: string[]): Promise<void>;
  interrupt(): Promise<void>;
  /** The seat's hook reached the watcher. The result is the hook's output. `signal` fires if the hook is killed. */
  hook(payload: unknown, signal: AbortSignal): Promise<unknown>;
  /** A CLI has listed our tools. `launch` is its `LAUNCH_HEADER`, as the request may outlive the run that made it. */
  toolsListed(launch: string | undefined): void;
  /** Ends the CLI and its child processes. Emits nothing more. */
  stop(): Promise<void>;
  /** Lets go of the seat and leaves it running. */
  detach(): void;
}

/** An MCP server on loopback, known to the model as `review`, all of whose tools the model may call. */
export interface HeadlessTools {
  url: string;
  headers: Record<string, string>;
}

export interface HeadlessRequest {
  candidate: Candidate;
  /** Its working folder. The CLI loads project instructions and configuration from here and nowhere else. */
  cwd: string;
  /** Other folders that it may read. */
  readable: string[];
  hidden: string[];
  prompt: string;
  /** JSON Schema of the answer. The caller validates. */
  schema: object;
  tools?: HeadlessTools;
  env: Environment;
  timeoutMs: number;
  /** Called once, however the run ends. */
  onUsage?(usage: Usage): void;
  signal?: AbortSignal;
}

export type HeadlessResult =
  | { outcome: 'answered'; answer: unknown }
  | { outcome: 'prose'; text: string }
  | { outcome: 'failed'; failure: ModelFailure };
