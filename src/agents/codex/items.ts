import { parse } from 'shell-quote';
import type { SeatEvent, ToolCall } from '../agent';
import { editCall, TOOL_SERVER } from './hooks';
import type { ItemOf, ThreadItem } from './protocol';

const TAIL_CHARACTERS = 2000;
const OUR_PREFIX = 'pw:';
/** The terminal UI labels what is typed with a version 4 UUID. `codex queue` uses version 7. */
const TYPED = /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[\da-f]{4}-[\da-f]{12}$/;

export const clientIdOf = (messageId: string): string => `${OUR_PREFIX}${messageId}`;

export function messageIdOf({ clientId }: ItemOf<'userMessage'>): string | undefined {
  return clientId?.startsWith(OUR_PREFIX) ? clientId.slice(OUR_PREFIX.length) : undefined;
}

export function senderOf(item: ThreadItem | undefined): 'watcher' | 'human' | 'other' {
  if (item?.type !== 'userMessage') return 'other';
  if (messageIdOf(item)) return 'watcher';
  return TYPED.test(item.clientId ?? '') ? 'human' : 'other';
}

export function textOf({ content }: ItemOf<'userMessage'>): string {
  return content.flatMap(({ text }) => text ?? []).join('\n');
}

export function toolCallOf(item: ThreadItem): ToolCall | undefined {
  switch (item.type) {
    case 'commandExecution':
      return { id: item.id, kind: 'shell', label: bareCommand(item.command), paths: [] };
    case 'fileChange':
      return editCall(
        item.id,
        item.changes.flatMap(({ path, kind }) => (kind.move_path ? [path, kind.move_path] : path)),
      );
    case 'mcpToolCall':
      return { id: item.id, kind: 'other', label: `mcp__${item.server}__${item.tool}`, paths: [] };
    default:
      return undefined;
  }
}

export function toolEnded(item: ThreadItem): SeatEvent | undefined {
  const call = toolCallOf(item);
  if (!call || !('status' in item)) return undefined;
  const output =
    ('aggregatedOutput' in item && item.aggregatedOutput) || ('error' in item && item.error?.message) || '';
  return { type: 'tool-ended', call, failed: item.status !== 'completed', outputTail: output.slice(-TAIL_CHARACTERS) };
}

/** A refusal by the watcher comes back as a result. Only a call that it never answered has a transport error. */
export function missedCall(item: ThreadItem): SeatEvent | undefined {
  if (item.type !== 'mcpToolCall' || item.server !== TOOL_SERVER) return undefined;
  if (!/transport|error sending request|connection/i.test(item.error?.message ?? '')) return undefined;
  return { type: 'tool-call-missed', id: item.id, name: item.tool, input: item.arguments };
}

/** Codex shows a command with the shell that it wraps around it. */
export function bareCommand(command: string): string {
  if (!/^\S*sh -l?c /.test(command)) return command;
  const [, , script, ...rest] = parse(command, (name) => `$${name}`);
  return typeof script === 'string' && rest.length === 0 ? script : command;
}
