import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, readFile, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Environment } from '../system/environment';
import { realTarget } from '../system/files';
import { homeOf, NPM_CREDENTIAL } from './credentials';
import { linkEntries } from './packages/links';
import type { RepoContext } from './repo-context';

const CACHE_FOLDERS = {
  XDG_CACHE_HOME: '',
  npm_config_cache: 'npm',
  pnpm_config_store_dir: 'pnpm-store',
  // pnpm downloads the version of itself that a project pins.
  PNPM_HOME: 'pnpm-home',
  YARN_GLOBAL_FOLDER: 'yarn-global',
  BUN_INSTALL_CACHE_DIR: 'bun',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  CARGO_HOME: 'cargo',
  GOPATH: 'go',
  GOMODCACHE: 'go/pkg/mod',
  GOCACHE: 'go-build',
  // On macOS these use ~/Library/Caches, whatever XDG_CACHE_HOME says.
  POETRY_CACHE_DIR: 'pypoetry',
  PDM_CACHE_DIR: 'pdm',
  PIPENV_CACHE_DIR: 'pipenv',
  VIRTUALENV_OVERRIDE_APP_DATA: 'virtualenv',
  DENO_DIR: 'deno',
  COMPOSER_CACHE_DIR: 'composer',
  GOLANGCI_LINT_CACHE: 'golangci-lint',
  STATICCHECK_CACHE: 'staticcheck',
  CCACHE_DIR: 'ccache',
  CP_CACHE_DIR: 'cocoapods',
  npm_package_config_node_gyp_devdir: 'node-gyp',
  // A check's XDG_CACHE_HOME does not last, and these are slow to fill.
  COREPACK_HOME: 'node/corepack',
  PRE_COMMIT_HOME: 'pre-commit',
};

/** The user's own are used where they are. Without any, they are downloaded to our cache. */
const INSTALLED_BROWSERS = { PLAYWRIGHT_BROWSERS_PATH: 'ms-playwright', CYPRESS_CACHE_FOLDER: 'Cypress' };

/** Points package managers at a folder that the sandbox lets them write. Their registry settings stay the user's. */
export async function packageCaches(repo: RepoContext, cache: string): Promise<Environment> {
  const { env, repository } = repo;
  const home = homeOf(repo);
  await linkCargoSettings(env.CARGO_HOME ?? join(home, '.cargo'), join(cache, CACHE_FOLDERS.CARGO_HOME));
  const corepack = env.COREPACK_HOME ?? join(env.XDG_CACHE_HOME ?? join(home, '.cache'), CACHE_FOLDERS.COREPACK_HOME);
  for (const name of ['v1/npm', 'v1/pnpm', 'v1/yarn'])
    await linkEntries(join(corepack, name), cache, join(CACHE_FOLDERS.COREPACK_HOME, name), /^\d/);
  const variables = Object.entries(CACHE_FOLDERS).map(([name, folder]) => [name, join(cache, folder)]);
  for (const [name, folder] of Object.entries(INSTALLED_BROWSERS)) {
    const installed = env[name] ?? join(userCacheFolder(repo), folder);
    variables.push([name, installed === '0' || existsSync(installed) ? installed : join(cache, folder)]);
  }
  // pnpm before version 11 reads this name, and npm warns about it on every command.
  if (['pnpm-lock.yaml', 'pnpm-workspace.yaml'].some((name) => existsSync(join(repository.root, name))))
    variables.push(['npm_config_store_dir', join(cache, CACHE_FOLDERS.pnpm_config_store_dir)]);
  return Object.fromEntries(variables);
}

export function userCacheFolder(repo: RepoContext): string {
  const home = homeOf(repo);
  return process.platform === 'darwin'
    ? join(home, 'Library/Caches')
    : (repo.env.XDG_CACHE_HOME ?? join(home, '.cache'));
}

/** Whether an install script has put something there, such as a browser, that a copy of the packages would lack. */
export async function holdsOtherDownloads(cache: string): Promise<boolean> {
  const managers = ['yarn', 'pnpm', ...Object.values(CACHE_FOLDERS).map((folder) => folder.split('/')[0])];
  return (await readdir(cache).catch(() => [])).some((name) => !managers.includes(name));
}

/** A check finds what set-up has downloaded, but a folder that it adds to the cache is not there for the next run. */
export async function passingCache(cache: string, tempDir: string): Promise<Environment> {
  const folder = await mkdtemp(join(tempDir, 'cache-'));
  await Promise.all((await readdir(cache)).map((name) => symlink(join(cache, name), join(folder, name))));
  return { XDG_CACHE_HOME: folder };
}

/** Where ~/.npmrc is hidden for the token in it, npm gets a copy of its other settings. */
export async function npmSettings(repo: RepoContext, hidden: string[]): Promise<Environment> {
  const own = realTarget(join(homeOf(repo), '.npmrc'));
  if (!hidden.includes(own) || repo.env.NPM_CONFIG_USERCONFIG || repo.env.npm_config_userconfig) return {};
  const copy = join(repo.places.cache, 'npmrc');
  await writeFileAtomic(copy, (await readFile(own, 'utf8')).replace(NPM_CREDENTIAL, ''), { fsync: false });
  return { npm_config_userconfig: copy };
}

/** Cargo keeps its settings and its downloads in one folder. Linked only when new: later it is not ours to trust. */
async function linkCargoSettings(from: string, to: string): Promise<void> {
  if (!(await mkdir(to, { recursive: true }))) return;
  const names = ['config.toml', 'config', 'credentials.toml', 'bin'];
  await Promise.all(names.map((name) => symlink(join(from, name), join(to, name))));
}
