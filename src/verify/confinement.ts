import { existsSync, realpathSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { homedir, userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import type { Confinement } from '../core/confinement';
import type { Environment } from '../system/environment';
import { isWithin } from '../system/sandbox/mounts';
import { portRelay } from './loopback';
import { packageCaches } from './package-caches';
import type { RunSettings, Site } from './request';
import { expandTemplates } from './templates';

export interface Surroundings {
  confinement: Confinement;
  /** To be added to the environment of the commands that run there. */
  commandEnv: Environment;
}

export interface Workplace {
  worktree: string;
  tempDir: string;
  id: string;
  run: RunSettings;
}

/**
 * Codex mounts over these names in each writable folder, making and removing them around every command. In the cache that
 * seats share, one seat would remove what another is mounting, so they are there for good.
 */
const GUARDED_NAMES = ['.git', '.agents', '.codex', '.aws'];
const SHARED_TEMP = ['/tmp', '/private/tmp'];

export async function seatSurroundings(site: Site, workplace: Workplace): Promise<Surroundings> {
  const confinement = seatConfinement(site, workplace);
  const env = await commandEnvironment(site, workplace, 'seats');
  const relay = confinement.mode === 'sandbox' ? await portRelay(site, confinement.grants) : {};
  return { confinement, commandEnv: { ...relay, ...env } };
}

export function seatConfinement(site: Site, workplace: Omit<Workplace, 'id'>): Confinement {
  const { worktree, tempDir } = workplace;
  // Codex cannot reopen a folder inside one that it denies.
  const needed = [site.repository.root, site.repository.commonDir, homeOf(site), worktree, tempDir, site.places.cache];
  const needsTemp = needed.some((path) => SHARED_TEMP.some((temp) => isWithin(path, temp)));
  return confinementFor(site, workplace, 'seats', {
    readOnly: [join(worktree, '.git'), poolFolder(site), cacheFolder(site, 'checks')],
    hidden: needsTemp ? controlFolders() : ['/tmp'],
  });
}

/** A check may write its checkout's git directory, which is made anew for each tree and which we never read. */
export async function checkSurroundings(site: Site, workplace: Workplace): Promise<Surroundings> {
  const home = homeOf(site);
  const homeInTemp = SHARED_TEMP.some((temp) => home.startsWith(`${temp}/`));
  const confinement = confinementFor(site, workplace, 'checks', {
    readOnly: [poolFolder(site), site.places.dataRoot, site.places.workRoot, ...(homeInTemp ? [home] : [])],
    // A seat's CLI may keep sockets in its temp folder. The check's own folder is opened again inside.
    hidden: ['/tmp', site.places.temp],
  });
  return { confinement, commandEnv: await commandEnvironment(site, workplace, 'checks') };
}

export function poolFolder({ places }: Site): string {
  return places.checkouts;
}

export function homeOf({ env }: Site): string {
  return env.HOME ?? homedir();
}

/** What holds the gate shut or the person's work. No grant opens these, and none is offered for them. */
export function guardedPaths(site: Site): string[] {
  const { repository, places } = site;
  const { stateRoot, sockets, dataRoot, cacheRoot, workRoot, scratchRoot, temp, configFile } = places;
  const ours = [stateRoot, sockets, dataRoot, cacheRoot, workRoot, scratchRoot, temp, dirname(configFile)];
  const checkout = isWithin(homeOf(site), repository.root) ? [] : [repository.root];
  return [...checkout, repository.commonDir, ...ours, ...controlFolders(site.env.XDG_RUNTIME_DIR), ...controlFolders()];
}

/** Where tmux, the agent CLIs and we keep the sockets that steer a session. */
function controlFolders(parent = '/tmp'): string[] {
  const { uid } = userInfo();
  const names = ['tmux', 'pair-watch', 'claude', 'codex-daemon', 'cc-socks'].map((name) => `${name}-${uid}`);
  return [...names, 'cc-socks'].map((name) => join(parent, name));
}

async function keepFolder(folder: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  // Exclusive, as a seat could have left a link here.
  await writeFile(join(folder, '.keep'), '', { flag: 'wx' }).catch(() => {});
}

function cacheFolder({ places }: Site, user: 'seats' | 'checks'): string {
  return join(places.cache, `${user}-cache`);
}

function confinementFor(
  site: Site,
  { worktree, tempDir, run }: Omit<Workplace, 'id'>,
  user: 'seats' | 'checks',
  own: Pick<Confinement, 'readOnly' | 'hidden'>,
): Confinement {
  const { repository, places, env } = site;
  const cache = cacheFolder(site, user);
  const guarded = guardedPaths(site);
  const grants = run.grants.filter((grant) => !('path' in grant && guarded.some((at) => isWithin(grant.path, at))));
  const granted = (kind: 'write' | 'socket'): string[] =>
    grants.flatMap((grant) => (grant.kind === kind ? [grant.path] : []));
  const readOnly = [repository.root, repository.commonDir, dirname(places.configFile), places.bin, ...own.readOnly];
  const ownTmux = env.TMUX_TMPDIR && join(env.TMUX_TMPDIR, `tmux-${userInfo().uid}`);
  const hidden = [
    places.stateRoot,
    places.sockets,
    env.XDG_RUNTIME_DIR,
    ownTmux,
    ...own.hidden,
    ...dockerSockets(site),
  ];
  return {
    mode: run.confinement,
    writable: [worktree, tempDir, cache, ...granted('write')],
    // The CLIs let a read-only folder win over a writable one inside it, as when the home folder is the repository.
    readOnly: [...new Set(readOnly)].filter((path) => user === 'checks' || !isWithin(worktree, path)),
    hidden: [...new Set(hidden)].flatMap((path) => (path && !granted('socket').includes(path) ? [path] : [])),
    grants,
  };
}

/** Also makes the folders that the sandbox will mount. */
async function commandEnvironment(
  site: Site,
  { worktree, tempDir, id, run }: Workplace,
  user: 'seats' | 'checks',
): Promise<Environment> {
  const cache = cacheFolder(site, user);
  const folders = [tempDir, cache, site.places.stateRoot, site.places.sockets];
  await Promise.all(folders.map((folder) => mkdir(folder, { recursive: true, mode: 0o700 })));
  if (user === 'seats') await Promise.all(GUARDED_NAMES.map((name) => keepFolder(join(cacheFolder(site, user), name))));
  // The sandbox hides the real runtime folder, and pnpm, for one, cannot install without it.
  const caches =
    run.confinement === 'sandbox'
      ? { ...(await packageCaches(site, homeOf(site), cache)), XDG_RUNTIME_DIR: tempDir }
      : {};
  const templates = await expandTemplates(site, run.env, worktree, id);
  return { TMPDIR: tempDir, ...caches, ...templates };
}

/** Whoever reaches a container engine can mount any folder. Only sockets that exist are listed, by their real path. */
function dockerSockets(site: Site): string[] {
  const inHome = ['.docker/run', '.docker/desktop', '.colima/default', '.orbstack/run', '.rd'];
  const named = /^unix:\/\/(.+)/.exec(site.env.DOCKER_HOST ?? '')?.[1] ?? [];
  const usual = ['/var/run', ...inHome.map((folder) => join(homeOf(site), folder))];
  return [...usual.map((folder) => join(folder, 'docker.sock')), '/run/podman/podman.sock']
    .concat(named)
    .filter((path) => existsSync(path))
    .map((path) => realpathSync(path));
}
