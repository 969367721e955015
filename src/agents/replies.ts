import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import type * as z from 'zod';
import { parseJson } from './json';

/** Many times what a tool's result and the reply to it take up. */
const TAIL_BYTES = 4 * 1024 * 1024;

/** The records of this shape near the end of a transcript, oldest first. None if it has not changed since then. */
export async function lastRecords<Schema extends z.ZodType>(
  file: string,
  schema: Schema,
  changedSince: number,
): Promise<z.infer<Schema>[]> {
  const { size, mtimeMs } = await stat(file);
  if (mtimeMs < changedSince) return [];
  const tail = await text(createReadStream(file, { start: Math.max(0, size - TAIL_BYTES) }));
  return tail.split('\n').flatMap((line) => parseJson(schema, line) ?? []);
}
