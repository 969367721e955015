import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { ofAllClis } from '../core/candidate';
import { isWithin } from '../system/sandbox/mounts';
import { homeOf } from './credentials';
import type { RepoContext } from './repo-context';

/** Where tmux, the agent CLIs and we keep the sockets that steer a session. */
export function controlFolders(parent = realpathSync('/tmp')): string[] {
  const { uid } = userInfo();
  return ['tmux', 'pair-watch', ...ofAllClis(({ socketFolders }) => socketFolders)].map((name) =>
    join(parent, `${name}-${uid}`),
  );
}

/**
 * The sockets in /tmp that listen now, such as an editor's or an SSH agent's, each with the folder that it lies in
 * unless the repository does too. macOS closes them by a rule instead.
 */
export function socketsInTemp(repo: RepoContext): string[] {
  if (process.platform !== 'linux') return [];
  const paths = readFileSync('/proc/net/unix', 'utf8').match(/(?<= )\/tmp\/.+$/gm) ?? [];
  const needed = [repo.repository.root, repo.repository.commonDir, repo.places.worktrees, homeOf(repo)];
  return [...paths, '/tmp/cc-socks']
    .filter((path) => existsSync(path))
    .map((path) => {
      const folder = path.split('/', 3).join('/');
      return needed.some((inner) => isWithin(inner, folder)) ? path : folder;
    });
}

/** Whoever reaches a container engine can mount any folder. Only sockets that exist are listed, by their real path. */
export function dockerSockets(repo: RepoContext): string[] {
  const inHome = ['.docker/run', '.docker/desktop', '.colima/default', '.orbstack/run', '.rd'];
  const named = /^unix:\/\/(.+)/.exec(repo.env.DOCKER_HOST ?? '')?.[1] ?? [];
  const usual = ['/var/run', ...inHome.map((folder) => join(homeOf(repo), folder))];
  return [...usual.map((folder) => join(folder, 'docker.sock')), '/run/podman/podman.sock']
    .concat(named)
    .filter((path) => existsSync(path))
    .map((path) => realpathSync(path));
}
