import { mkdir } from 'node:fs/promises';
import { userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import type { Confinement } from '../core/confinement';
import type { Grant } from '../core/grant';
import type { Environment } from '../system/environment';
import { isWithin } from '../system/sandbox/mounts';
import { sharedTempFolders } from '../system/sandbox/shared-temp';
import { credentialPaths, grantedAgents, homeOf } from './credentials';
import { portRelay } from './loopback';
import { otherCheckouts, packagesAbove, redirectedImports } from './other-checkouts';
import { npmSettings, packageCaches, passingCache } from './package-caches';
import type { RepoContext, RunSettings } from './repo-context';
import { controlFolders, dockerSockets, socketsInTemp } from './sockets';
import { expandTemplates } from './templates';
import { grantedVariables, hiddenFromCheck, hiddenFromSeat, type Purpose } from './variables';

export interface CommandContext {
  confinement: Confinement;
  /** To be added to the environment of the commands that run there. */
  commandEnv: Environment;
}

export interface CommandPlace {
  worktree: string;
  tempDir: string;
  id: string;
  run: RunSettings;
}

export async function seatCommandContext(
  repo: RepoContext,
  place: CommandPlace,
  purpose: Purpose = 'seat',
): Promise<CommandContext> {
  const confinement = seatConfinement(repo, place, purpose);
  const env = await commandEnvironment(repo, place, confinement, cacheFolder(repo, 'seats'));
  return { confinement, commandEnv: { ...(await portRelay(repo, confinement, place.tempDir)), ...env } };
}

export function seatConfinement(
  repo: RepoContext,
  place: Omit<CommandPlace, 'id'>,
  purpose: Purpose = 'seat',
): Confinement {
  const { worktree, run } = place;
  const confinement = confinementFor(repo, place, purpose, {
    writable: [cacheFolder(repo, 'seats'), ...openTempFolders(repo)],
    readOnly: [repo.repository.root, join(worktree, '.git'), poolFolder(repo), cacheFolder(repo, 'checks')],
    hidden: [...controlFolders(), ...socketsInTemp(repo)],
    hiddenVariables: hiddenFromSeat(repo.env, run, purpose),
  });
  // The CLIs let a read-only folder win over a writable one inside it, as when the home folder is the repository.
  return { ...confinement, readOnly: confinement.readOnly.filter((path) => !isWithin(worktree, path)) };
}

/** A check may write its checkout's git directory, which is made anew for each tree and which we never read. */
export async function checkCommandContext(
  repo: RepoContext,
  place: CommandPlace,
  purpose: Purpose,
): Promise<CommandContext> {
  const { worktree, tempDir, run } = place;
  const cache = cacheFolder(repo, 'checks');
  const others = await otherCheckouts(repo);
  // Only Linux can give a command a /tmp of its own.
  const ownTemp = process.platform === 'linux';
  const homeInTemp = [homeOf(repo)].filter((home) => home.startsWith('/tmp/'));
  const confinement = confinementFor(repo, place, purpose, {
    writable: [cache, ...(ownTemp ? [] : openTempFolders(repo))],
    readOnly: [poolFolder(repo), repo.places.dataRoot, ...homeInTemp, ...others.open],
    // A seat's CLI may keep sockets in its temp folder. The check's own folder is opened again inside.
    hidden: [
      ...(ownTemp ? ['/tmp'] : controlFolders()),
      repo.places.temp,
      cacheFolder(repo, 'seats'),
      ...others.hidden,
      ...packagesAbove(repo, worktree),
    ],
    hiddenVariables: hiddenFromCheck(repo.env, run, purpose),
  });
  const env = await commandEnvironment(repo, place, confinement, cache);
  const passing = purpose === 'check' && run.confinement === 'sandbox' && (await passingCache(cache, tempDir));
  const inherited = { ...grantedVariables(repo.env, run), ...redirectedImports(repo, worktree) };
  return { confinement, commandEnv: { ...inherited, ...env, ...passing } };
}

export function poolFolder({ places }: RepoContext): string {
  return places.checkouts;
}

/** What a model that only reads, such as the reviewer, must not see. No grant applies to it. */
export function privatePaths(repo: Omit<RepoContext, 'repository'>): string[] {
  return [repo.places.stateRoot, repo.places.sockets, ...credentialPaths(repo, [])];
}

/** What holds the gate shut or the person's work. No grant opens these, and none is offered for them. */
export function guardedPaths(repo: RepoContext): string[] {
  const { repository, env } = repo;
  const checkout = isWithin(homeOf(repo), repository.root) ? [] : [repository.root];
  const control = [...controlFolders(env.XDG_RUNTIME_DIR), ...controlFolders()];
  const inboxes = ['/tmp', env.XDG_RUNTIME_DIR ?? '/tmp'].map((parent) => join(parent, 'cc-socks'));
  return [...checkout, repository.commonDir, ...ourFolders(repo), repo.places.sockets, repo.places.temp].concat(
    control,
    inboxes,
  );
}

function ourFolders({ places }: RepoContext): string[] {
  const { stateRoot, dataRoot, cacheRoot, workRoot, scratchRoot, configFile } = places;
  return [stateRoot, dataRoot, cacheRoot, workRoot, scratchRoot, dirname(configFile)];
}

/** A temp folder that holds the home folder or one of ours stays read-only. */
function openTempFolders(repo: RepoContext): string[] {
  const kept = [homeOf(repo), ...ourFolders(repo)];
  return sharedTempFolders(repo.env).filter((temp) => !kept.some((path) => isWithin(path, temp)));
}

export function cacheFolder({ places }: RepoContext, user: 'seats' | 'checks'): string {
  return join(places.cache, `${user}-cache`);
}

function confinementFor(
  repo: RepoContext,
  { worktree, tempDir, run }: Omit<CommandPlace, 'id'>,
  purpose: Purpose,
  own: Omit<Confinement, 'mode' | 'grants'>,
): Confinement {
  const { repository, places, env } = repo;
  const guarded = guardedPaths(repo);
  const grants = [...run.grants, ...grantedAgents(repo, run.grants)].filter(
    (grant) => !('path' in grant && guarded.some((at) => isWithin(grant.path, at))),
  );
  const granted = (kind: 'write' | 'socket'): string[] =>
    grants.flatMap((grant) => (grant.kind === kind ? [grant.path] : []));
  const forSetup: Grant[] = purpose === 'setup' ? [{ kind: 'credentials', store: 'registries' }] : [];
  // A store may itself be the repository that is worked on.
  const closed = credentialPaths(repo, [...grants, ...forSetup]).filter(
    (store) => !isWithin(repository.commonDir, store),
  );
  const hidden = [
    places.stateRoot,
    places.sockets,
    env.XDG_RUNTIME_DIR ?? (process.platform === 'linux' ? `/run/user/${userInfo().uid}` : undefined),
    env.TMUX_TMPDIR && join(env.TMUX_TMPDIR, `tmux-${userInfo().uid}`),
    ...own.hidden,
    ...dockerSockets(repo),
    ...closed,
  ];
  return {
    mode: run.confinement,
    writable: [worktree, tempDir, ...own.writable, ...granted('write')],
    readOnly: [...new Set([repository.commonDir, dirname(places.configFile), places.bin, ...own.readOnly])],
    hidden: [...new Set(hidden)].flatMap((path) => (path && !granted('socket').includes(path) ? [path] : [])),
    revealed: credentialPaths(repo, []).filter((store) => !closed.includes(store)),
    hiddenVariables: own.hiddenVariables,
    grants,
  };
}

/** Also makes the folders that the sandbox will mount. */
async function commandEnvironment(
  repo: RepoContext,
  { worktree, tempDir, id, run }: CommandPlace,
  { mode, hidden }: Confinement,
  cache: string,
): Promise<Environment> {
  // To hide a missing path in /tmp, a CLI would put a file there, in the way of the program that the folder is for.
  const masked = controlFolders().filter((folder) => hidden.includes(folder));
  const folders = [tempDir, cache, repo.places.stateRoot, repo.places.sockets, ...masked];
  await Promise.all(folders.map((folder) => mkdir(folder, { recursive: true, mode: 0o700 })));
  const moved = mode === 'sandbox' && {
    ...(await packageCaches(repo, cache)),
    ...(await npmSettings(repo, hidden)),
    // The sandbox hides the real runtime folder, and pnpm, for one, cannot install without it.
    XDG_RUNTIME_DIR: tempDir,
    // Chromium makes even a headless profile beside the person's own.
    CHROME_CONFIG_HOME: tempDir,
  };
  // zsh keeps its here-documents at TMPPREFIX, whatever TMPDIR says.
  const temp = { TMPDIR: tempDir, TMPPREFIX: join(tempDir, 'zsh') };
  return { ...temp, ...moved, ...(await expandTemplates(repo, run.env, worktree, id)) };
}
