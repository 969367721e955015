import type { Cli } from '../../core/candidate';

/** What a CLI asked of the model, in terms that do not depend on the CLI. */
export interface ModelRequest {
  cli: Cli;
  model: string;
  /** The CLI's id for the conversation. */
  session: string;
  /** `headless`: a structured answer is asked for. */
  kind: 'chat' | 'headless';
  /** The newest message from a person or a peer. Tool results and the CLI's own boilerplate are not messages. */
  message: string;
  /** Every such message in the history, oldest first. */
  messages: string[];
  /** How many replies the model has made since `message`. */
  step: number;
  /** The text of the newest tool result, or '' before the first. */
  lastResult: string;
  /** The results of all the tool calls in the model's last reply. */
  results: string[];
  /** '' in the first request of a Claude Code session that a peer's message began: the model is not told until later. */
  cwd: string;
  /** The request as it was sent. */
  body: unknown;
}

export type ModelError = 'authentication' | 'model-missing' | 'quota' | 'server';

export interface Failure {
  error: ModelError;
  /** Makes a quota that of a subscription, which opens again at this time in epoch seconds. */
  resetsAt?: number;
  /** Invites Claude Code to try again after this many seconds. */
  retryAfter?: number;
}

/** One reply of the model. A list is one reply with several parts, such as a text and two tool calls. */
export type Step = Part | Part[] | Failure;

/** Paths are absolute, or relative to the session's folder. */
export type Part =
  /** Ends the turn, unless the reply also calls a tool. */
  | { say: string }
  | { shell: string }
  /** Through the CLI's edit tool. Codex ends the file with a newline. */
  | { write: { path: string; content: string } }
  | { read: string }
  /** An MCP tool. The server defaults to `pair_watch`. */
  | { tool: string; input: object; server?: string }
  /** The CLI's own question tool. */
  | { question: { question: string; options: string[]; multiSelect?: boolean } }
  /** Asks for approval of a plan. Codex has no such tool, and says it. */
  | { plan: string }
  | { answer: object }
  /** An Anthropic content block or an OpenAI output item, sent as it is. A missing id or call id is filled in. */
  | { raw: object };

/** `signal` fires if the CLI stops waiting. */
export type Script = (request: ModelRequest, signal?: AbortSignal) => Step | Promise<Step>;

export interface ScriptedTurn {
  when: RegExp;
  steps: Step[];
}

/**
 * Plays the first turn that matches the newest message, then ends the turn. It keeps no state, so a resumed session
 * and several sessions at once all work. A message that arrives mid-turn takes over from the one before it.
 */
export function turns(list: ScriptedTurn[]): Script {
  return ({ message, step }) => list.find(({ when }) => message.search(when) >= 0)?.steps[step] ?? { say: 'Done.' };
}
