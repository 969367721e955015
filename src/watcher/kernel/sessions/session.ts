import type { SeatEvent, ToolCall } from '../../../agents/agent';
import type { Chat, ChatEvent } from '../../../agents/chat';
import type { Cli } from '../../../core/candidate';
import type { Seat } from '../../../core/state';
import type { Environment } from '../../../system/environment';

/** A conversation with an agent: a seat, a chat that the person opened, or a chat that serves as a seat. */
export interface Session {
  /** The seat's id, or else the CLI's id for the chat. */
  id: string;
  cli: Cli;
  /** The file may not exist yet. */
  transcript: string;
  env: Environment;
  seat?: Seat;
  chat?: Chat;
  /** Of a chat that is no seat: its checkout of this repository, while drift watch or edit sync is on for chats. */
  checkout?: string;
}

export type SessionEvent = SeatEvent | ChatEvent | { type: 'tool-refused'; call: ToolCall };

export interface KnownChat {
  chat: Chat;
  /** Codex gives its hooks the whole environment, and MCP servers little. */
  env: Environment;
  /** A hook tells of a prompt at once, but not who wrote it. */
  lastPrompt?: ChatPrompt;
}

export interface ChatPrompt {
  text: string;
  at: number;
}
