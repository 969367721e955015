import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { agents } from '../../agents';
import type { Chat } from '../../agents/chat';
import { git, resolveRevision } from '../../system/git';
import { shortHash } from '../../system/places';
import { privateGit } from '../../verify/private-index';
import { gitDirOf } from '../../verify/snapshot';
import type { Watcher } from '../watcher';
import { checkoutIfOn } from './plain-chats';
import { taskTrackers } from './seats';
import { actedSince, SyncSession, syncSettings } from './session';
import { Tracker } from './tracker';

/** No CLI says that a chat has ended for good. */
const FORGET_AFTER_MS = 3 * 24 * 3600_000;

const opened = new Map<string, Promise<Tracker>>();

export async function chatSession(watcher: Watcher, chat: Chat): Promise<SyncSession | undefined> {
  const folder = await checkoutIfOn(watcher, chat, 'sync');
  if (!folder) return undefined;
  const { session, transcript } = chat;
  const tracker = await trackerOf(watcher, folder);
  if (watcher.state.sync.chats.get(session)?.folder !== folder)
    watcher.store.record({ type: 'sync.joined', session, folder, transcript });
  tracker.queueOf(session);
  return new SyncSession(tracker, session, watcher.lastConfiguration, (time) =>
    agents[chat.cli].chats.repliedSince(transcript, time),
  );
}

/** Those of every checkout that has had a chat lately. */
export async function chatTrackers(watcher: Watcher): Promise<Tracker[]> {
  if (!watcher.lastConfiguration.own.sync) return [];
  const folders = new Set([...opened.keys(), ...recentChats(watcher).map(({ folder }) => folder)]);
  const found = await Promise.allSettled([...folders].map((folder) => trackerOf(watcher, folder)));
  return found.flatMap((result) => (result.status === 'fulfilled' ? result.value : []));
}

export async function stopChatTrackers(watcher: Watcher): Promise<void> {
  const all = [...opened];
  opened.clear();
  for (const [folder, opening] of all) {
    await opening.then((tracker) => tracker.close()).catch(console.error);
    rmSync(storeOf(watcher, folder), { recursive: true, force: true });
  }
}

function trackerOf(watcher: Watcher, folder: string): Promise<Tracker> {
  const ofTask = [...taskTrackers.values()].find((tracker) => tracker.folder === folder);
  if (ofTask) return Promise.resolve(ofTask);
  const tracker = opened.get(folder) ?? open(watcher, folder);
  opened.set(folder, tracker);
  return tracker;
}

async function open(watcher: Watcher, folder: string): Promise<Tracker> {
  const site = watcher.site();
  const gitDir = await gitDirOf(site, folder);
  const context = privateGit(site, folder, join(gitDir, 'index'), gitDir);
  const store = storeOf(watcher, folder);
  const chats = recentChats(watcher).filter((chat) => chat.folder === folder);
  const tasks = watcher.state.tasks;
  const tracker = new Tracker({
    ...syncSettings(watcher.lastConfiguration),
    git: context,
    store,
    base: (await resolveRevision(context, 'HEAD')) ?? (await git(context, ['hash-object', '-t', 'tree', '--stdin'])),
    epoch: () => String([...tasks.values()].reduce((sum, { landings }) => sum + landings.length, 0)),
    agentActedSince: (time) =>
      actedSince(
        chats.map(({ transcript }) => transcript),
        time,
        watcher.latestEnv,
      ),
    failed(error) {
      console.error(error);
      rmSync(store, { recursive: true, force: true });
    },
  });
  for (const session of tracker.queues.keys())
    if (!chats.some((chat) => chat.session === session)) tracker.queues.delete(session);
  // Landing moves the files of this checkout at some point in a long step, during which the person may edit too.
  const isLanding = (): boolean => [...tasks.values()].some(({ landing }) => landing);
  watcher.store.onChange(() => void tracker.authors.followWatcher(isLanding, 'landing'));
  return tracker;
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
