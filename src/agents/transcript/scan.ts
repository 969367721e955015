import { type Cli, clis } from '../../core/candidate';
import { PairWatchError } from '../../core/errors';
import { claudeFormat } from '../claude/transcript';
import { codexFormat } from '../codex/transcript';
import { noFacts, type Reading, type TranscriptFormat } from './format';
import { LineReader } from './lines';
import { parseFields, text } from './values';

export const formats: Record<Cli, TranscriptFormat<unknown>> = { claude: claudeFormat, codex: codexFormat };

/** How far one file has been read. Plain data, so that it can be cached. */
export interface Scan {
  offset: number;
  newlines: number;
  skipped: { unknown: number; broken: number };
  /** Absent until a record shows which CLI wrote the file. */
  reading?: Reading<unknown>;
}

const SHORT_LINE_BYTES = 512;
const CLOSING_BRACE = 125;
const LINES_TO_RECOGNISE = 200;
const decoder = new TextDecoder();

export function newScan(): Scan {
  return { offset: 0, newlines: 0, skipped: { unknown: 0, broken: 0 } };
}

export function notATranscript(file: string): PairWatchError {
  return new PairWatchError(
    'input',
    `${file} is not a transcript of Claude Code or Codex.`,
    'Name a .jsonl file from ~/.claude/projects or ~/.codex/sessions.',
  );
}

/** Reads what was added to the file. True if it ends in half a record, which the next call reads again. */
export async function advance(file: string, scan: Scan): Promise<boolean> {
  const reader = new LineReader(file, scan.offset);
  await reader.read((line, end) => {
    if (!readLine(file, line, scan)) scan.skipped.broken++;
    scan.offset = end;
    scan.newlines++;
    if (!scan.reading && scan.newlines > LINES_TO_RECOGNISE) throw notATranscript(file);
  });
  // A last line with no newline counts as soon as it is a whole record.
  const { unfinished } = reader;
  if (unfinished.length === 0) return false;
  if (!parseFields(decoder.decode(unfinished))) return unfinished.toString().trim() !== '';
  readLine(file, unfinished, scan);
  scan.offset += unfinished.length;
  return false;
}

/** False if the line is broken. */
function readLine(file: string, line: Buffer, scan: Scan): boolean {
  const { reading } = scan;
  const abridgeable =
    reading && line.length > SHORT_LINE_BYTES && (line.at(-1) === CLOSING_BRACE || line.at(-2) === CLOSING_BRACE);
  const abridged = abridgeable ? formats[reading.facts.cli].abridge(line, reading.memory) : undefined;
  if (abridged === '') return true;
  const json = abridged ?? (scan.newlines === 0 ? decoder.decode(line) : line.toString());
  const record = parseFields(json);
  if (!record) return json.trim() === '';

  const cli = reading?.facts.cli ?? clis.find((each) => formats[each].recognises(record));
  if (cli) {
    scan.reading ??= { facts: noFacts(cli), memory: formats[cli].newMemory() };
    const place = { file, line: scan.newlines + 1, time: Date.parse(text(record.timestamp)) || undefined };
    if (formats[cli].read(record, place, scan.reading)) return true;
  }
  scan.skipped.unknown++;
  return true;
}
