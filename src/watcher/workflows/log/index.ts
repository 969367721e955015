import { LineReader } from '../../../agents/transcript/lines';
import { cliTitles, parseCandidate } from '../../../core/candidate';
import type { Entry } from '../../../core/events';
import { taskOf } from '../../../core/state';
import type { TimelineEntry } from '../../../core/views';
import { watcherFiles } from '../../../protocol/wire';
import type { Workflow } from '../../kernel/workflow';
import { receiptsOf } from '../../tasks/rounds/receipts';
import { tell } from './timeline';

export const logWorkflow: Workflow = {
  handlers: {
    async log(watcher, { task: id }) {
      const tasks = id === undefined ? [...watcher.state.tasks.values()] : [watcher.task(id)];
      const timeline: TimelineEntry[] = [];
      // A seat may move to the other CLI, and is named after the one that it ran at the time.
      const candidates = new Map<string, string[]>();
      const name = (seat: string): string => cliTitles[parseCandidate(candidates.get(seat)?.[0] ?? '').cli];
      const parts = watcher.workflows.flatMap(({ state }) => state ?? []);
      const mention = Buffer.from(id === undefined ? '"task"' : JSON.stringify(id));
      await new LineReader(watcherFiles(watcher.places).journal).read((line) => {
        if (!line.includes(mention)) return;
        // Every line was validated, when this process read it or wrote it.
        const { at, events }: Entry = JSON.parse(line.toString());
        for (const event of events) {
          const task = taskOf(event);
          const text = id === undefined || task === id ? tell(event, name, parts) : undefined;
          if (task && text) timeline.push({ at, task, type: event.type, text });
          if (event.type === 'seat.added') candidates.set(event.seat, event.candidates);
          if (event.type === 'seat.switched') candidates.get(event.seat)?.shift();
        }
      });
      const receipts = await Promise.all(tasks.map((task) => receiptsOf(watcher, task)));
      return { timeline, receipts: receipts.flat() };
    },
  },
};
