import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { agents } from '../../agents';
import { describeError } from '../../core/errors';
import type { Event } from '../../core/events';
import { baseOf, candidateOf, isBusy } from '../../core/progress';
import type { Seat, Task } from '../../core/state';
import { worktreeGit } from '../git/worktree';
import type { Watcher } from '../watcher';
import type { Effect } from '../workflow';
import { filesOf } from './contents';
import { followPersonLines } from './person-lines';
import type { Change } from './queue';
import { actedSince, SyncSession, syncSettings } from './session';
import { Tracker } from './tracker';

const MOST_ARGUMENTS = 200;
const REMEMBERED_WRITES = 1000;

export const taskTrackers = new Map<Task, Tracker>();
/** What each task's agents have lately written, by any means. */
export const agentWrites = new WeakMap<Task, { path: string; time: number }[]>();

export function seatSession(watcher: Watcher, seat: Seat): SyncSession | undefined {
  const tracker = taskTrackers.get(watcher.task(seat.task));
  const repliedSince = (time: number): Promise<boolean> =>
    agents[candidateOf(seat).cli].chats.repliedSince(seat.session?.transcript ?? '', time);
  return tracker && new SyncSession(tracker, seat.id, watcher.lastConfiguration, repliedSince);
}

/** Tracking starts after set-up, so that nothing it wrote is taken for the person's. */
export function* trackingEffects(task: Task): Iterable<Effect> {
  if (task.life !== 'open' || !task.setup.done || task.seats.every(({ process }) => process === 'gone')) return;
  yield {
    key: `sync ${task.setup.attempt}`,
    title: 'Watching for your edits',
    quiet: true,
    run: (watcher, signal) => track(watcher, task, signal),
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
}

async function track(watcher: Watcher, task: Task, signal: AbortSignal): Promise<Event[]> {
  const store = watcher.filesOf(task, `sync-${task.setup.attempt}`);
  const failure = new AbortController();
  const tracker: Tracker = new Tracker({
    ...syncSettings(watcher.lastConfiguration),
    git: { ...worktreeGit(watcher.site(task), task), cwd: realpathSync(task.worktree) },
    store,
    base: baseOf(task),
    epoch: () => `${task.updates} ${task.head}`,
    agentActedSince: async (time) =>
      watcherWrites(task) ||
      task.seats.some(isBusy) ||
      actedSince(
        task.seats.flatMap(({ transcripts }) => transcripts),
        time,
        watcher.latestEnv,
      ),
    async changed(changes, time) {
      await attribute(watcher, task, changes, time);
      // Each commit starts afresh.
      const lost = await followPersonLines(join(store, `lines-${task.head}.json`), tracker.contents, changes);
      for (const { path, lines } of lost) {
        const known = task.overwritten.find((each) => each.path === path)?.lines ?? [];
        if (!isDeepStrictEqual(known, lines))
          watcher.store.record({ type: 'sync.overwritten', task: task.id, path, lines });
      }
    },
    failed: (error) => failure.abort(error),
  });
  taskTrackers.set(task, tracker);
  for (const seat of task.seats) if (seat.turn) tracker.authors.assumeWorking(seat.id);
  const followTask = (): void => {
    for (const seat of task.seats) tracker.queueOf(seat.id);
    void tracker.authors.followWatcher(() => watcherWrites(task), 'watcher');
  };
  const stop = watcher.store.onChange(followTask);
  followTask();
  if (task.notes.has('sync')) watcher.store.record({ type: 'task.noted', task: task.id, topic: 'sync' });
  if (!signal.aborted) await once(AbortSignal.any([signal, failure.signal]), 'abort');
  stop();
  taskTrackers.delete(task);
  await tracker.close();
  if (task.life !== 'open') await rm(store, { recursive: true, force: true });
  failure.signal.throwIfAborted();
  return [];
}

/** Run before a report is taken, so that the audit knows who changed each file. */
export async function settleAttribution(watcher: Watcher, task: Task): Promise<void> {
  const tracker = taskTrackers.get(task);
  await tracker?.idle();
  const paths = tracker?.changedUnseen(task.personEdits) ?? [];
  if (paths.length > 0) watcher.store.record({ type: 'sync.reclaimed', task: task.id, paths });
}

/** An update or a commit is moving files. Both are journalled before they touch one. */
function watcherWrites({ update, rounds }: Task): boolean {
  const round = rounds.at(-1);
  return update?.plan !== undefined || (round?.built !== undefined && round.closed !== 'committed');
}

/** The audit spares a file only while every change in it is the person's. */
async function attribute(watcher: Watcher, task: Task, changes: Change[], time: number): Promise<void> {
  const spared = new Set(task.personEdits);
  const pathsOf = (list: Change[]): string[] => list.map(({ path }) => path);
  const written = changes.filter(({ author }) => author === 'agent').map(({ path }) => ({ path, time }));
  agentWrites.set(task, [...(agentWrites.get(task) ?? []), ...written].slice(-REMEMBERED_WRITES));
  const reclaimed = changes.filter(
    ({ path, author }) => spared.has(path) && (author === 'agent' || author === 'unsure'),
  );
  if (reclaimed.length > 0) watcher.store.record({ type: 'sync.reclaimed', task: task.id, paths: pathsOf(reclaimed) });

  const fresh = changes.filter(({ path, author }) => author === 'person' && !spared.has(path));
  if (fresh.length === 0) return;
  const git = worktreeGit(watcher.site(task), task);
  const committed = await filesOf(git, baseOf(task), fresh.length > MOST_ARGUMENTS ? [] : pathsOf(fresh));
  // A file that the agent changed stays the agent's when the person moves it.
  const agentsVersions = new Set(
    fresh.filter(({ path, before }) => before !== committed.get(path)).map(({ before }) => before),
  );
  const own = fresh.filter(
    ({ path, before, after }) => before === committed.get(path) && !(after && agentsVersions.has(after)),
  );
  if (own.length > 0) watcher.store.record({ type: 'person.edited', task: task.id, paths: pathsOf(own) });
}
