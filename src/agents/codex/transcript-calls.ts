import type { CommandFact, RecordPlace } from '../../core/transcript';
import { addCommand, addEdit, addHumanWords, noteServerTool, type Reading, tailOf } from '../transcript/format';
import { contentText, detached, type Fields, fields, list, parseFields, text } from '../transcript/values';
import { patchedPaths } from './records';
import { scriptCommands } from './transcript-script';

/** A call whose output holds a fact. */
type OpenCall =
  | { kind: 'shell'; command: CommandFact }
  | { kind: 'script'; commands: CommandFact[] }
  | { kind: 'patch'; paths: string[] }
  | { kind: 'question' | 'spawn' };

export interface CallMemory {
  cwd?: string;
  /** This version records each command that a script runs. */
  logsExecutions?: boolean;
  open: Map<string, OpenCall>;
  /** By call id, since a command's own record may come long after its call's output. */
  commands: Map<string, CommandFact>;
  /** Commands and scripts that outlived their call, by the id with which later calls ask about them. */
  processes: Map<string, OpenCall>;
  /** Recent commands seen in scripts, whose own record may yet come. */
  sites: CommandFact[];
  /** Thread ids of subagents. */
  children: Set<string>;
}

const SHELL_TOOLS = new Set(['shell', 'shell_command', 'exec_command']);
const ESCALATED = /sandbox_permissions["']?\s*:\s*["']require_escalated/;
const WAITING_SITES = 100;

export function readCall(call: Fields, place: RecordPlace, reading: Reading<CallMemory>): void {
  reading.facts.toolCalls++;
  noteServerTool(
    reading.facts,
    /mcp__\w+/.exec(`${text(call.namespace)}${text(call.name)} ${text(call.input)}`)?.[0] ?? '',
  );
  const open = openCall(call, place, reading);
  if (open) reading.memory.open.set(text(call.call_id), open);
}

function openCall(call: Fields, place: RecordPlace, reading: Reading<CallMemory>): OpenCall | undefined {
  const { memory } = reading;
  const name = text(call.name);
  const input = parseFields(text(call.arguments)) ?? {};
  if (call.type === 'function_call' && SHELL_TOOLS.has(name)) {
    const command = addCommand(reading.facts, place, commandText(input.cmd ?? input.command) || text(call.arguments));
    if (input.sandbox_permissions === 'require_escalated' || input.with_escalated_permissions)
      command.unconfined = true;
    memory.commands.set(text(call.call_id), command);
    return { kind: 'shell', command };
  }
  switch (name) {
    case 'exec': {
      const found = scriptCommands(text(call.input), !memory.logsExecutions);
      const commands = found.map((command) =>
        Object.assign(addCommand(reading.facts, place, command), { scripted: true }),
      );
      const [only, ...others] = commands;
      if (only && others.length === 0 && ESCALATED.test(text(call.input))) only.unconfined = true;
      memory.sites = memory.sites.concat(commands).slice(-WAITING_SITES);
      return commands.length > 0 ? { kind: 'script', commands } : undefined;
    }
    case 'apply_patch':
      return { kind: 'patch', paths: patchedPaths(text(call.input ?? input.input)).map(detached) };
    case 'write_stdin':
      return memory.processes.get(`session ${Number(input.session_id)}`);
    case 'wait':
      return memory.processes.get(`cell ${text(input.cell_id)}`);
    case 'request_user_input':
      return { kind: 'question' };
    case 'spawn_agent':
      return { kind: 'spawn' };
    default:
      return undefined;
  }
}

export function readCallOutput(result: Fields, place: RecordPlace, { facts, memory }: Reading<CallMemory>): void {
  const call = memory.open.get(text(result.call_id));
  if (!call) return;
  memory.open.delete(text(result.call_id));
  const { header, output, exitCode, json } = splitOutput(contentText(result.output));
  const [, kind, id] = /running with (session|cell) ID (\d+)/.exec(header) ?? [];
  if (kind) memory.processes.set(detached(`${kind} ${id}`), call);

  if (call.kind === 'shell') {
    if (header.startsWith('failed to parse function arguments') && !call.command.outputTail)
      call.command.outcome = 'not-run';
    progress(call.command, exitCode, output);
  } else if (call.kind === 'script') {
    // Only a script with one command shows whose output it has, and that is news only if the command has no record.
    const [only, other] = call.commands;
    if (!only?.scripted || other) return;
    // "Script completed" says nothing of its exit code.
    if (header.startsWith('Script failed') && output.includes('Command blocked by')) only.outcome = 'not-run';
    const printed = parseFields(output.trim());
    progress(only, printed?.exit_code, text(printed?.output ?? output));
  } else if (call.kind === 'patch') {
    for (const path of call.paths) addEdit(facts, place, memory.cwd, path, exitCode === 0 ? undefined : output);
  } else if (call.kind === 'spawn') {
    if (text(json?.agent_id)) memory.children.add(text(json?.agent_id));
  } else {
    const answers = Object.values(fields(json?.answers)).flatMap((answer) => list(fields(answer).answers));
    for (const answer of answers) addHumanWords(facts, place, text(answer));
  }
}

/** A command's own record, written when it ends. It outranks what its call's output said. */
export function readExecution(event: Fields, place: RecordPlace, reading: Reading<CallMemory>): void {
  const { memory } = reading;
  if (event.source === 'unified_exec_interaction') return;
  const id = text(event.call_id ?? event.id);
  const line = commandText(event.command);
  let command = memory.commands.get(id);
  if (!command) {
    if (event.source === 'user_shell') return;
    const waiting = memory.sites.findLastIndex((repo) => repo.command === line && repo.outcome === 'unknown');
    command = (waiting >= 0 && memory.sites.splice(waiting, 1)[0]) || addCommand(reading.facts, place, line);
    // In older versions only a direct call is a command of the session.
    command.scripted = event.type === 'CommandExecution' ? undefined : true;
  }
  memory.commands.delete(id);
  if (event.status === 'declined') command.outcome = 'not-run';
  else if (typeof event.exit_code === 'number') command.outcome = event.exit_code === 0 ? 'ok' : 'failed';
  if (text(event.aggregated_output)) command.outputTail = tailOf(text(event.aggregated_output));
}

function progress(command: CommandFact, exitCode: unknown, output: string): void {
  if (command.outcome !== 'unknown' && command.outputTail) return;
  command.outputTail = tailOf((command.outputTail ?? '') + output);
  if (command.outcome === 'unknown' && typeof exitCode === 'number') command.outcome = exitCode === 0 ? 'ok' : 'failed';
}

/** Output is JSON with metadata, or a header and then "Output:". What follows that is the command's, and may say anything. */
function splitOutput(whole: string): { header: string; output: string; exitCode?: unknown; json?: Fields } {
  const json = whole.startsWith('{') ? parseFields(whole) : undefined;
  if (json) return { header: '', output: text(json.output), exitCode: fields(json.metadata).exit_code, json };
  const at = whole.indexOf('Output:\n');
  const header = at === -1 ? whole : whole.slice(0, at);
  const code = /^(?:Process exited with code|Exit code:) (-?\d+)/m.exec(header)?.[1];
  return { header, output: at === -1 ? whole : whole.slice(at + 'Output:\n'.length), exitCode: code && Number(code) };
}

/** The script of `bash -lc SCRIPT`, or the words of any other argument vector. */
function commandText(command: unknown): string {
  if (!Array.isArray(command)) return text(command);
  const words = command.map(text);
  return words.length === 3 && /^-(l?c|Command)$/.test(words[1] ?? '') ? (words[2] ?? '') : words.join(' ');
}
