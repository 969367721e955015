import * as z from 'zod';
import type { Cli } from '../core/candidate';
import type { ToolCall } from './agent';
import type { Chat, ChatEvent } from './chat';
import { toolCall as claudeCall, PLUGIN_TOOLS } from './claude/tool-calls';
import { toolCall as codexCall } from './codex/hooks';
import { tailOf } from './transcript/format';

const text = z.string().optional().catch(undefined);
/** Both CLIs give hooks the same fields. */
const Payload = z.object({
  hook_event_name: z.string(),
  session_id: z.string(),
  transcript_path: z.string(),
  cwd: z.string(),
  source: z.string().catch(''),
  prompt: z.string().catch(''),
  tool_use_id: z.string().catch(''),
  tool_name: z.string().catch(''),
  tool_input: z.record(z.string(), z.unknown()).catch({}),
  tool_response: z
    .union([z.string(), z.object({ stdout: text, stderr: text }).transform((out) => Object.values(out).join('\n'))])
    .catch(''),
  error: text,
  last_assistant_message: text,
  stop_hook_active: z.boolean().catch(false),
});
type Payload = z.infer<typeof Payload>;

export function readChatHook(cli: Cli, raw: unknown): { chat: Chat; event: ChatEvent } | undefined {
  const payload = Payload.safeParse(raw).data;
  const event = payload && eventOf(cli, payload);
  if (!event) return undefined;
  return { chat: { cli, session: payload.session_id, transcript: payload.transcript_path, cwd: payload.cwd }, event };
}

/** What a hook prints to refuse a call, add to a prompt or keep a turn going. */
export function chatHookOutput({ type }: ChatEvent, text: string): object {
  if (type === 'turn-ended') return { decision: 'block', reason: text };
  if (type === 'prompt') return { hookSpecificOutput: { hookEventName: 'UserPromptSubmit', additionalContext: text } };
  return {
    hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason: text },
  };
}

/** What a hook prints to spare the person a permission prompt for one of our own tools. Codex has that in the manifest. */
export function approvalOutput(event: ChatEvent): object | undefined {
  if (event.type !== 'tool-started' || event.call.kind !== 'other' || !event.call.label.startsWith(PLUGIN_TOOLS))
    return undefined;
  return { hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'allow' } };
}

function eventOf(cli: Cli, payload: Payload): ChatEvent | undefined {
  const { hook_event_name: name, error, tool_response } = payload;
  switch (name) {
    case 'SessionStart':
      return { type: 'session', source: payload.source };
    case 'UserPromptSubmit':
      return { type: 'prompt', text: payload.prompt };
    case 'PreToolUse':
      return { type: 'tool-started', call: callOf(cli, payload) };
    case 'PostToolUse':
    case 'PostToolUseFailure':
      return {
        type: 'tool-ended',
        call: callOf(cli, payload),
        failed: cli === 'claude' ? name !== 'PostToolUse' : undefined,
        outputTail: tailOf((error ?? tool_response).trimEnd()),
      };
    case 'Stop':
      return { type: 'turn-ended', reply: payload.last_assistant_message, continued: payload.stop_hook_active };
    default:
      return undefined;
  }
}

function callOf(cli: Cli, { tool_use_id: id, tool_name: name, tool_input: input, cwd }: Payload): ToolCall {
  return cli === 'claude' ? claudeCall({ id, name, input }, cwd) : codexCall(id, name, String(input.command), cwd);
}
