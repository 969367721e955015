import { once } from 'node:events';
import { existsSync, realpathSync, rmSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { agents } from '../../../agents';
import type { Event } from '../../../core/events';
import { baseOf, isBusy } from '../../../core/progress';
import type { Task } from '../../../core/state';
import { git, resolveRevision } from '../../../system/git';
import { logError } from '../../../system/log';
import { shortHash } from '../../../system/places';
import { privateGit } from '../../../verify/private-index';
import { gitDirOf } from '../../../verify/snapshot';
import type { Session } from '../../kernel/sessions/session';
import type { Watcher } from '../../kernel/workflow';
import { worktreeGit } from '../../tasks/git/worktree';
import { attribute } from './attribution';
import type { Listings } from './contents';
import { actedSince, SyncSession, syncSettings } from './session';
import { Tracker } from './tracker';

/** No CLI says that a chat has ended for good. */
const FORGET_AFTER_MS = 3 * 24 * 3600_000;

const create = (watcher: Watcher): Trackers => new Trackers(watcher);
export const trackersOf = (watcher: Watcher): Trackers => watcher.memory(create);

/** One tracker for each folder in which a session works: a task's worktree, or the checkout of a chat. */
class Trackers {
  readonly ofTasks = new Map<Task, Tracker>();
  private readonly ofCheckouts = new Map<string, Promise<Tracker>>();
  private readonly listings: Listings = new Map();

  constructor(private readonly watcher: Watcher) {}

  /** Undefined while edit sync is not on for it. */
  async syncOf({ id, cli, transcript, seat, checkout }: Session): Promise<SyncSession | undefined> {
    const { watcher } = this;
    const folder = watcher.lastConfiguration.own.sync ? checkout : undefined;
    const tracker = seat ? this.ofTasks.get(watcher.task(seat.task)) : folder && (await this.ofCheckout(folder));
    if (!tracker) return undefined;
    if (folder && watcher.state.sync.chats.get(id)?.folder !== folder)
      watcher.store.record({ type: 'sync.joined', session: id, folder, transcript });
    tracker.queueOf(id);
    return new SyncSession(tracker, id, watcher.lastConfiguration, (time) =>
      agents[cli].chats.repliedSince(transcript, time),
    );
  }

  /** With those of every checkout that has had a chat lately. */
  async all(): Promise<Tracker[]> {
    const folders = this.watcher.lastConfiguration.own.sync
      ? [...this.ofCheckouts.keys(), ...recentChats(this.watcher).map(({ folder }) => folder)]
      : [];
    const found = await Promise.allSettled(folders.map((folder) => this.ofCheckout(folder)));
    return [
      ...new Set([
        ...this.ofTasks.values(),
        ...found.flatMap((result) => (result.status === 'fulfilled' ? result.value : [])),
      ]),
    ];
  }

  async closeCheckouts(): Promise<void> {
    const all = [...this.ofCheckouts];
    this.ofCheckouts.clear();
    for (const [folder, opening] of all) {
      await opening.then((tracker) => tracker.close()).catch(logError);
      rmSync(storeOf(this.watcher, folder), { recursive: true, force: true });
    }
  }

  /** Tracks a task's worktree until `signal` fires. */
  async trackTask(task: Task, signal: AbortSignal): Promise<Event[]> {
    const { watcher, listings } = this;
    const store = watcher.filesOf(task, `sync-${task.setup.attempt}`);
    // Until the first tracker starts, with the end of set-up, a seat's commands are held.
    const isResumed = existsSync(store);
    const failure = new AbortController();
    const transcripts = task.seats.flatMap((seat) => seat.transcripts);
    const tracker: Tracker = new Tracker({
      ...syncSettings(watcher.lastConfiguration),
      git: { ...worktreeGit(watcher.repo(task), task), cwd: realpathSync(task.worktree) },
      store,
      listings,
      base: baseOf(task),
      epoch: () => `${task.updates} ${task.head}`,
      agentActedSince: async (time) =>
        watcherWrites(task) || task.seats.some(isBusy) || actedSince(transcripts, time, watcher.latestEnv),
      changed: (changes, time) => attribute(watcher, task, { store, contents: tracker.contents }, changes, time),
      failed: (error) => failure.abort(error),
    });
    this.ofTasks.set(task, tracker);
    watcher.live(task).writesSeen = () => tracker.idle();
    for (const seat of task.seats)
      if (seat.turn && (isResumed || seat.chat || seat.unhooked)) tracker.authors.assumeWorking(seat.id);
    const followTask = (): void => {
      for (const seat of task.seats) tracker.queueOf(seat.id);
      void tracker.authors.followWatcher(() => watcherWrites(task), 'watcher');
    };
    const stop = watcher.store.onChange(followTask);
    followTask();
    if (task.notes.has('sync')) watcher.store.record({ type: 'task.noted', task: task.id, topic: 'sync' });
    if (!signal.aborted) await once(AbortSignal.any([signal, failure.signal]), 'abort');
    stop();
    this.ofTasks.delete(task);
    watcher.live(task).writesSeen = undefined;
    await tracker.close();
    if (task.life !== 'open') await rm(store, { recursive: true, force: true });
    failure.signal.throwIfAborted();
    return [];
  }

  private async ofCheckout(folder: string): Promise<Tracker> {
    const ofTask = [...this.ofTasks.values()].find((tracker) => tracker.folder === folder);
    if (ofTask) return ofTask;
    const tracker = this.ofCheckouts.get(folder) ?? this.trackCheckout(folder);
    this.ofCheckouts.set(folder, tracker);
    return tracker;
  }

  private async trackCheckout(folder: string): Promise<Tracker> {
    const { watcher, listings } = this;
    const gitDir = await gitDirOf(watcher.repo(), folder);
    const context = privateGit(watcher.repo(), folder, join(gitDir, 'index'), gitDir);
    const store = storeOf(watcher, folder);
    const chats = recentChats(watcher).filter((chat) => chat.folder === folder);
    const transcripts = chats.map(({ transcript }) => transcript);
    const tasks = watcher.state.tasks;
    const tracker = new Tracker({
      ...syncSettings(watcher.lastConfiguration),
      git: context,
      store,
      listings,
      base: (await resolveRevision(context, 'HEAD')) ?? (await git(context, ['hash-object', '-t', 'tree', '--stdin'])),
      epoch: () => String([...tasks.values()].reduce((sum, { landings }) => sum + landings.length, 0)),
      agentActedSince: (time) => actedSince(transcripts, time, watcher.latestEnv),
      failed(error) {
        logError(error);
        rmSync(store, { recursive: true, force: true });
      },
    });
    for (const id of tracker.queues.keys()) if (!chats.some(({ session }) => session === id)) tracker.queues.delete(id);
    // Landing moves the files of this checkout at some point in a long step, during which the person may edit too.
    const isLanding = (): boolean => [...tasks.values()].some(({ landing }) => landing);
    watcher.store.onChange(() => void tracker.authors.followWatcher(isLanding, 'landing'));
    return tracker;
  }
}

function storeOf({ places }: Watcher, folder: string): string {
  return join(places.state, 'sync', shortHash(folder));
}

function recentChats({ state }: Watcher): { session: string; folder: string; transcript: string }[] {
  return [...state.sync.chats.values()].filter(
    ({ transcript, at }) =>
      Date.now() - (statSync(transcript, { throwIfNoEntry: false })?.mtimeMs ?? at) < FORGET_AFTER_MS,
  );
}

/** An update or a commit is moving files. Both are journalled before they touch one. */
function watcherWrites({ update, rounds }: Task): boolean {
  const round = rounds.at(-1);
  return update?.plan !== undefined || (round?.built !== undefined && round.closed !== 'committed');
}
