import { readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { CommandFact, RecordPlace } from '../../core/transcript';
import { Span } from '../transcript/bytes';
import {
  addCommand,
  addEdit,
  addHumanWords,
  noteServerTool,
  type Reading,
  type TranscriptFormat,
} from '../transcript/format';
import { setOutput } from '../transcript/outputs';
import { contentText, count, type Fields, fields, isFields, list, text } from '../transcript/values';
import { abridge, FACTLESS } from './transcript-abridge';

/** A call whose result holds a fact. */
export type OpenCall =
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

const EDIT_TOOLS = new Set(['Edit', 'MultiEdit', 'Write', 'NotebookEdit']);
const NOT_A_PROMPT = /^\s*(<command-|<local-command-|<bash-|<task-notification|\[Request interrupted)/;
const REFUSAL = /^The user doesn't want to (proceed|take this action)/;
const NOT_RUN = /^(<tool_use_error>|(Exit code \d+\n)?\[(Request|Tool call) interrupted|Interrupted by user)/;

export const claudeFormat: TranscriptFormat<ClaudeMemory> = {
  recognises: ({ type, message, sessionId, leafUuid, messageId }) =>
    type === 'user' || type === 'assistant'
      ? isFields(message)
      : (type === 'attachment' || FACTLESS.has(text(type))) && (sessionId ?? leafUuid ?? messageId) !== undefined,

  newMemory: () => ({
    calls: new Set(),
    open: new Map(),
    tokens: new Map(),
    delegations: new Set(),
    inlineDelegates: 0,
  }),

  opening: Buffer.from('{"parentUuid":'),

  abridge: (line, offset, { memory }) => abridge(line, offset, memory.open),

  read(record, place, reading) {
    reading.facts.cwd ??= text(record.cwd) || undefined;
    if (record.type === 'assistant') readAssistant(fields(record.message), place, reading);
    else if (record.type === 'user') readUser(record, place, reading);
    else if (record.type === 'attachment') {
      const queued = fields(record.attachment);
      const typed = queued.type === 'queued_command' && (queued.commandMode ?? 'prompt') === 'prompt';
      if (typed && !record.isSidechain && fromPerson(queued))
        addHumanWords(reading.facts, place, contentText(queued.prompt));
    } else return FACTLESS.has(text(record.type));
    return true;
  },

  delegates: ({ delegations, inlineDelegates }) => Math.max(0, delegations.size - inlineDelegates),

  async subagentFiles(file) {
    const folder = join(file.replace(/\.jsonl$/, ''), 'subagents');
    const names = await readdir(folder, { recursive: true }).catch(() => []);
    return names
      .filter((name) => /^agent-.*\.jsonl$/.test(basename(name)))
      .sort()
      .map((name) => join(folder, name));
  },
};

/** Older versions record no origin. */
function fromPerson({ origin, isSidechain, isMeta, isCompactSummary }: Fields): boolean {
  return !isSidechain && !isMeta && !isCompactSummary && (fields(origin).kind ?? 'human') === 'human';
}

function readAssistant(message: Fields, place: RecordPlace, reading: Reading<ClaudeMemory>): void {
  const { facts, memory } = reading;
  const messageId = text(message.id) || `line ${place.line}`;
  const counted = memory.tokens.get(messageId) ?? 0;
  const tokens = Math.max(counted, count(fields(message.usage).output_tokens));
  facts.outputTokens += tokens - counted;
  memory.tokens.set(messageId, tokens);

  for (const block of list(message.content).map(fields)) {
    const id = text(block.id);
    if (block.type !== 'tool_use' || memory.calls.has(id)) continue;
    memory.calls.add(id);
    facts.toolCalls++;
    noteServerTool(facts, text(block.name));
    const input = fields(block.input);
    if (block.name === 'Bash') {
      const command = addCommand(reading, place, text(input.command));
      memory.open.set(id, { kind: 'shell', command, background: input.run_in_background === true });
    } else if (EDIT_TOOLS.has(text(block.name))) {
      memory.open.set(id, { kind: 'edit', path: text(input.file_path ?? input.notebook_path) });
    } else if (block.name === 'AskUserQuestion') memory.open.set(id, { kind: 'question' });
    else if (block.name === 'Task' || block.name === 'Agent') memory.delegations.add(id);
  }
}

function readUser(record: Fields, place: RecordPlace, reading: Reading<ClaudeMemory>): void {
  const { content } = fields(record.message);
  const results = list(content)
    .map(fields)
    .filter(({ type }) => type === 'tool_result');
  for (const result of results) readResult(result, record, place, reading);
  if (record.isSidechain && record.parentUuid === null && reading.memory.delegations.size > 0)
    reading.memory.inlineDelegates++;
  if (!fromPerson(record)) return;

  const { facts } = reading;
  const words = contentText(content);
  if (NOT_A_PROMPT.test(words)) {
    const isCommand = words.trimStart().startsWith('<command-');
    if (isCommand) addHumanWords(facts, place, /<command-args>(.*)<\/command-args>/s.exec(words)?.[1] ?? '');
    return;
  }
  if (results.length === 0) facts.humanPrompts++;
  // Beside a result, text is what the person added to an approval, unless the CLI has put it in a tag.
  if (results.length === 0 || !words.startsWith('<')) addHumanWords(facts, place, words);
}

function readResult(
  result: Fields,
  record: Fields,
  place: RecordPlace,
  { facts, memory, unread }: Reading<ClaudeMemory>,
): void {
  const call = memory.open.get(text(result.tool_use_id));
  memory.open.delete(text(result.tool_use_id));
  const output = contentText(result.content);
  const failed = result.is_error === true;
  const refused = failed && REFUSAL.test(output);
  if (failed) memory.delegations.delete(text(result.tool_use_id));
  const denied = refused || record.toolDenialKind !== undefined;
  if (refused) addHumanWords(facts, place, /the user said:\n(.*?)(?:\n\nNote: .*)?$/s.exec(output)?.[1] ?? '');

  if (call?.kind === 'shell') {
    if (failed) call.command.outcome = denied || NOT_RUN.test(output) ? 'not-run' : 'failed';
    else if (!call.background) call.command.outcome = 'ok';
    if (record.sandboxed === false) call.command.unconfined = true;
    setOutput(unread, call.command, result.content instanceof Span ? result.content : output);
  } else if (call?.kind === 'edit') {
    if (!failed || !denied)
      addEdit(facts, place, text(record.cwd) || facts.cwd, call.path, failed ? output : undefined);
  } else if (call?.kind === 'question' && !failed) {
    for (const answer of Object.values(fields(fields(record.toolUseResult).answers)))
      addHumanWords(facts, place, text(answer));
  }
}
