import { anyCli, type Cli, clis, ofAllClis } from '../../core/candidate';
import { PairWatchError } from '../../core/errors';
import { claudeFormat } from '../claude/transcript';
import { codexFormat } from '../codex/transcript';
import { NO_FACTS, noFacts, type Reading, type TranscriptFormat } from './format';
import { LineReader } from './lines';
import { fetchOutputs } from './outputs';
import { type Fields, parseFields, text } from './values';

export const formats: Record<Cli, TranscriptFormat<unknown>> = { claude: claudeFormat, codex: codexFormat };

/** How far one file has been read. Plain data, so that it can be cached. */
export interface Scan {
  offset: number;
  newlines: number;
  skipped: { unknown: number; broken: number };
  /** Absent until a record shows which CLI wrote the file. */
  reading?: Reading<unknown>;
}

const BLANKS = new Set<unknown>(Buffer.from(' \t\r'));
const CLOSING_BRACE = 125;
const LINES_TO_RECOGNISE = 200;
const decoder = new TextDecoder();

export function newScan(): Scan {
  return { offset: 0, newlines: 0, skipped: { unknown: 0, broken: 0 } };
}

export function notATranscript(file: string): PairWatchError {
  return new PairWatchError(
    'input',
    `${file} is not a transcript of ${anyCli}.`,
    `Name a .jsonl file from ${ofAllClis(({ home }) => `~/${home.transcripts}`).join(' or ')}.`,
  );
}

/** Reads what was added to the file. True if it ends in half a record, which the next call reads again. */
export async function advance(file: string, scan: Scan): Promise<boolean> {
  const reader = new LineReader(file, scan.offset);
  await reader.read((line, end) => {
    if (!readLine(line, scan)) scan.skipped.broken++;
    scan.offset = end;
    scan.newlines++;
    if (!scan.reading && scan.newlines > LINES_TO_RECOGNISE) throw notATranscript(file);
  });
  // A last line with no newline counts as soon as it is a whole record.
  const { unfinished } = reader;
  const whole = endsAsRecord(unfinished) && parseFields(decoder.decode(unfinished)) !== undefined;
  if (whole) {
    readLine(unfinished, scan);
    scan.offset += unfinished.length;
  }
  if (scan.reading) fetchOutputs(file, scan.reading.unread);
  return !whole && lastVisible(unfinished) !== undefined;
}

function lastVisible(line: Buffer): number | undefined {
  let at = line.length - 1;
  while (BLANKS.has(line[at])) at--;
  return line[at];
}

function endsAsRecord(line: Buffer): boolean {
  return lastVisible(line) === CLOSING_BRACE;
}

function recordOf(line: Buffer, { reading, offset }: Scan): Fields | undefined {
  if (!endsAsRecord(line)) return undefined;
  if (!reading) return parseFields(decoder.decode(line));
  const format = formats[reading.facts.cli];
  const abridged = format.abridge(line, offset, reading);
  // A CLI that died in the middle of a record may write the next on the same line. Only a parse tells that from nesting.
  return abridged && !line.includes(format.opening, 1) ? abridged : parseFields(line.toString());
}

/** False if the line is broken. */
function readLine(line: Buffer, scan: Scan): boolean {
  const record = recordOf(line, scan);
  if (record === NO_FACTS) return true;
  if (!record) return lastVisible(line) === undefined;

  const cli = scan.reading?.facts.cli ?? clis.find((each) => formats[each].recognises(record));
  if (cli) {
    scan.reading ??= { facts: noFacts(cli), memory: formats[cli].newMemory(), unread: new Map() };
    // The file is named when facts are handed out; the cache would keep a copy of its name for each.
    const place = { file: '', line: scan.newlines + 1, time: Date.parse(text(record.timestamp)) || undefined };
    if (formats[cli].read(record, place, scan.reading)) return true;
  }
  scan.skipped.unknown++;
  return true;
}
