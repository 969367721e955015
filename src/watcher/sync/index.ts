import { relative } from 'node:path';
import { PairWatchError } from '../../core/errors';
import { PAIR_EDIT, pairEditInput } from '../../protocol/sync-operations';
import { isWithin } from '../../system/sandbox/mounts';
import { seatTool } from '../seats/tool';
import type { Workflow } from '../workflow';
import { pairEdit, realTarget } from './pair-edit';
import type { Queue } from './queue';
import { seatSession, taskTrackers, trackingEffects } from './seats';
import type { Tracker } from './tracker';

/** Gets the person's edits to an agent before it can overwrite them. */
export const syncWorkflow: Workflow = {
  next: trackingEffects,
  beforePrompt: async (watcher, seat) => seatSession(watcher, seat)?.beforePrompt(),
  beforeTool: (watcher, seat, call) => seatSession(watcher, seat)?.beforeTool(call),

  onSeatEvent(watcher, seat, event) {
    const session = seatSession(watcher, seat);
    session?.onEvent(event);
    // A report waits its turn behind this, so the audit knows who changed each file.
    if (session && event.type === 'tool-started' && event.call.label.endsWith('__report'))
      void watcher.exclusive(watcher.task(seat.task), () => session.tracker.idle());
  },

  tools: [
    seatTool('pair_edit', PAIR_EDIT, pairEditInput, (watcher, seat, input) => {
      const session = seatSession(watcher, seat);
      if (!session) throw new PairWatchError('refused', 'Edit sync is not running here.', 'Use your own edit tool.');
      return pairEdit(session, input, async (call) => {
        for (const workflow of watcher.workflows) {
          const refusal = await workflow.beforeTool?.(watcher, seat, call);
          if (refusal) return refusal;
        }
        return undefined;
      });
    }),
  ],

  handlers: {
    async sync_status(watcher, { session }) {
      const sessions = (await queuesOf(session)).map(({ id, tracker, queue }) => ({
        id,
        folder: tracker.folder,
        pending: queue.byPerson.map(({ path }) => path),
      }));
      return { chats: watcher.configuration().own.sync === true, sessions };
    },
    async sync_clear(_, { session }) {
      let cleared = 0;
      for (const { tracker, queue } of await queuesOf(session)) {
        cleared += queue.byPerson.length;
        queue.take(queue.all);
        tracker.save();
      }
      return { cleared };
    },
    async sync_buffer(_, { file: given, text }) {
      const file = realTarget(given);
      const tracker = trackers().find(({ folder }) => isWithin(file, folder));
      await tracker?.setBuffer(relative(tracker.folder, file), text);
      return null;
    },
  },
};

function trackers(): Tracker[] {
  return [...taskTrackers.values()];
}

async function queuesOf(session: string | undefined): Promise<{ id: string; tracker: Tracker; queue: Queue }[]> {
  const all = trackers();
  await Promise.all(all.map((tracker) => tracker.settle()));
  const queues = all.flatMap((tracker) => [...tracker.queues].map(([id, queue]) => ({ id, tracker, queue })));
  const chosen = queues.filter(({ id }) => session === undefined || id === session);
  if (session === undefined || chosen.length > 0) return chosen;
  throw new PairWatchError('input', `Edit sync has no session "${session}".`, 'pair-watch sync status lists them.');
}
