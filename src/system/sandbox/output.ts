const MB = 1024 * 1024;
const HEAD_BYTES = MB;
const TAIL_BYTES = 3 * MB;

/** Keeps the start and the end of a command's output, and says how much lay between. */
export class BoundedOutput {
  private readonly head: Buffer[] = [];
  private readonly tail: Buffer[] = [];
  private headBytes = 0;
  private tailBytes = 0;
  private droppedBytes = 0;

  add(chunk: Buffer): void {
    if (this.headBytes < HEAD_BYTES) {
      this.head.push(chunk);
      this.headBytes += chunk.length;
      return;
    }
    this.tail.push(chunk);
    this.tailBytes += chunk.length;
    while (this.tailBytes > TAIL_BYTES) {
      const dropped = this.tail.shift()?.length ?? 0;
      this.tailBytes -= dropped;
      this.droppedBytes += dropped;
    }
  }

  text(): string {
    const gap = this.droppedBytes > 0 ? `\n[${this.droppedBytes} bytes of output left out]\n` : '';
    return Buffer.concat([...this.head, Buffer.from(gap), ...this.tail]).toString();
  }
}
