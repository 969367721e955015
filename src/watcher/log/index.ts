import { LineReader } from '../../agents/transcript/lines';
import type { Entry } from '../../core/events';
import { taskOf } from '../../core/state';
import type { TimelineEntry } from '../../core/views';
import { watcherFiles } from '../../protocol/wire';
import type { Workflow } from '../workflow';
import { receiptsOf } from './receipts';
import { tell } from './timeline';

export const logWorkflow: Workflow = {
  handlers: {
    async log(watcher, { task: id }) {
      const tasks = id === undefined ? [...watcher.state.tasks.values()] : [watcher.task(id)];
      const timeline: TimelineEntry[] = [];
      const mention = Buffer.from(id === undefined ? '"task"' : JSON.stringify(id));
      await new LineReader(watcherFiles(watcher.places).journal).read((line) => {
        if (!line.includes(mention)) return;
        // Every line was validated, when this process read it or wrote it.
        const { at, events }: Entry = JSON.parse(line.toString());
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
