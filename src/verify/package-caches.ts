import { existsSync } from 'node:fs';
import { mkdir, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import type { Environment } from '../system/environment';
import type { Site } from './request';

const CACHE_FOLDERS = {
  XDG_CACHE_HOME: '',
  npm_config_cache: 'npm',
  pnpm_config_store_dir: 'pnpm-store',
  YARN_GLOBAL_FOLDER: 'yarn-global',
  BUN_INSTALL_CACHE_DIR: 'bun',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  CARGO_HOME: 'cargo',
  GOPATH: 'go',
  GOMODCACHE: 'go/pkg/mod',
  GOCACHE: 'go-build',
};

/** Browsers that the user has installed, which moving XDG_CACHE_HOME would lose. */
const INSTALLED_BROWSERS = { PLAYWRIGHT_BROWSERS_PATH: 'ms-playwright', CYPRESS_CACHE_FOLDER: 'Cypress' };

/** Points package managers at a folder that the sandbox lets them write. Their registry settings stay the user's. */
export async function packageCaches({ env, repository }: Site, home: string, cache: string): Promise<Environment> {
  await linkCargoSettings(env.CARGO_HOME ?? join(home, '.cargo'), join(cache, CACHE_FOLDERS.CARGO_HOME));
  const variables = Object.entries(CACHE_FOLDERS).map(([name, folder]) => [name, join(cache, folder)]);
  for (const [name, folder] of Object.entries(INSTALLED_BROWSERS)) {
    const installed = env[name] ?? join(env.XDG_CACHE_HOME ?? join(home, '.cache'), folder);
    if (existsSync(installed)) variables.push([name, installed]);
  }
  // pnpm before version 11 reads this name, and npm warns about it on every command.
  if (['pnpm-lock.yaml', 'pnpm-workspace.yaml'].some((name) => existsSync(join(repository.root, name))))
    variables.push(['npm_config_store_dir', join(cache, CACHE_FOLDERS.pnpm_config_store_dir)]);
  return Object.fromEntries(variables);
}

/** Cargo keeps its settings and its downloads in one folder. Linked only when new: later it is not ours to trust. */
async function linkCargoSettings(from: string, to: string): Promise<void> {
  if (!(await mkdir(to, { recursive: true }))) return;
  const names = ['config.toml', 'config', 'credentials.toml', 'bin'];
  await Promise.all(names.map((name) => symlink(join(from, name), join(to, name))));
}
