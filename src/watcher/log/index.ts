import { taskOf } from '../../core/state';
import type { TimelineEntry } from '../../core/views';
import { watcherFiles } from '../../protocol/wire';
import { readJournal } from '../journal';
import type { Workflow } from '../workflow';
import { receiptsOf } from './receipts';
import { tell } from './timeline';

export const logWorkflow: Workflow = {
  handlers: {
    async log(watcher, { task: id }) {
      const tasks = id === undefined ? [...watcher.state.tasks.values()] : [watcher.task(id)];
      const timeline: TimelineEntry[] = [];
      readJournal(watcherFiles(watcher.places).journal, ({ at, events }) => {
        for (const event of events) {
          const task = taskOf(event);
          const text = id === undefined || task === id ? tell(event) : undefined;
          if (task && text) timeline.push({ at, task, type: event.type, text });
        }
      });
      const receipts = await Promise.all(tasks.map((task) => receiptsOf(watcher, task)));
      return { timeline, receipts: receipts.flat() };
    },
  },
};
