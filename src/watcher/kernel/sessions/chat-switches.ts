import { mkdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { quote } from 'shell-quote';
import writeFileAtomic from 'write-file-atomic';
import { readIfPresent, saveUserChoice } from '../../../system/configuration';
import { logError } from '../../../system/log';
import { shortHash } from '../../../system/places';
import type { Handlers, Watcher } from '../workflow';

export const switchChats: Handlers['watch_chats'] = (watcher, { feature, on }) => {
  saveUserChoice(watcher.places, ['repositories', watcher.repository.root, feature], on);
  followSwitches(watcher);
  return null;
};

/** Makes the plugin's hooks agree with the user's configuration. While that is broken, they stay as they are. */
export function followSwitches(watcher: Watcher): void {
  try {
    const { own } = watcher.configuration();
    for (const feature of ['drift', 'sync'] as const) wantChatHooks(watcher, feature, own[feature] === true);
  } catch (error) {
    logError(error);
  }
}

/**
 * Switches the plugin's hooks on or off for one feature: in every chat of this repository, or with `session` in that
 * chat alone. The switch is a file, so it outlives the watcher, and a hook that finds it on starts a watcher.
 */
export function wantChatHooks({ places, repository }: Watcher, feature: string, on: boolean, session = ''): void {
  const folder = join(places.stateRoot, 'chat-hooks');
  const file = join(folder, `${basename(places.state)}-${shortHash(`${feature} ${session}`)}.on`);
  if (!on) return void rmSync(file, { force: true });
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeIfChanged(join(folder, 'relay.sh'), relayScript(folder, join(places.bin, 'pair-watch-hook')));
  writeIfChanged(file, `${repository.root}\n${repository.commonDir}\n${session}\n`);
}

function writeIfChanged(file: string, text: string): void {
  if (readIfPresent(file) !== text) writeFileAtomic.sync(file, text);
}

/** The plugin's hooks run this if it exists. It is shell, so that a chat that no feature wants never starts Node. */
function relayScript(folder: string, hookProgram: string): string {
  return `payload= here=
for switch in ${quote([folder])}/*.on; do
  [ -f "$switch" ] || continue
  { read -r root; read -r common; read -r session; } < "$switch"
  [ -d "$common" ] || continue
  if [ -z "$session" ] && [ "$PWD" != "$root" ]; then
    [ -n "$here" ] || here=$(git rev-parse --path-format=absolute --git-common-dir 2>/dev/null) || here=none
    [ "$here" = "$common" ] || continue
  fi
  [ -n "$payload" ] || payload=$(cat)
  [ -z "$session" ] || case $payload in *'"session_id":"'"$session"'"'*) ;; *) continue ;; esac
  printf %s "$payload" | ${quote([hookProgram])} chat "$1" "$root"
  break
done
exit 0
`;
}
