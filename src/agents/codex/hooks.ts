import { rmSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { quote } from 'shell-quote';
import * as z from 'zod';
import type { SeatHost, SeatSpec, ToolCall } from '../agent';
import { patchedPaths } from './records';

export const TOOL_SERVER = 'pair_watch';
const TIMEOUT_SECONDS = 30;

const common = { session_id: z.string() };
const promptHook = z.object({ ...common, hook_event_name: z.literal('UserPromptSubmit') });
const toolHook = z.object({
  ...common,
  hook_event_name: z.literal('PreToolUse'),
  cwd: z.string(),
  tool_name: z.string(),
  tool_use_id: z.string(),
  tool_input: z.object({ command: z.string() }).catch({ command: '' }),
});
export const hookPayload = z.discriminatedUnion('hook_event_name', [promptHook, toolHook]);

const reviveScript = ({ privateDir }: SeatSpec): string => join(privateDir, 'codex-revive.sh');

/** The frequent hooks travel over the seat's MCP connection, which costs no process and fails open at once. */
export function hookDefinitions(spec: SeatSpec): object {
  const relay = (payload: z.ZodObject): object => ({
    type: 'mcp_tool',
    server: TOOL_SERVER,
    tool: 'hook',
    input: Object.fromEntries(Object.keys(payload.shape).map((field) => [field, `\${${field}}`])),
    timeout: TIMEOUT_SECONDS,
  });
  const revive = { type: 'command', command: quote(['/bin/sh', reviveScript(spec)]), timeout: TIMEOUT_SECONDS };
  return {
    UserPromptSubmit: [{ hooks: [relay(promptHook), { ...revive, async: true }] }],
    PreToolUse: [{ hooks: [relay(toolHook)] }, { matcher: `^mcp__${TOOL_SERVER}__`, hooks: [revive] }],
    Stop: [{ hooks: [{ ...revive, async: true }] }],
  };
}

const ownerFile = ({ privateDir }: SeatSpec): string => join(privateDir, 'codex-watcher.pid');

/** Names this process as the seat's watcher. While it lives, the revive hook starts nothing. */
export async function claimSeat(spec: SeatSpec): Promise<void> {
  const script = [
    // In a container, a dead watcher may never be collected, and then still takes signals.
    `read -r pid < ${quote([ownerFile(spec)])} && kill -0 "$pid" && ! grep -q ') Z ' "/proc/$pid/stat" && exit 0`,
    // The watcher must not keep its files in the folder that the seat can write.
    spec.env.TMPDIR ? `TMPDIR=${quote([spec.env.TMPDIR])}` : 'unset TMPDIR',
    quote(spec.reviveCommand),
  ];
  await writeFile(reviveScript(spec), ['exec </dev/null >/dev/null 2>&1', ...script, 'exit 0\n'].join('\n'));
  await writeFile(ownerFile(spec), `${process.pid}\n`);
}

export function releaseSeat(spec: SeatSpec): void {
  rmSync(ownerFile(spec), { force: true });
}

export async function answerHook(payload: z.infer<typeof hookPayload>, host: SeatHost): Promise<object> {
  const hookEventName = payload.hook_event_name;
  if (payload.hook_event_name === 'UserPromptSubmit') {
    const additionalContext = await host.beforePrompt();
    return additionalContext ? { hookSpecificOutput: { hookEventName, additionalContext } } : {};
  }
  const permissionDecisionReason = await refusal(payload, host);
  if (!permissionDecisionReason) return {};
  return { hookSpecificOutput: { hookEventName, permissionDecision: 'deny', permissionDecisionReason } };
}

async function refusal(payload: z.infer<typeof toolHook>, host: SeatHost): Promise<string | undefined> {
  // A thread that the terminal UI opens gets tools that read, start and write to the user's other threads.
  if (/^(mcp__)?codex_tui/.test(payload.tool_name)) return 'A Pair Watch seat keeps to its own conversation.';
  const call = writingCall(payload);
  return call && host.beforeTool(call);
}

function writingCall({ tool_name, tool_use_id, tool_input, cwd }: z.infer<typeof toolHook>): ToolCall | undefined {
  const call = toolCall(tool_use_id, tool_name, tool_input.command, cwd);
  const isForeign = tool_name.startsWith('mcp__') && !tool_name.startsWith(`mcp__${TOOL_SERVER}__`);
  return call.kind !== 'other' || isForeign ? call : undefined;
}

/** A hook's `command` is the shell's command, or the text of a patch. */
export function toolCall(id: string, name: string, command: string, cwd: string): ToolCall {
  if (name === 'Bash') return { id, kind: 'shell', label: command, paths: [] };
  if (name !== 'apply_patch') return { id, kind: 'other', label: name, paths: [] };
  return editCall(
    id,
    patchedPaths(command).map((path) => resolve(cwd, path)),
  );
}

export function editCall(id: string, paths: string[]): ToolCall {
  return { id, kind: 'edit', label: `Edit ${paths.join(', ')}`, paths };
}
