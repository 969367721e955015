import { rmSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { quote } from 'shell-quote';
import type { SeatHost, SeatSpec, ToolCall } from '../agent';
import { addedContext, type HookPayload, toolRuling, WEEK_SECONDS } from '../hook-payload';
import { patchedPaths } from './records';

export const TOOL_SERVER = 'pair_watch';
const TIMEOUT_SECONDS = 30;

const PROMPT_FIELDS = ['hook_event_name', 'session_id'];
const TOOL_FIELDS = [...PROMPT_FIELDS, 'cwd', 'tool_name', 'tool_use_id', 'tool_input'];

const reviveScript = ({ privateDir }: SeatSpec): string => join(privateDir, 'codex-revive.sh');

/** The frequent hooks travel over the seat's MCP connection, which costs no process and fails open at once. */
export function hookDefinitions(spec: SeatSpec): object {
  const relay = (fields: string[], timeout = TIMEOUT_SECONDS): object => ({
    type: 'mcp_tool',
    server: TOOL_SERVER,
    tool: 'hook',
    input: Object.fromEntries(fields.map((field) => [field, `\${${field}}`])),
    timeout,
  });
  const revive = { type: 'command', command: quote(['/bin/sh', reviveScript(spec)]), timeout: TIMEOUT_SECONDS };
  return {
    UserPromptSubmit: [{ hooks: [relay(PROMPT_FIELDS), { ...revive, async: true }] }],
    // A call waits here for set-up, and for the person if that fails.
    PreToolUse: [{ hooks: [relay(TOOL_FIELDS, WEEK_SECONDS)] }, { matcher: `^mcp__${TOOL_SERVER}__`, hooks: [revive] }],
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

export async function answerHook(payload: HookPayload, host: SeatHost): Promise<object> {
  const { hook_event_name: event, tool_name: name } = payload;
  if (event === 'UserPromptSubmit') return addedContext(await host.beforePrompt());
  // A thread that the terminal UI opens gets tools that read, start and write to the user's other threads.
  if (/^(mcp__)?codex_tui/.test(name)) return toolRuling('deny', 'A Pair Watch seat keeps to its own conversation.');
  const call = toolCall(payload);
  const isForeign = name.startsWith('mcp__') && !name.startsWith(`mcp__${TOOL_SERVER}__`);
  const refusal = (call.kind !== 'other' || isForeign) && (await host.beforeTool(call));
  return refusal ? toolRuling('deny', refusal) : {};
}

/** A hook's `command` is the shell's command, or the text of a patch. */
export function toolCall({ tool_use_id: id, tool_name: name, tool_input, cwd }: HookPayload): ToolCall {
  const command = String(tool_input.command ?? '');
  if (name === 'Bash') return { id, kind: 'shell', label: command, paths: [] };
  if (name !== 'apply_patch') return { id, kind: 'other', label: name, paths: [] };
  const paths = patchedPaths(command).map((path) => resolve(cwd, path));
  return editCall(id, paths);
}

export function editCall(id: string, paths: string[]): ToolCall {
  return { id, kind: 'edit', label: `Edit ${paths.join(', ')}`, paths };
}
