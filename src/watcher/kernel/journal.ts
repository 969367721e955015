import { fdatasyncSync, fstatSync, ftruncateSync, openSync, readSync, writeFileSync } from 'node:fs';
import * as z from 'zod';
import { errorData, PairWatchError } from '../../core/errors';
import { type Entry, FORMAT_VERSION } from '../../core/events';
import { withDescriptor } from '../../system/files';

const headerSchema = z.object({ journal: z.literal('pair-watch'), format: z.int() });

/** The end of a whole line: how many bytes and lines come before it. */
export interface Position {
  length: number;
  lines: number;
}

const START: Position = { length: 0, lines: 0 };

/** Calls `take` with each entry after `from`, and returns where the whole lines end. A torn last line is left out. */
export function readJournal(file: string, take: (entry: unknown) => void, from = START): Position {
  const bytes = bytesAfter(file, from.length);
  let start = 0;
  let line = from.lines;
  for (let end = bytes.indexOf(10); end >= 0; end = bytes.indexOf(10, start)) {
    line++;
    try {
      const value = JSON.parse(bytes.toString('utf8', start, end));
      if (line > 1) take(value);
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
  return { length: from.length + start, lines: line };
}

function bytesAfter(file: string, offset: number): Buffer {
  return withDescriptor(file, (descriptor) => {
    const bytes = Buffer.allocUnsafe(fstatSync(descriptor).size - offset);
    // What a short read left out would be taken for a torn line, and cut off.
    for (let at = 0, read = 1; at < bytes.length; at += read) {
      read = readSync(descriptor, bytes, at, bytes.length - at, offset + at);
      if (read === 0) return bytes.subarray(0, at);
    }
    return bytes;
  });
}

export class JournalUnwritable extends PairWatchError {
  constructor(file: string, cause: unknown) {
    const message = `The journal ${file} cannot be written (${errorData(cause).message}).`;
    super('failed', message, 'Free some disk space and try again; nothing was lost.');
  }
}

export interface Journal {
  /**
   * On disk when it returns. If it throws, the journal is as it was. The line gets its end only after `apply`, so an
   * entry that cannot be applied is never replayed, even after a kill.
   */
  append(entry: Entry, apply: () => void): void;
  /** Where it ended when it was opened. */
  opened: Position;
}

export function openJournal(file: string, take: (entry: unknown) => void, from?: Position): Journal {
  const descriptor = openSync(file, 'a', 0o600);
  const opened = readJournal(file, take, from);
  let { length } = opened;
  ftruncateSync(descriptor, length);
  const write = (text: string): void => {
    try {
      writeFileSync(descriptor, text);
      if (text === '\n') fdatasyncSync(descriptor);
    } catch (error) {
      throw new JournalUnwritable(file, error);
    }
  };
  const append = (value: object, apply?: () => void): void => {
    const line = JSON.stringify(value);
    try {
      write(line);
      apply?.();
      write('\n');
      length += Buffer.byteLength(line) + 1;
    } catch (error) {
      ftruncateSync(descriptor, length);
      throw error;
    }
  };
  if (length === 0) append({ journal: 'pair-watch', format: FORMAT_VERSION });
  return { append, opened };
}
