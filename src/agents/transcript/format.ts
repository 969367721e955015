import { posix, win32 } from 'node:path';
import type { Cli } from '../../core/candidate';
import { limits } from '../../core/limits';
import type { CommandFact, RecordPlace, TranscriptFacts } from '../../core/transcript';
import { detached, type Fields } from './values';

/** What has been read of one file. Plain data, so that it can be cached. */
export interface Reading<Memory> {
  facts: TranscriptFacts;
  /** What the format must remember between records. */
  memory: Memory;
}

/** One CLI's transcripts. */
export interface TranscriptFormat<Memory> {
  recognises(record: Fields): boolean;
  newMemory(): Memory;
  /** False for a kind of record that it does not know. */
  read(record: Fields, place: RecordPlace, reading: Reading<Memory>): boolean;
  /** How many agents this session started, less those whose records stand in its own file. */
  delegates(memory: Memory): number;
  /** The transcripts of the agents that this session started. */
  subagentFiles(file: string, memory: Memory): Promise<string[]>;
}

const TAIL_CHARACTERS = 2000;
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

/** The end of an output, where runners print their summary. */
export function tailOf(output: string): string {
  return output.length > TAIL_CHARACTERS ? detached(output.slice(-TAIL_CHARACTERS)) : output;
}

export function addCommand({ commands }: TranscriptFacts, place: RecordPlace, command: string): CommandFact {
  const fact: CommandFact = { file: place.file, line: place.line, time: place.time, command, outcome: 'unknown' };
  const old = commands[commands.push(fact) - 1 - COMMANDS_WITH_OUTPUT];
  if (old?.outputTail !== undefined) old.outputTail = undefined;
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
  // Windows counts a leading slash as absolute too.
  const edit = { ...place, path: win32.isAbsolute(path) ? path : posix.join(cwd ?? '', path) };
  if (failure === undefined) facts.edits.push(edit);
  else {
    facts.failedEdits ??= [];
    facts.failedEdits.push({ ...edit, output: tailOf(failure) });
  }
}

export function addHumanWords({ humanWords }: TranscriptFacts, place: RecordPlace, words: string): void {
  if (words.trim()) humanWords.push({ ...place, text: detached(words.trim().slice(0, limits.messageBytes)) });
}
