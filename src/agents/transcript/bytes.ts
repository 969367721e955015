import { readSync } from 'node:fs';

/** Offsets in a file. No JSON value is one, so a record cannot pass off its own content as a span. */
export class Span {
  constructor(
    readonly start: number,
    readonly end: number,
  ) {}

  /** Less than all of it, if the file has shrunk. */
  read(descriptor: number): Buffer {
    const bytes = Buffer.allocUnsafe(this.end - this.start);
    return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, this.start));
  }
}

const QUOTE = 34;
const BACKSLASH = 92;

/** The offset of the closing quote of a JSON string, found without decoding it. */
export function stringEnd(line: Buffer, start: number): number {
  for (let at = line.indexOf(QUOTE, start); at !== -1; at = line.indexOf(QUOTE, at + 1)) {
    let backslashes = 0;
    while (line[at - 1 - backslashes] === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return line.length;
}
