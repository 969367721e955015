import { closeSync, openSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { Span } from './bytes';

/** `line` lacks its newline, and its bytes are reused once the call returns. `end` is the offset of the next line. */
export type OnLine = (line: Buffer, end: number) => void;

const CHUNK_BYTES = 1024 * 1024;
/** A longer line is handed over cut short, so that a file with no newline cannot fill the memory. */
const LONGEST_LINE_BYTES = 128 * CHUNK_BYTES;
const NEWLINE = 10;

/** Reads the whole lines of a growing file. It holds two chunks and one line while it reads, and nothing between reads. */
export class LineReader {
  /** There is no newline between `lineStart` and this. */
  private searched: number;

  constructor(
    private readonly file: string,
    private lineStart = 0,
  ) {
    this.searched = lineStart;
  }

  /** What follows the last newline. */
  get unfinished(): Buffer {
    const descriptor = openSync(this.file, 'r');
    try {
      return this.lineUpTo(this.searched).read(descriptor);
    } finally {
      closeSync(descriptor);
    }
  }

  /** Reads what was added since the last call. Calls must not overlap. */
  async read(onLine: OnLine): Promise<void> {
    const handle = await open(this.file);
    try {
      const { size } = await handle.stat();
      const length = Math.max(0, Math.min(CHUNK_BYTES, size - this.searched));
      const fill = (buffer: Buffer, at: number): Promise<{ buffer: Buffer; bytesRead: number }> =>
        handle.read(buffer, 0, Math.max(0, Math.min(length, size - at)), at);
      let spare: Buffer = Buffer.allocUnsafe(length);
      let next = await fill(Buffer.allocUnsafe(length), this.searched);
      while (next.bytesRead > 0) {
        const { buffer, bytesRead } = next;
        // The disk fills one buffer while the other is split.
        const filling = fill(spare, this.searched + bytesRead);
        try {
          this.split(buffer.subarray(0, bytesRead), handle.fd, onLine);
        } finally {
          next = await filling;
        }
        spare = buffer;
      }
    } finally {
      await handle.close();
    }
  }

  private split(chunk: Buffer, descriptor: number, onLine: OnLine): void {
    const base = this.searched;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, end + 1)) {
      // A line that began in an earlier chunk is read again. Joining its pieces would take twice its size.
      const start = this.lineStart - base;
      const line = start < 0 ? this.lineUpTo(base + end).read(descriptor) : chunk.subarray(start, end);
      this.lineStart = this.searched = base + end + 1;
      onLine(line, this.lineStart);
    }
    this.searched = base + chunk.length;
  }

  private lineUpTo(end: number): Span {
    return new Span(this.lineStart, Math.min(end, this.lineStart + LONGEST_LINE_BYTES));
  }
}
