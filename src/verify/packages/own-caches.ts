import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { cacheFolder } from '../confinement';
import { homeOf } from '../credentials';
import { userCacheFolder } from '../package-caches';
import type { RepoContext, RunSettings } from '../repo-context';
import { linkEntries } from './links';

const NPM_CONTENT = '_cacache/content-v2/sha512';

/** Lets an install in `directory` find the packages that the person has downloaded already. */
export async function linkOwnDownloads(
  repo: RepoContext,
  run: RunSettings,
  user: 'seats' | 'checks',
  directory: string,
): Promise<void> {
  // With no sandbox, the person's caches are used where they are.
  if (run.confinement !== 'sandbox') return;
  const { env } = repo;
  const [home, cache] = [homeOf(repo), cacheFolder(repo, user)];
  await mkdir(cache, { recursive: true, mode: 0o700 });
  const [npmLock = '', yarnLock = '', yarnSettings = ''] = await Promise.all(
    ['package-lock.json', 'yarn.lock', '.yarnrc.yml'].map((name) =>
      readFile(join(directory, name), 'utf8').catch(() => ''),
    ),
  );

  // npm files each package under the hash that the lock file gives, and checks it on every read.
  const npm = env.npm_config_cache ?? env.NPM_CONFIG_CACHE ?? join(home, '.npm');
  const linkNpm = (hash: string): Promise<void> => {
    const hex = Buffer.from(hash, 'base64').toString('hex');
    const folder = join(NPM_CONTENT, hex.slice(0, 2), hex.slice(2, 4));
    return linkEntries(join(npm, folder), cache, join('npm', folder), [hex.slice(4)]);
  };
  const yarn = env.YARN_CACHE_FOLDER ?? join(userCacheFolder(repo), process.platform === 'darwin' ? 'Yarn' : 'yarn');
  const berry =
    env.YARN_GLOBAL_FOLDER ?? join(env.XDG_DATA_HOME ? join(env.XDG_DATA_HOME, 'yarn') : join(home, '.yarn'), 'berry');
  await Promise.all([
    ...(npmLock.match(/(?<=sha512-)[\w+/]{86}==/g) ?? []).map(linkNpm),
    yarnLock.includes('# yarn lockfile v1') && linkEntries(join(yarn, 'v6'), cache, 'yarn/v6', /^npm-/),
    // Plug'n'Play would go on reading the archives, long after the install.
    /^nodeLinker: *["']?(node-modules|pnpm)/m.test(yarnSettings) &&
      linkEntries(join(berry, 'cache'), cache, 'yarn-global/cache', /\.zip$/),
  ]);
}
