import { closeSync, fdatasyncSync, ftruncateSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import * as z from 'zod';
import { errorData, PairWatchError } from '../core/errors';
import { type Entry, entrySchema, FORMAT_VERSION } from '../core/events';

const headerSchema = z.object({ journal: z.literal('pair-watch'), format: z.int() });

/** Calls `take` with each entry, and returns the length of the whole lines. A torn last line is left out. */
export function readJournal(file: string, take: (entry: Entry) => void): number {
  const bytes = readFileSync(file);
  let start = 0;
  for (let line = 1, end = bytes.indexOf('\n'); end >= 0; line++, end = bytes.indexOf('\n', start)) {
    try {
      const value = JSON.parse(bytes.toString('utf8', start, end));
      if (line > 1) take(entrySchema.parse(value));
      else if (headerSchema.parse(value).format > FORMAT_VERSION) {
        throw new PairWatchError('prerequisite', `${file} was written by a newer Pair Watch.`, 'Update Pair Watch.');
      }
    } catch (error) {
      if (error instanceof PairWatchError) throw error;
      const cause =
        error instanceof z.ZodError ? z.prettifyError(error).replaceAll('\n', '') : errorData(error).message;
      const hint = 'Repair that line or restore the file. Your worktrees and branches are untouched.';
      throw new PairWatchError('input', `${file}:${line}: the journal is damaged (${cause}).`, hint);
    }
    start = end + 1;
  }
  return start;
}

export class JournalUnwritable extends PairWatchError {
  constructor(file: string, cause: unknown) {
    const message = `The journal ${file} cannot be written (${errorData(cause).message}).`;
    super('failed', message, 'Free some disk space and try again; nothing was lost.');
  }
}

export interface Journal {
  /** On disk when it returns. If it throws, the journal is as it was. */
  append(entry: Entry): void;
  close(): void;
}

export function openJournal(file: string, take: (entry: Entry) => void): Journal {
  const descriptor = openSync(file, 'a', 0o600);
  let length = readJournal(file, take);
  ftruncateSync(descriptor, length);
  const write = (value: object): void => {
    const line = Buffer.from(`${JSON.stringify(value)}\n`);
    try {
      writeFileSync(descriptor, line);
      fdatasyncSync(descriptor);
      length += line.length;
    } catch (error) {
      ftruncateSync(descriptor, length);
      throw new JournalUnwritable(file, error);
    }
  };
  if (length === 0) write({ journal: 'pair-watch', format: FORMAT_VERSION });
  return { append: write, close: () => closeSync(descriptor) };
}
