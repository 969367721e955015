import { AsyncLocalStorage } from 'node:async_hooks';
import { inspect } from 'node:util';
import { describeError, PairWatchError } from '../core/errors';

const currentTask = new AsyncLocalStorage<string | undefined>();

/** Errors logged by `run`, or by anything that it starts, name this task. */
export function forTask<Result>(task: string | undefined, run: () => Result): Result {
  return currentTask.run(task, run);
}

/** Writes the time, the task, what failed and every cause to standard error, which for the watcher is its log. */
export function logError(error: unknown, what?: string): void {
  // Our own errors say all in their message, unless they wrap another.
  const isPlain = typeof error === 'string' || (error instanceof PairWatchError && !error.cause);
  const cause = isPlain ? describeError(error) : inspect(error);
  console.error(
    [new Date().toISOString(), currentTask.getStore(), what && `${what}:`, cause].filter(Boolean).join(' '),
  );
}
