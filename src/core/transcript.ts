import type { Cli } from './candidate';

/** Where a fact stands in a transcript. */
export interface RecordPlace {
  file: string;
  line: number;
  /** Epoch milliseconds. Orders facts across files. */
  time?: number;
}

export type CommandOutcome = 'ok' | 'failed' | 'unknown' | 'not-run';

export interface CommandFact extends RecordPlace {
  command: string;
  outcome: CommandOutcome;
  /** The end of the output, where runners print their summary. Only the newest commands keep it. */
  outputTail?: string;
  /** The CLI's record says that this command ran outside its sandbox. */
  unconfined?: boolean;
  /** Read from the text of a script, with no record of its own. It may have run once, often or never. */
  scripted?: boolean;
}

/** A successful edit by an edit tool. Writes through the shell are not seen. */
export interface EditFact extends RecordPlace {
  /** Absolute. */
  path: string;
}

/** Words that a person typed or chose: prompts, slash-command arguments, answers to questions. Never our messages. */
export interface HumanFact extends RecordPlace {
  text: string;
}

export interface TranscriptFacts {
  cli: Cli;
  /** The folder that the session ran in. */
  cwd?: string;
  toolCalls: number;
  commands: CommandFact[];
  edits: EditFact[];
  /** Edits that the tool could not apply, with its complaint. */
  failedEdits?: (EditFact & { output: string })[];
  /** The tools of MCP servers that it called, such as a browser's. Absent when there are none. */
  serverTools?: string[];
  /** Subagents that the session started and whose own records were not found. Absent when there are none. */
  unreadDelegates?: number;
  humanWords: HumanFact[];
  humanPrompts: number;
  outputTokens: number;
  skipped: { unknown: number; broken: number };
}
