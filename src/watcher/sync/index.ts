import { relative } from 'node:path';
import { PairWatchError } from '../../core/errors';
import { PAIR_EDIT, pairEditInput } from '../../protocol/sync-operations';
import { realTarget } from '../../system/files';
import { isWithin } from '../../system/sandbox/mounts';
import { seatTool } from '../seats/tool';
import type { Watcher } from '../watcher';
import type { Workflow } from '../workflow';
import { chatSession, chatTrackers, stopChatTrackers } from './chats';
import { pairEdit } from './pair-edit';
import { followSwitches } from './plain-chats';
import type { Queue } from './queue';
import { seatSession, settleAttribution, taskTrackers, trackingEffects } from './seats';
import type { Tracker } from './tracker';

/** Another server's tool may do anything. */
const FOREIGN_TOOL = /^mcp__(?!\S*pair_watch__)/;

/** Gets the person's edits to an agent before it can overwrite them. */
export const syncWorkflow: Workflow = {
  start: followSwitches,
  next: trackingEffects,
  beforePrompt: async (watcher, seat) => seatSession(watcher, seat)?.beforePrompt(),
  beforeTool: (watcher, seat, call) => seatSession(watcher, seat)?.beforeTool(call),

  onSeatEvent(watcher, seat, event) {
    seatSession(watcher, seat)?.onEvent(event);
    if (event.type !== 'tool-started' || !event.call.label.endsWith('__report')) return;
    // The report waits its turn behind this.
    const task = watcher.task(seat.task);
    void watcher.exclusive(task, () => settleAttribution(watcher, task));
  },

  beforeChatPrompt: async (watcher, chat) => (await chatSession(watcher, chat))?.beforePrompt(),
  beforeChatTool: async (watcher, chat, call) =>
    call.kind !== 'other' || FOREIGN_TOOL.test(call.label)
      ? (await chatSession(watcher, chat))?.beforeTool(call)
      : undefined,

  onChatEvent(watcher, chat, event) {
    if (event.type === 'session' || event.type === 'prompt') followSwitches(watcher);
    if (!watcher.lastConfiguration.own.sync) return void stopChatTrackers(watcher);
    // A call begins in beforeChatTool, which is reached only if nothing else has refused it.
    if (event.type !== 'tool-started')
      chatSession(watcher, chat).then((session) => session?.onEvent(event), console.error);
  },

  tools: [
    seatTool('pair_edit', PAIR_EDIT, pairEditInput, (watcher, seat, input) => {
      const session = seatSession(watcher, seat);
      if (!session) throw notRunning();
      return pairEdit(session, input, (call) =>
        firstRefusal(watcher, (each) => each.beforeTool?.(watcher, seat, call)),
      );
    }),
  ],

  handlers: {
    async pair_edit(watcher, input, { chat }) {
      const session = chat && (await chatSession(watcher, chat));
      if (!session) throw notRunning();
      return pairEdit(session, input, (call) =>
        firstRefusal(watcher, (each) => each.beforeChatTool?.(watcher, chat, call)),
      );
    },
    async sync_status(watcher, { session }) {
      const sessions = (await queuesOf(watcher, session)).map(({ id, tracker, queue }) => ({
        id,
        folder: tracker.folder,
        problem: tracker.problem,
        pending: queue.byPerson.map(({ path }) => path),
      }));
      return { chats: watcher.configuration().own.sync === true, sessions };
    },
    async sync_clear(watcher, { session }) {
      let cleared = 0;
      for (const { tracker, queue } of await queuesOf(watcher, session)) {
        cleared += queue.byPerson.length;
        queue.take(queue.all);
        tracker.save();
      }
      return { cleared };
    },
    async sync_buffer(watcher, { file: given, text }) {
      const file = realTarget(given);
      const tracker = (await trackers(watcher)).find(({ folder }) => isWithin(file, folder));
      await tracker?.setBuffer(relative(tracker.folder, file), text);
      return null;
    },
  },
};

function notRunning(): PairWatchError {
  return new PairWatchError('refused', 'Edit sync is not on for this session.', 'Use your own edit tool.');
}

async function firstRefusal(
  { workflows }: Watcher,
  ask: (workflow: Workflow) => Promise<string | undefined> | string | undefined,
): Promise<string | undefined> {
  for (const workflow of workflows) {
    const refusal = await ask(workflow);
    if (refusal) return refusal;
  }
  return undefined;
}

async function trackers(watcher: Watcher): Promise<Tracker[]> {
  return [...new Set([...taskTrackers.values(), ...(await chatTrackers(watcher))])];
}

async function queuesOf(
  watcher: Watcher,
  session: string | undefined,
): Promise<{ id: string; tracker: Tracker; queue: Queue }[]> {
  const all = await trackers(watcher);
  await Promise.all(all.map((tracker) => tracker.settle()));
  const queues = all.flatMap((tracker) => [...tracker.queues].map(([id, queue]) => ({ id, tracker, queue })));
  const chosen = queues.filter(({ id }) => session === undefined || id === session);
  if (session === undefined || chosen.length > 0) return chosen;
  throw new PairWatchError('input', `Edit sync has no session "${session}".`, 'pair-watch sync status lists them.');
}
