import { describeError, PairWatchError } from '../../../core/errors';
import { hasOpenPullRequest } from '../../../core/pull-request';
import type { Task } from '../../../core/state';
import { ForgeError } from '../../../forge';
import { logError } from '../../../system/log';
import type { Watcher } from '../../kernel/workflow';
import type { look as Look } from './look';

const FIRST_WAIT_MS = 2000;
const LONGEST_WAIT_MS = 180_000;
/** While CI runs, for about the first hour. */
const RUNNING = { waitMs: 30_000, looks: 120 };

interface Poll {
  /** The count of landings when it began. A push begins another. */
  landings: number;
  /** How many looks in a row have found nothing new. */
  quiet: number;
  failure?: string;
  timer?: NodeJS.Timeout;
}

function waitBefore(quiet: number, isRunning: boolean): number {
  return Math.min(FIRST_WAIT_MS * 2 ** quiet, isRunning && quiet < RUNNING.looks ? RUNNING.waitMs : LONGEST_WAIT_MS);
}

/** The schedule is not journalled, so a look that finds nothing new writes nothing. A new watcher looks at once. */
export function pollOpenPullRequests(watcher: Watcher, look: typeof Look): void {
  const polls = new Map<Task, Poll>();
  /** The rate limit is the account's, and so holds for every task. */
  let limitedUntil = 0;

  const lookLater = (task: Task, poll: Poll, waitMs: number): void => {
    const run = async (signal: AbortSignal): Promise<void> => {
      const { pullRequest } = task;
      if (!pullRequest || polls.get(task) !== poll) return;
      if (Date.now() >= limitedUntil) {
        try {
          poll.quiet = (await look(watcher, task, pullRequest, signal)) ? 0 : poll.quiet + 1;
          note(watcher, task, poll);
        } catch (error) {
          if (signal.aborted) return;
          if (!(error instanceof PairWatchError)) logError(error, 'Reading the pull request failed');
          if (error instanceof ForgeError && error.retryAt) limitedUntil = error.retryAt;
          poll.quiet++;
          note(watcher, task, poll, error);
        }
      }
      lookLater(
        task,
        poll,
        Math.max(waitBefore(poll.quiet, pullRequest.ci?.running ?? false), limitedUntil - Date.now()),
      );
    };
    if (polls.get(task) !== poll) return;
    const job = { key: 'look', title: 'Reading the pull request', run };
    poll.timer = setTimeout(() => void watcher.runner.request(job, task), waitMs).unref();
  };

  watcher.store.onChange(() => {
    for (const task of watcher.state.tasks.values()) {
      const isWanted = task.life === 'open' && hasOpenPullRequest(task);
      const running = polls.get(task);
      if (isWanted ? running?.landings === task.landings.length : !running) continue;
      clearTimeout(running?.timer);
      polls.delete(task);
      if (!isWanted) continue;
      const poll = { landings: task.landings.length, quiet: 0 };
      polls.set(task, poll);
      lookLater(task, poll, 0);
    }
  });
}

/** Says once for each cause why the row may be out of date. */
function note(watcher: Watcher, task: Task, poll: Poll, error?: unknown): void {
  const failure = error === undefined ? undefined : error instanceof ForgeError ? error.reason : 'other';
  if (failure ? failure === poll.failure : !task.notes.has('pull request')) return;
  poll.failure = failure;
  const text = failure && `The pull request could not be read, and will be tried again. ${describeError(error)}`;
  watcher.store.record({ type: 'task.noted', task: task.id, topic: 'pull request', note: text });
}
