import type { Cli } from '../core/candidate';
import { agents } from '.';
import type { Chat, ChatEvent } from './chat';
import { addedContext, HookPayload, outputOf, toolRuling } from './hook-payload';
import { tailOf } from './transcript/format';

export function readChatHook(cli: Cli, raw: unknown): { chat: Chat; event: ChatEvent } | undefined {
  const payload = HookPayload.safeParse(raw).data;
  const event = payload?.session_id && payload.transcript_path && eventOf(cli, payload);
  if (!event) return undefined;
  return { chat: { cli, session: payload.session_id, transcript: payload.transcript_path, cwd: payload.cwd }, event };
}

/** What a hook prints to refuse a call, add to a prompt or keep a turn going. */
export function chatHookOutput({ type }: ChatEvent, text: string): object {
  if (type === 'turn-ended') return { decision: 'block', reason: text };
  return type === 'prompt' ? addedContext(text) : toolRuling('deny', text);
}

/** What a hook prints to spare the person a permission prompt for one of our own tools. */
export function approvalOutput(event: ChatEvent): object | undefined {
  if (event.type !== 'tool-started' || event.call.kind !== 'other') return undefined;
  const isOurs = Object.values(agents).some(
    ({ chats }) => chats.asksAbout && event.call.label.startsWith(chats.asksAbout),
  );
  return isOurs ? toolRuling('allow') : undefined;
}

function eventOf(cli: Cli, payload: HookPayload): ChatEvent | undefined {
  const { hook_event_name: name } = payload;
  const { toolCall } = agents[cli].chats;
  switch (name) {
    case 'SessionStart':
      return { type: 'session', id: payload.session_id, transcript: payload.transcript_path };
    case 'UserPromptSubmit':
      return { type: 'prompt', text: payload.prompt };
    case 'PreToolUse':
      return { type: 'tool-started', call: toolCall(payload) };
    case 'PostToolUse':
    case 'PostToolUseFailure':
      return {
        type: 'tool-ended',
        call: toolCall(payload),
        failed: name !== 'PostToolUse',
        outputTail: tailOf(outputOf(payload).trimEnd()),
      };
    case 'Stop':
      return { type: 'turn-ended', outcome: 'completed', reply: payload.last_assistant_message };
    default:
      return undefined;
  }
}
