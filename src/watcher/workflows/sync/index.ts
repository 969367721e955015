import { relative } from 'node:path';
import { describeError, PairWatchError } from '../../../core/errors';
import type { Task } from '../../../core/state';
import type { Input } from '../../../protocol/operations';
import { PAIR_EDIT, pairEditInput } from '../../../protocol/sync-operations';
import { realTarget } from '../../../system/files';
import { logError } from '../../../system/log';
import { isWithin } from '../../../system/sandbox/mounts';
import { followSwitches } from '../../kernel/sessions/chat-switches';
import type { Session } from '../../kernel/sessions/session';
import { seatTool } from '../../kernel/sessions/tool';
import type { Watcher, Workflow } from '../../kernel/workflow';
import { pairEdit } from './pair-edit';
import type { Queue } from './queue';
import { syncState } from './state';
import type { Tracker } from './tracker';
import { trackersOf } from './trackers';

/** Gets the person's edits to an agent before it can overwrite them. */
export const syncWorkflow: Workflow = {
  state: syncState,
  start: followSwitches,

  /** Tracking starts after set-up, so that nothing it wrote is taken for the person's. */
  *next(task) {
    if (task.life !== 'open' || !task.setup.done || task.seats.every(({ process }) => process === 'gone')) return;
    yield {
      key: `sync ${task.setup.attempt}`,
      title: 'Watching for your edits',
      quiet: true,
      run: (watcher, signal) => trackersOf(watcher).trackTask(task, signal),
      failed: (error) => [
        { type: 'task.noted', task: task.id, topic: 'sync', note: `Edit sync has stopped. ${describeError(error)}` },
        // Nobody can tell any longer whether the agent changes these too.
        {
          type: 'sync.reclaimed',
          task: task.id,
          paths: task.personEdits.filter((path) => !task.included?.paths.includes(path)),
        },
      ],
    };
  },

  beforePrompt: async (watcher, session) => (await trackersOf(watcher).syncOf(session))?.beforePrompt(),
  beforeTool: async (watcher, session, call) => (await trackersOf(watcher).syncOf(session))?.beforeTool(call),

  onEvent(watcher, session, event) {
    const trackers = trackersOf(watcher);
    if (!watcher.lastConfiguration.own.sync) void trackers.closeCheckouts();
    trackers.syncOf(session).then((sync) => sync?.onEvent(event), logError);
    if (!session.seat || event.type !== 'tool-started' || !event.call.label.endsWith('__report')) return;
    // The report waits its turn behind this.
    const task = watcher.task(session.seat.task);
    void watcher.exclusive(task, () => settleAttribution(watcher, task));
  },

  tools: [
    seatTool('pair_edit', PAIR_EDIT, pairEditInput, (watcher, seat, input, callId) =>
      writeFor(watcher, watcher.sessions.ofSeat(seat), input, callId),
    ),
  ],

  handlers: {
    pair_edit: async (watcher, input, { chat }) =>
      writeFor(watcher, chat && (await watcher.sessions.ofChat(chat)), input),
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
      const tracker = (await trackersOf(watcher).all()).find(({ folder }) => isWithin(file, folder));
      await tracker?.setBuffer(relative(tracker.folder, file), text);
      return null;
    },
  },
};

async function writeFor(
  watcher: Watcher,
  session: Session | undefined,
  input: Input<'pair_edit'>,
  callId?: string,
): Promise<string> {
  const sync = session && (await trackersOf(watcher).syncOf(session));
  if (!sync) throw new PairWatchError('refused', 'Edit sync is not on for this session.', 'Use your own edit tool.');
  return pairEdit(sync, input, (call) => watcher.sessions.beforeTool(session, call), callId);
}

/** Run before a report is taken, so that the audit knows who changed each file. */
async function settleAttribution(watcher: Watcher, task: Task): Promise<void> {
  const tracker = trackersOf(watcher).ofTasks.get(task);
  await tracker?.idle();
  const paths = tracker?.changedUnseen(task.personEdits) ?? [];
  if (paths.length > 0) watcher.store.record({ type: 'sync.reclaimed', task: task.id, paths });
}

async function queuesOf(
  watcher: Watcher,
  session: string | undefined,
): Promise<{ id: string; tracker: Tracker; queue: Queue }[]> {
  const all = await trackersOf(watcher).all();
  await Promise.all(all.map((tracker) => tracker.settle()));
  const queues = all.flatMap((tracker) => [...tracker.queues].map(([id, queue]) => ({ id, tracker, queue })));
  const chosen = queues.filter(({ id }) => session === undefined || id === session);
  if (session === undefined || chosen.length > 0) return chosen;
  throw new PairWatchError('input', `Edit sync has no session "${session}".`, 'pair-watch sync status lists them.');
}
