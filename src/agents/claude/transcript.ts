import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { CommandFact, RecordPlace } from '../../core/transcript';
import {
  addCommand,
  addEdit,
  addHumanWords,
  noteServerTool,
  type Reading,
  type TranscriptFormat,
  tailOf,
} from '../transcript/format';
import { type Fields, isFields, text } from '../transcript/values';
import { decode, type Fact } from './records';
import { EDIT_TOOLS, SHELL_TOOLS, type ToolEnd, type ToolUse } from './tool-calls';

/** A call whose result holds a fact. */
type OpenCall =
  { kind: 'shell'; command: CommandFact; background: boolean } | { kind: 'edit'; path: string } | { kind: 'question' };

export interface ClaudeMemory {
  calls: Set<string>;
  open: Map<string, OpenCall>;
  /** A message is logged once for each of its blocks, with a growing count. */
  tokens: Map<string, number>;
  /** Ids of the calls that started a subagent. */
  delegations: Set<string>;
  /** Older versions log a subagent in its parent's file. */
  inlineDelegates: number;
}

/** Any other kind of record is counted as unknown. */
const OTHER_KINDS = new Set(
  `attachment system summary progress queue-operation call-started declined-call cost-state tools-used api-request
  api-request-blob api-request-shape api-request-route file-history-snapshot file-history-delta last-prompt mode
  permission-mode custom-title ai-title agent-name agent-color agent-setting atis-latch pr-link tag worktree-state`.split(
    /\s+/,
  ),
);
const REFUSAL = /^The user doesn't want to (proceed|take this action)/;
const NOT_RUN = /^(<tool_use_error>|(Exit code \d+\n)?\[(Request|Tool call) interrupted|Interrupted by user)/;

export const transcripts: TranscriptFormat<ClaudeMemory> = {
  recognises: ({ type, message, sessionId, leafUuid, messageId }) =>
    type === 'user' || type === 'assistant'
      ? isFields(message)
      : OTHER_KINDS.has(text(type)) && (sessionId ?? leafUuid ?? messageId) !== undefined,

  newMemory: () => ({
    calls: new Set(),
    open: new Map(),
    tokens: new Map(),
    delegations: new Set(),
    inlineDelegates: 0,
  }),

  read(record, place, reading) {
    const { facts, memory } = reading;
    facts.cwd ??= text(record.cwd) || undefined;
    for (const fact of decode(record)) {
      if (fact.kind === 'reply') countTokens(fact, place, reading);
      if (fact.kind === 'tool-use') readCall(fact.use, place, reading);
      if (fact.kind === 'tool-end') readResult(fact.end, record, place, reading);
      if (fact.kind !== 'typed') continue;
      facts.humanPrompts += Number(fact.isPrompt);
      addHumanWords(facts, place, fact.text);
    }
    const opensSubagent = record.type === 'user' && record.isSidechain && record.parentUuid === null;
    if (opensSubagent && memory.delegations.size > 0) memory.inlineDelegates++;
    return record.type === 'user' || record.type === 'assistant' || OTHER_KINDS.has(text(record.type));
  },

  delegates: ({ delegations, inlineDelegates }) => Math.max(0, delegations.size - inlineDelegates),

  subagentFiles,
};

export async function subagentFiles(file: string): Promise<string[]> {
  const folder = join(file.replace(/\.jsonl$/, ''), 'subagents');
  const names = existsSync(folder) ? await readdir(folder, { recursive: true }) : [];
  return names
    .filter((name) => /^agent-.*\.jsonl$/.test(basename(name)))
    .sort()
    .map((name) => join(folder, name));
}

function countTokens(
  reply: Fact & { kind: 'reply' },
  { line }: RecordPlace,
  { facts, memory }: Reading<ClaudeMemory>,
): void {
  const id = reply.messageId || `line ${line}`;
  const counted = memory.tokens.get(id) ?? 0;
  facts.outputTokens += Math.max(0, reply.outputTokens - counted);
  memory.tokens.set(id, Math.max(counted, reply.outputTokens));
}

function readCall({ id, name, input }: ToolUse, place: RecordPlace, { facts, memory }: Reading<ClaudeMemory>): void {
  if (memory.calls.has(id)) return;
  memory.calls.add(id);
  facts.toolCalls++;
  noteServerTool(facts, name);
  if (SHELL_TOOLS.includes(name)) {
    const background = name === 'Monitor' || input.run_in_background === true;
    memory.open.set(id, { kind: 'shell', command: addCommand(facts, place, text(input.command)), background });
  } else if (EDIT_TOOLS.includes(name)) {
    memory.open.set(id, { kind: 'edit', path: text(input.file_path ?? input.notebook_path) });
  } else if (name === 'AskUserQuestion') memory.open.set(id, { kind: 'question' });
  else if (name === 'Task' || name === 'Agent') memory.delegations.add(id);
}

function readResult(end: ToolEnd, record: Fields, place: RecordPlace, { facts, memory }: Reading<ClaudeMemory>): void {
  const { id, failed, output, answers = {} } = end;
  const call = memory.open.get(id);
  memory.open.delete(id);
  const refused = failed && REFUSAL.test(output);
  if (failed) memory.delegations.delete(id);
  const denied = refused || record.toolDenialKind !== undefined;
  if (refused) addHumanWords(facts, place, /the user said:\n(.*?)(?:\n\nNote: .*)?$/s.exec(output)?.[1] ?? '');

  if (call?.kind === 'shell') {
    if (failed) call.command.outcome = denied || NOT_RUN.test(output) ? 'not-run' : 'failed';
    else if (!call.background) call.command.outcome = 'ok';
    if (record.sandboxed === false) call.command.unconfined = true;
    call.command.outputTail = tailOf(output);
  } else if (call?.kind === 'edit') {
    if (!failed || !denied)
      addEdit(facts, place, text(record.cwd) || facts.cwd, call.path, failed ? output : undefined);
  } else if (call?.kind === 'question' && !failed) {
    for (const answer of Object.values(answers)) addHumanWords(facts, place, answer);
  }
}
