import { open } from 'node:fs/promises';

/** `line` lacks its newline, and its bytes are reused once the call returns. `end` is the offset of the next line. */
export type OnLine = (line: Buffer, end: number) => void;

const CHUNK_BYTES = 1024 * 1024;
/** A longer line is handed over cut short, so that a file with no newline cannot fill the memory. */
const LONGEST_LINE_BYTES = 128 * CHUNK_BYTES;
const NEWLINE = 10;

/** Reads the whole lines of a growing file. It holds two chunks and one unfinished line, whatever the file's size. */
export class LineReader {
  private pieces: Buffer[] = [];
  private held = 0;

  constructor(
    private readonly file: string,
    private position = 0,
  ) {}

  /** What follows the last newline. */
  get unfinished(): Buffer {
    return Buffer.concat(this.pieces);
  }

  /** Reads what was added since the last call. Calls must not overlap. */
  async read(onLine: OnLine): Promise<void> {
    const handle = await open(this.file);
    try {
      const { size } = await handle.stat();
      const length = Math.max(0, Math.min(CHUNK_BYTES, size - this.position));
      let spare = Buffer.allocUnsafe(length);
      let next = await handle.read(Buffer.allocUnsafe(length), 0, length, this.position);
      while (next.bytesRead > 0) {
        const { buffer, bytesRead } = next;
        const after = this.position + bytesRead;
        // The disk fills one buffer while the other is split.
        const reading = handle.read(spare, 0, Math.max(0, Math.min(length, size - after)), after);
        try {
          this.split(buffer.subarray(0, bytesRead), onLine);
        } finally {
          next = await reading;
        }
        spare = buffer;
      }
    } finally {
      await handle.close();
    }
  }

  private split(chunk: Buffer, onLine: OnLine): void {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      const last = chunk.subarray(start, end);
      const line = this.pieces.length > 0 ? Buffer.concat([...this.pieces.splice(0), last]) : last;
      this.position += end + 1 - start;
      this.held = 0;
      start = end + 1;
      onLine(line, this.position);
    }
    if (start < chunk.length && this.held < LONGEST_LINE_BYTES) this.pieces.push(Buffer.from(chunk.subarray(start)));
    this.held += chunk.length - start;
    this.position += chunk.length - start;
  }
}
