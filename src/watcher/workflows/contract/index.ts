import { once } from 'node:events';
import { dirname } from 'node:path';
import { watch } from 'chokidar';
import type { Event } from '../../../core/events';
import type { Task } from '../../../core/state';
import { logError } from '../../../system/log';
import type { Watcher, Workflow } from '../../kernel/workflow';
import { takeEdits } from '../../tasks/contract-edits';
import { contractFile, writeContract } from '../../tasks/contract-file';

/** Keeps TASK.md and the journal's contract the same, whichever changes. */
export const contractWorkflow: Workflow = {
  view: ({ repository }, task) => ({ contractFile: contractFile(repository, task) }),

  *next(task) {
    if (task.life !== 'open') return;
    const version = task.contractVersion;
    if (task.writtenVersion < version && !task.notes.has('contract')) {
      yield {
        key: `write contract ${version}`,
        title: 'Writing the contract',
        quiet: true,
        // Nothing is awaited, so no edit and no amendment can come between the reading, the writing and the record.
        async run(watcher) {
          takeEdits(watcher, task);
          if (task.contractVersion === version && !task.notes.has('contract'))
            watcher.store.record(...writeContract(watcher, task));
          return [];
        },
      };
    }
    const followed = task.writtenVersion > 0 && task.seats.some(({ process }) => process !== 'gone');
    if (followed)
      yield {
        key: 'follow contract',
        title: 'Watching the contract',
        quiet: true,
        run: (watcher, signal) => follow(watcher, task, signal),
      };
  },
};

async function follow(watcher: Watcher, task: Task, signal: AbortSignal): Promise<Event[]> {
  // The folder, since editors save by renaming over the file.
  const files = watch(dirname(contractFile(watcher.repository, task)), { depth: 0 });
  files.on('all', () => takeEdits(watcher, task)).on('error', logError);
  await once(signal, 'abort');
  await files.close();
  return [];
}
