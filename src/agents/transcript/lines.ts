import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';

/** `line` lacks its newline. `end` is the offset of the next line. */
export type OnLine = (line: Buffer, end: number) => void;

/** Parsing this much takes a few milliseconds, after which the process's other work gets a turn. */
const CHUNK_BYTES = 256 * 1024;
/** A longer line is handed over cut short, so that a file with no newline cannot fill the memory. */
const LONGEST_LINE_BYTES = 128 * 1024 * 1024;
const NEWLINE = 10;

/** Reads the whole lines of a growing file. */
export class LineReader {
  constructor(
    private readonly file: string,
    private offset = 0,
  ) {}

  /** Reads what was added since the last call, and gives what follows the last newline. Calls must not overlap. */
  async read(onLine: OnLine): Promise<Buffer> {
    // Where the file's end was taken back, what is written in its place is new.
    this.offset = Math.min(this.offset, (await stat(this.file)).size);
    let position = this.offset;
    let pieces: Buffer[] = [];
    for await (const chunk of createReadStream(this.file, { start: position, highWaterMark: CHUNK_BYTES })) {
      let start = 0;
      for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
        const last = chunk.subarray(start, end);
        const line = pieces.length > 0 ? Buffer.concat([...pieces, last]) : last;
        pieces = [];
        start = end + 1;
        this.offset = position + start;
        onLine(line, this.offset);
      }
      if (position - this.offset < LONGEST_LINE_BYTES) pieces.push(chunk.subarray(start));
      position += chunk.length;
    }
    return Buffer.concat(pieces);
  }
}

/** Many times what a tool's result and the reply to it take up. */
const TAIL_BYTES = 4 * 1024 * 1024;

/** The lines near the end of a file, of which the first may be cut. None if it has not changed since then. */
export async function lastLines(file: string, changedSince: number): Promise<Buffer[]> {
  const { size, mtimeMs } = await stat(file);
  const lines: Buffer[] = [];
  if (mtimeMs < changedSince) return lines;
  const rest = await new LineReader(file, Math.max(0, size - TAIL_BYTES)).read((line) => lines.push(line));
  return [...lines, rest];
}
