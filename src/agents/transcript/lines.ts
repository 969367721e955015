import { open } from 'node:fs/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { withDescriptor } from '../../system/files';
import { Span } from './bytes';

/** `line` lacks its newline, and its bytes are reused once the call returns. `end` is the offset of the next line. */
export type OnLine = (line: Buffer, end: number) => void;

const CHUNK_BYTES = 1024 * 1024;
/** A longer line is handed over cut short, so that a file with no newline cannot fill the memory. */
const LONGEST_LINE_BYTES = 128 * CHUNK_BYTES;
/** How long lines are handed over before the process's other work gets a turn. */
const SLICE_MS = 2;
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
    return withDescriptor(this.file, (descriptor) => this.lineUpTo(this.searched).read(descriptor));
  }

  /** Reads what was added since the last call. Calls must not overlap. */
  async read(onLine: OnLine): Promise<void> {
    const handle = await open(this.file);
    try {
      const { size } = await handle.stat();
      // Where the file's end was taken back, what is written in its place is new.
      this.searched = Math.min(this.searched, size);
      this.lineStart = Math.min(this.lineStart, size);
      const length = Math.min(CHUNK_BYTES, size - this.searched);
      const fill = (buffer: Buffer, at: number): Promise<{ buffer: Buffer; bytesRead: number }> =>
        handle.read(buffer, 0, Math.max(0, Math.min(length, size - at)), at);
      let spare: Buffer = Buffer.allocUnsafe(length);
      let next = await fill(Buffer.allocUnsafe(length), this.searched);
      while (next.bytesRead > 0) {
        const { buffer, bytesRead } = next;
        const base = this.searched;
        // The disk fills one buffer while the other is split.
        const filling = fill(spare, base + bytesRead);
        try {
          const chunk = buffer.subarray(0, bytesRead);
          while (!this.split(chunk, base, handle.fd, onLine)) await nextTurn();
        } finally {
          next = await filling;
        }
        spare = buffer;
      }
    } finally {
      await handle.close();
    }
  }

  /** False if its time ran out before the end of the chunk. */
  private split(chunk: Buffer, base: number, descriptor: number, onLine: OnLine): boolean {
    const deadline = Date.now() + SLICE_MS;
    for (let end = chunk.indexOf(NEWLINE, this.searched - base); end !== -1; end = chunk.indexOf(NEWLINE, end + 1)) {
      // A line that began in an earlier chunk is read again. Joining its pieces would take twice its size.
      const start = this.lineStart - base;
      const line = start < 0 ? this.lineUpTo(base + end).read(descriptor) : chunk.subarray(start, end);
      this.lineStart = this.searched = base + end + 1;
      onLine(line, this.lineStart);
      if (Date.now() > deadline) return false;
    }
    this.searched = base + chunk.length;
    return true;
  }

  private lineUpTo(end: number): Span {
    return new Span(this.lineStart, Math.min(end, this.lineStart + LONGEST_LINE_BYTES));
  }
}
