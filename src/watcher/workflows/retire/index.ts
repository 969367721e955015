import { PairWatchError } from '../../../core/errors';
import type { Event } from '../../../core/events';
import { logError } from '../../../system/log';
import { taskView } from '../../kernel/overview';
import type { Workflow } from '../../kernel/workflow';
import { untilUp } from '../../tasks/seats';
import { prune } from './prune';
import { remove, save } from './remove';
import { restore } from './restore';
import { trash } from './trash';

/** Processes stop first; then the content is saved; only then is anything removed. */
export const retireWorkflow: Workflow = {
  start: (watcher) => void prune(watcher).catch(logError),

  *next(task) {
    const { life, saved, retirements } = task;
    const job = { key: `${life} ${retirements}`, exclusive: true };
    if (life === 'retiring' && !task.landing && task.seats.every(({ process }) => process === 'gone')) {
      yield { ...job, title: 'Saving the work', run: (watcher) => save(watcher, task) };
    }
    if (life === 'saved' && saved)
      yield { ...job, title: 'Removing the worktree', run: (watcher) => remove(watcher, task, saved) };
    if (life === 'restoring' && saved)
      yield { ...job, title: 'Restoring the worktree', run: (watcher) => restore(watcher, task, saved) };
  },

  handlers: {
    trash,
    async retire(watcher, { task: id }, { name }) {
      const task = watcher.task(id);
      if (task.life === 'restoring')
        await watcher.carryOut(task, undefined, ['restoring'], () => task.life !== 'restoring');
      const request: Event | undefined =
        task.life === 'new' || task.life === 'open' ? { type: 'retire.requested', task: id, by: name } : undefined;
      await watcher.carryOut(
        task,
        request,
        ['stop', 'retiring', 'saved', 'abandon'],
        () => task.life === 'retired' || task.life === 'abandoned',
      );
      return taskView(watcher, task);
    },
    async restore(watcher, { task: id }, { name, env }) {
      const task = watcher.task(id);
      if (task.life !== 'retired' && task.life !== 'restoring')
        throw new PairWatchError('refused', `Task ${id} is not retired.`);
      watcher.live(task).env = env;
      const request: Event | undefined =
        task.life === 'retired' ? { type: 'restore.requested', task: id, by: name } : undefined;
      await watcher.carryOut(task, request, ['restoring'], () => task.life !== 'restoring');
      if (task.saved) await untilUp(watcher, task.seats);
      return taskView(watcher, task);
    },
  },
};
