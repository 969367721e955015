// Where the set-up script puts the editors that the tests drive, and how to find them.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';

export const CODE_SERVER_VERSION = '4.114.0';
export const cache = process.env.PAIR_WATCH_DEV_CACHE ?? join(homedir(), '.cache', 'pair-watch-dev');
export const condaPrefix = join(cache, `code-server-${CODE_SERVER_VERSION}`);
export const TMUX_VERSION = '3.6';
export const tmuxPrefix = join(cache, `tmux-${TMUX_VERSION}`);
/** Distributions trail the tmux that Homebrew gives most users, so the tests run on this one too. */
export const currentTmux = join(tmuxPrefix, 'bin/tmux');

/** The command that starts code-server. Conda's own wrapper would take whichever Node is on PATH. */
export function findCodeServer() {
  const entry = join(condaPrefix, 'share/code-server/out/node/entry.js');
  return existsSync(entry) ? [join(condaPrefix, 'bin/node'), entry] : undefined;
}

export function findProgram(...names) {
  const folders = process.env.PATH.split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

export function findChromium() {
  const onMac = ['Chromium', 'Google Chrome'].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);
  return process.env.CHROMIUM ?? findProgram('chromium', 'chromium-browser', 'google-chrome') ?? onMac.find(existsSync);
}

/** Holds the path of a desktop VS Code, once one has been downloaded. */
export const desktopRecord = join(cache, 'desktop-path');
export const hasDisplay = process.platform === 'darwin' || Boolean(process.env.DISPLAY);

export function findDesktop() {
  const path = hasDisplay && existsSync(desktopRecord) && readFileSync(desktopRecord, 'utf8');
  return path && existsSync(path) ? path : undefined;
}
