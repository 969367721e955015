import type { Cli } from '../core/candidate';
import type { Environment } from '../system/environment';
import type { Message, SeatEvent, ToolCall } from './agent';
import type { HookPayload } from './hook-payload';
import type { Follower } from './transcript/follow';

/** A conversation that the person opened themselves. We neither launch nor end it. */
export interface Chat {
  cli: Cli;
  session: string;
  /** The file may not exist yet. */
  transcript: string;
  cwd: string;
}

export type ChatId = Pick<Chat, 'cli' | 'session'>;

/** What a chat's hooks tell. An interrupted turn has no end, and with Codex a failed call does not show as failed. */
export type ChatEvent =
  | Extract<SeatEvent, { type: 'session' | 'tool-started' | 'tool-ended' | 'turn-ended' }>
  /** Hooks do not say who wrote a prompt. Only the transcript shows that a person did. */
  | { type: 'prompt'; text: string };

/** How Pair Watch reaches one CLI's ordinary chats. */
export interface ChatRoute {
  /** Looks up exactly this id or name. Throws if several chats have that name. */
  find(named: string, env: Environment): Promise<Chat | undefined>;
  /** In the MCP server: the session that made the call with this `_meta`. */
  calling(meta: Record<string, unknown>, env: Environment): Promise<string | undefined>;
  /** Hands a message to the CLI's own channel, which wakes an idle chat. Throws if it cannot. */
  post(chat: ChatId, message: Message, env: Environment): Promise<void>;
  /** Reads the transcript from its start and then as it grows: turns, what a person typed, and our messages. */
  follow(chat: Chat, listener: (event: SeatEvent, at: number) => void): Follower;
  /** Whether the model has begun a reply since then, and so has read the tool results of that time. For seats too. */
  repliedSince(transcript: string, time: number): Promise<boolean>;
  toolCall(hook: HookPayload): ToolCall;
  /** How the names of our own tools begin, if the CLI would ask the person about each call of one. */
  asksAbout?: string;
  /** The arguments that open a lead chat with nothing installed. */
  leadArguments(spec: LeadSpec): Promise<string[]>;
}

export interface LeadSpec {
  /** The folder of our plugin. */
  plugin: string;
  goal: string;
  cwd: string;
  env: Environment;
}
