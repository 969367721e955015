import { posix, win32 } from 'node:path';
import type { Cli } from '../../core/candidate';
import { limits } from '../../core/limits';
import type { CommandFact, RecordPlace, TranscriptFacts } from '../../core/transcript';
import { setOutput, tailOf, type UnreadOutputs } from './outputs';
import { detached, type Fields } from './values';

/** What has been read of one file. Plain data, so that it can be cached. */
export interface Reading<Memory> {
  facts: TranscriptFacts;
  /** What the format must remember between records. */
  memory: Memory;
  unread: UnreadOutputs;
}

/** One CLI's transcripts. */
export interface TranscriptFormat<Memory> {
  recognises(record: Fields): boolean;
  newMemory(): Memory;
  /** How each record that can hold a fact begins. */
  opening: Buffer;
  /**
   * The part of a record that holds facts, found without parsing the rest, or `NO_FACTS`. A command's output stands in
   * it as a `Span`. Undefined if the line is wanted whole, or is not laid out as expected.
   */
  abridge(line: Buffer, offset: number, reading: Reading<Memory>): Fields | undefined;
  /** False for a kind of record that it does not know. */
  read(record: Fields, place: RecordPlace, reading: Reading<Memory>): boolean;
  /** How many agents this session started, less those whose records stand in its own file. */
  delegates(memory: Memory): number;
  /** The transcripts of the agents that this session started. */
  subagentFiles(file: string, memory: Memory): Promise<string[]>;
}

export const NO_FACTS: Fields = {};
/** The audit asks about the last runs, so older output is let go. */
const COMMANDS_WITH_OUTPUT = 500;

export function noFacts(cli: Cli): TranscriptFacts {
  return {
    cli,
    toolCalls: 0,
    commands: [],
    edits: [],
    humanWords: [],
    humanPrompts: 0,
    outputTokens: 0,
    skipped: { unknown: 0, broken: 0 },
  };
}

export function addCommand(
  { facts: { commands }, unread }: Reading<unknown>,
  place: RecordPlace,
  command: string,
): CommandFact {
  const fact: CommandFact = { file: place.file, line: place.line, time: place.time, command, outcome: 'unknown' };
  const old = commands[commands.push(fact) - 1 - COMMANDS_WITH_OUTPUT];
  if (old && (old.outputTail !== undefined || unread.has(old))) setOutput(unread, old, undefined);
  return fact;
}

/** Our own tools look at nothing, so they are left out. */
export function noteServerTool(facts: TranscriptFacts, name: string): void {
  if (!name.startsWith('mcp__') || /^mcp__pair/.test(name) || facts.serverTools?.includes(name)) return;
  facts.serverTools = [...(facts.serverTools ?? []), detached(name)];
}

/** With a `failure`, the edit was not applied. */
export function addEdit(
  facts: TranscriptFacts,
  place: RecordPlace,
  cwd: string | undefined,
  path: string,
  failure?: string,
): void {
  if (!path) return;
  const edit = { ...place, path: isAbsolute(path) ? path : posix.join(cwd ?? '', path) };
  if (failure === undefined) facts.edits.push(edit);
  else {
    facts.failedEdits ??= [];
    facts.failedEdits.push({ ...edit, output: tailOf(failure) });
  }
}

/** Windows counts a leading slash as absolute too. */
export const { isAbsolute } = win32;

export function addHumanWords({ humanWords }: TranscriptFacts, place: RecordPlace, words: string): void {
  if (words.trim()) humanWords.push({ ...place, text: detached(words.trim().slice(0, limits.messageBytes)) });
}
