// Where the set-up script puts the editors that the tests drive, and how to find them.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';

export const CODE_SERVER_VERSION = '4.114.0';
export const cache = process.env.PAIR_WATCH_DEV_CACHE ?? join(homedir(), '.cache', 'pair-watch-dev');
export const condaPrefix = join(cache, `code-server-${CODE_SERVER_VERSION}`);
export const TMUX_VERSION = '3.6';
export const tmuxPrefix = join(cache, `tmux-${TMUX_VERSION}`);
export const GH_VERSION = '2.102';
export const ghPrefix = join(cache, `gh-${GH_VERSION}`);
/** The one from npm runs on this Node, and newer ones need Node 22. */
export const NPM_CODE_SERVER_VERSION = process.version.startsWith('v20.') ? '4.100.3' : CODE_SERVER_VERSION;
export const npmPrefix = join(cache, `code-server-${NPM_CODE_SERVER_VERSION}-node-${process.versions.modules}`);
export const npmCodeServer = join(npmPrefix, 'node_modules/code-server');
export const npmBuiltRecord = join(npmPrefix, 'built');

/** Distributions trail the tmux that Homebrew gives most users, so the tests run on this one too. */
export function findCurrentTmux() {
  return [join(tmuxPrefix, 'bin/tmux')].find(existsSync);
}

export function findCurrentGh() {
  return [join(ghPrefix, 'bin/gh')].find(existsSync);
}

/** code-server's folder, and the Node that it was built for. */
export function findCodeServer() {
  const root = join(condaPrefix, 'share/code-server');
  if (existsSync(root)) return { root, node: join(condaPrefix, 'bin/node') };
  return existsSync(npmBuiltRecord) ? { root: npmCodeServer, node: process.execPath } : undefined;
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
