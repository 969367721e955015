import { existsSync, type FSWatcher, watch } from 'node:fs';
import { dirname } from 'node:path';
import { LineReader, type OnLine } from './lines';

export interface Follower {
  /** Resolves once every whole line now on disk was handed over. Rejects if reading, or `onLine`, has failed since. */
  flush(): Promise<void>;
  /** No line is handed over after this call. */
  close(): Promise<void>;
}

/**
 * Tails an append-only file, which need not exist yet. It uses `fs.watch`, because chokidar holds a change back for up
 * to 50 ms, and a seat's status would wait on that.
 */
export function followLines(file: string, { onLine }: { onLine: OnLine }): Follower {
  const reader = new LineReader(file);
  const failures: unknown[] = [];
  let watched: { path: string; watcher: FSWatcher } | undefined;
  let reading = Promise.resolve();
  let queued = false;
  let closed = false;

  function unwatch(): void {
    watched?.watcher.close();
    watched = undefined;
  }

  // The file itself once it exists: macOS does not tell a folder's watcher of appends to a file that is held open.
  function watchNearest(): void {
    for (let path = nearestExisting(file); !closed && path !== watched?.path; path = nearestExisting(file)) {
      unwatch();
      watched = { path, watcher: watch(path, catchUp).on('error', unwatch) };
    }
  }

  function catchUp(): void {
    if (queued) return;
    queued = true;
    reading = reading.then(async () => {
      queued = false;
      noting(watchNearest);
      if (closed || !existsSync(file)) return;
      await reader.read((line, end) => noting(() => closed || onLine(line, end))).catch(note);
    });
  }

  function note(error: unknown): void {
    if (failures.length === 0) failures.push(error);
  }

  /** One failure must not hold back the lines after it. */
  function noting(step: () => unknown): void {
    try {
      step();
    } catch (error) {
      note(error);
    }
  }

  catchUp();
  return {
    async flush() {
      catchUp();
      await reading;
      if (failures.length > 0) throw failures.pop();
    },
    async close() {
      closed = true;
      unwatch();
      await reading;
    },
  };
}

function nearestExisting(path: string): string {
  return existsSync(path) ? path : nearestExisting(dirname(path));
}
