import { anyCli, clis, ofAllClis } from '../../core/candidate';
import { PairWatchError } from '../../core/errors';
import { agents } from '..';
import { noFacts, type Reading } from './format';
import { LineReader } from './lines';
import { parseFields, text } from './values';

/** How far one file has been read. Plain data, so that it can be cached. */
export interface Scan {
  offset: number;
  newlines: number;
  skipped: { unknown: number; broken: number };
  /** Absent until a record shows which CLI wrote the file. */
  reading?: Reading<unknown>;
}

const LINES_TO_RECOGNISE = 200;
const withoutBom = new TextDecoder();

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
  const unfinished = await new LineReader(file, scan.offset).read((line, end) => {
    if (!readRecord(line, scan) && !isBlank(line)) scan.skipped.broken++;
    scan.offset = end;
    scan.newlines++;
    if (!scan.reading && scan.newlines > LINES_TO_RECOGNISE) throw notATranscript(file);
  });
  // A last line with no newline counts as soon as it is a whole record.
  if (!readRecord(unfinished, scan)) return !isBlank(unfinished);
  scan.offset += unfinished.length;
  return false;
}

const isBlank = (line: Buffer): boolean => line.toString().trim() === '';

/** False if the line is no record. */
function readRecord(line: Buffer, scan: Scan): boolean {
  const record = parseFields(scan.reading ? line.toString() : withoutBom.decode(line));
  if (!record) return false;
  const cli = scan.reading?.facts.cli ?? clis.find((each) => agents[each].transcripts.recognises(record));
  if (cli) {
    scan.reading ??= { facts: noFacts(cli), memory: agents[cli].transcripts.newMemory() };
    // The file is named when facts are handed out; the cache would keep a copy of its name for each.
    const place = { file: '', line: scan.newlines + 1, time: Date.parse(text(record.timestamp)) || undefined };
    if (agents[cli].transcripts.read(record, place, scan.reading)) return true;
  }
  scan.skipped.unknown++;
  return true;
}
