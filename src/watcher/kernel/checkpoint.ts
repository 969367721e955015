import { createHash } from 'node:crypto';
import { readFileSync, readSync, writeFileSync } from 'node:fs';
import { deserialize, serialize } from 'node:v8';
import type { State } from '../../core/state';
import { withDescriptor } from '../../system/files';
import type { Position } from './journal';

/** The state after the journal's first lines. It is only a cache: the journal alone is the record. */
export interface Checkpoint {
  state: State;
  position: Position;
}

const CHUNK_BYTES = 256 * 1024;

/** Nothing if it is absent or damaged, if another build made it, or if one byte of those lines has changed. */
export function loadCheckpoint(journal: string): Checkpoint | undefined {
  try {
    const { length, content, digest } = deserialize(readFileSync(fileOf(journal)));
    return digest === digestOf(journal, length, content) ? deserialize(content) : undefined;
  } catch {
    return undefined;
  }
}

export function saveCheckpoint(journal: string, checkpoint: Checkpoint): void {
  const { length } = checkpoint.position;
  const content = serialize(checkpoint);
  try {
    const digest = digestOf(journal, length, content);
    writeFileSync(fileOf(journal), serialize({ length, content, digest }), { mode: 0o600 });
  } catch {
    // On a full disk the next start is only slower.
  }
}

function fileOf(journal: string): string {
  return `${journal}.checkpoint`;
}

function digestOf(journal: string, length: number, content: Buffer): string {
  // Each build runs from a folder of its own, and may fold the same events differently.
  const hash = createHash('sha256')
    .update(import.meta.url)
    .update(content);
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  withDescriptor(journal, (descriptor) => {
    for (let at = 0, read = 1; at < length && read > 0; at += read) {
      read = readSync(descriptor, chunk, 0, Math.min(CHUNK_BYTES, length - at), at);
      hash.update(chunk.subarray(0, read));
    }
  });
  return hash.digest('hex');
}
