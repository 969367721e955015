import type { Chat } from '../../agents/chat';
import { describeError } from '../../core/errors';
import { saveUserChoice } from '../../system/configuration';
import { findRepository } from '../../system/git';
import { wantChatHooks } from '../chat/wanted';
import type { Watcher } from '../watcher';
import type { Handlers } from '../workflow';

const features = ['drift', 'sync'] as const;
const STAY_MS = 30 * 60_000;

const checkouts = new Map<string, Promise<string | undefined>>();

export const switchChats: Handlers['watch_chats'] = (watcher, { feature, on }) => {
  saveUserChoice(watcher.places, ['repositories', watcher.repository.root, feature], on);
  followSwitches(watcher);
  return null;
};

/** Makes the plugin's hooks agree with the user's configuration. While that is broken, they stay as they are. */
export function followSwitches(watcher: Watcher): void {
  try {
    const { own } = watcher.configuration();
    for (const feature of features) wantChatHooks(watcher, feature, own[feature] === true);
  } catch (error) {
    console.error(describeError(error));
  }
}

/** The checkout of an ordinary chat for which a feature is on. A seat has both features in its own way. */
export function checkoutIfOn(
  watcher: Watcher,
  chat: Chat,
  feature: (typeof features)[number],
): Promise<string | undefined> {
  const isSeat = [...watcher.state.seats.values()].some(
    ({ session, process }) => session?.session === chat.session && process !== 'gone',
  );
  if (isSeat || !watcher.lastConfiguration.own[feature]) return Promise.resolve(undefined);
  // Hooks come and go, and each would otherwise have to start the watcher again.
  watcher.expectedUntil = Date.now() + STAY_MS;
  const found =
    checkouts.get(chat.cwd) ??
    findRepository({ cwd: chat.cwd, env: watcher.latestEnv }).then(
      ({ repository, checkout }) => (repository.commonDir === watcher.repository.commonDir ? checkout : undefined),
      () => undefined,
    );
  checkouts.set(chat.cwd, found);
  return found;
}
