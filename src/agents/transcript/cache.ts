import { createHash } from 'node:crypto';
import { mkdir, open, readdir, readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { version } from '../../../package.json';
import type { Scan } from './scan';

/** A scan, and what the file looked like when it was made. */
export interface Checkpoint {
  scan: Scan;
  size: number;
  modifiedMs: number;
  fingerprint: string;
}

/** Raised when the shape of a scan changes within a version. */
const LAYOUT = 3;
const SAMPLES = 16;
const SAMPLE_BYTES = 4096;
const KEPT_ENTRIES = 40;

export async function checkpoint(file: string, scan: Scan): Promise<Checkpoint> {
  const handle = await open(file);
  try {
    const { ino, size, mtimeMs } = await handle.stat();
    const length = Math.min(SAMPLE_BYTES, scan.offset);
    const samples = await Promise.all(
      Array.from({ length: SAMPLES + 1 }, (_, index) =>
        handle.read(Buffer.alloc(length), 0, length, Math.floor(((scan.offset - length) * index) / SAMPLES)),
      ),
    );
    const hash = samples.reduce((sum, { buffer }) => sum.update(buffer), createHash('sha256'));
    return { scan, size, modifiedMs: mtimeMs, fingerprint: `${ino} ${hash.digest('hex')}` };
  } finally {
    await handle.close();
  }
}

/** Whether the file is untouched or has only grown. Hashing all of it would cost as much as reading it, so it is sampled. */
export async function stillHolds(file: string, then: Checkpoint): Promise<boolean> {
  const now = await checkpoint(file, then.scan);
  const untouched = now.size === then.size && now.modifiedMs === then.modifiedMs;
  return now.fingerprint === then.fingerprint && (untouched || now.size > then.size);
}

function entry(folder: string, file: string): string {
  return join(folder, createHash('sha256').update(`${version} ${LAYOUT} ${file}`).digest('hex'));
}

export function loadCheckpoint(folder: string, file: string): Promise<Checkpoint | undefined> {
  return readFile(entry(folder, file))
    .then(deserialize)
    .catch(() => undefined);
}

export async function saveCheckpoint(folder: string, file: string, saved: Checkpoint): Promise<void> {
  const { default: writeFileAtomic } = await import('write-file-atomic');
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await writeFileAtomic(entry(folder, file), serialize(saved), { mode: 0o600, fsync: false });
  const paths = (await readdir(folder)).map((name) => join(folder, name));
  const dated = await Promise.all(paths.map(async (path) => ({ path, time: (await stat(path)).mtimeMs })));
  for (const { path } of dated.sort((a, b) => b.time - a.time).slice(KEPT_ENTRIES)) await rm(path);
}
