import { homedir, userInfo } from 'node:os';
import { isAbsolute, join } from 'node:path';
import type { Environment } from './environment';
import { realTarget } from './files';
import type { Repository } from './git';
import { repositoryKey, shortHash } from './repository-key';

/** Pair Watch's folders for one user. */
export interface UserPlaces {
  /** The user's own configuration, the only source of settings that loosen confinement. */
  configFile: string;
  /** Every repository's journal and credentials. Hidden from seats and checks. */
  stateRoot: string;
  dataRoot: string;
  cacheRoot: string;
  /** Holds every repository's worktrees. */
  workRoot: string;
  /** Holds every repository's check checkouts, and the temp folders. */
  scratchRoot: string;
  /** Stable paths to our programs, which outlive an update of the extension. */
  bin: string;
}

/** Pair Watch's folders for one repository. None lies inside the repository. */
export interface Places extends UserPlaces {
  state: string;
  /** Control sockets. Hidden from seats and checks. */
  sockets: string;
  worktrees: string;
  /** Check checkouts and the reviewer's copies. */
  checkouts: string;
  /** Copies of installed packages, on the same disk as the worktrees that they are moved into. */
  spares: string;
  trash: string;
  cache: string;
  /** Parent of each seat's temp folder. */
  temp: string;
}

// A socket path holds about 100 bytes, and Chromium and Claude Code put long socket names in a temp folder.
const LONGEST_SOCKET_FOLDER = 76;
const LONGEST_TEMP_FOLDER = 46;

export { shortHash };

export function userPlaces(env: Environment): UserPlaces {
  const home = env.HOME ?? homedir();
  const folder = (variable: string, fallback: string): string => {
    const given = env[variable];
    return join(given && isAbsolute(given) ? given : join(home, fallback), 'pair-watch');
  };
  const dataRoot = folder('XDG_DATA_HOME', '.local/share');
  const cacheRoot = folder('XDG_CACHE_HOME', '.cache');
  // Many tools skip or refuse every file below a dot folder, so a project's tests fail there.
  const undotted = (path: string): string => (realTarget(path).includes('/.') ? join(home, 'pair-watch-work') : path);
  return {
    configFile: join(folder('XDG_CONFIG_HOME', '.config'), 'config.json'),
    stateRoot: folder('XDG_STATE_HOME', '.local/state'),
    dataRoot,
    cacheRoot,
    workRoot: undotted(dataRoot),
    scratchRoot: undotted(cacheRoot),
    bin: join(dataRoot, 'bin'),
  };
}

export function placesFor({ commonDir }: Repository, env: Environment): Places {
  const user = userPlaces(env);
  const key = repositoryKey(commonDir, user.stateRoot);
  const state = join(user.stateRoot, key);
  const shortOr = (path: string, longest: number, parent: string): string =>
    Buffer.byteLength(path) <= longest ? path : join(parent, `pair-watch-${userInfo().uid}`, shortHash(path));
  const sockets = shortOr(state, LONGEST_SOCKET_FOLDER, '/tmp');
  return {
    ...user,
    state,
    sockets,
    worktrees: join(user.workRoot, 'worktrees', key),
    checkouts: join(user.scratchRoot, 'checkouts', key),
    spares: join(user.workRoot, 'spares', key),
    trash: join(user.dataRoot, 'trash', key),
    cache: join(user.cacheRoot, key),
    temp: shortOr(join(user.scratchRoot, 'tmp'), LONGEST_TEMP_FOLDER, '/var/tmp'),
  };
}
