import { existsSync } from 'node:fs';
import { isRetired } from '../core/progress';
import { logError } from '../system/log';
import { carriedKey, claimKey } from '../system/repository-key';
import type { Watcher } from './kernel/workflow';
import { relink } from './tasks/git/relink';
import { observeLandings } from './workflows/land/observe';

/**
 * Takes in what was done to the repository while no watcher ran: a move, a fresh clone, a merge by hand. The returned
 * function says whether it has been moved or replaced since, in which case a new watcher must take over.
 */
export async function catchUp(watcher: Watcher): Promise<() => boolean> {
  const { repository, places, state, store } = watcher;
  if (!existsSync(repository.commonDir)) return () => true;
  let claimed = false;
  // A repository that never had a task is left untouched.
  const claim = (): void => {
    if (claimed || state.tasks.size === 0) return;
    claimKey(repository, places.state);
    claimed = true;
  };
  claim();
  store.onChange(claim);
  for (const task of [...state.tasks.values()].filter((each) => !isRetired(each))) {
    const events = await relink(watcher.repo(task), task).catch((error) => {
      logError(error, `The worktree of ${task.id} could not be tied to the repository`);
      return [];
    });
    if (events.length > 0) store.record(...events);
  }
  await observeLandings(watcher);
  return () => claimed && carriedKey(repository.commonDir) === undefined;
}
