import { parse } from 'shell-quote';
import type { SeatEvent, ToolCall } from '../agent';
import { tailOf } from '../transcript/format';
import { editCall, TOOL_SERVER } from './hooks';
import type { ItemOf, ThreadItem } from './protocol';
import { labelOf } from './records';

export function senderOf(item: ThreadItem | undefined): 'watcher' | 'human' | 'other' {
  return item?.type === 'userMessage' ? (labelOf(item.clientId) ?? 'other') : 'other';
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
  return { type: 'tool-ended', call, failed: item.status !== 'completed', outputTail: tailOf(output) };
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
