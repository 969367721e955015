import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rm, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { staysInside } from '../../system/sandbox/mounts';
import { cacheFolder } from '../confinement';
import { homeOf } from '../credentials';
import { userCacheFolder } from '../package-caches';
import type { RepoContext, RunSettings } from '../repo-context';

/**
 * Lets an install in `directory` find what the person has downloaded already. Our cache gets a link to each entry of
 * theirs, which the sandbox lets nothing write through. An entry that is missing is simply downloaded.
 */
export async function linkOwnDownloads(
  repo: RepoContext,
  run: RunSettings,
  user: 'seats' | 'checks',
  directory: string,
): Promise<void> {
  // With no sandbox, the person's caches are used where they are.
  if (run.confinement !== 'sandbox') return;
  const cache = cacheFolder(repo, user);
  await mkdir(cache, { recursive: true, mode: 0o700 });
  const { env } = repo;
  const home = homeOf(repo);
  const text = (name: string): Promise<string> => readFile(join(directory, name), 'utf8').catch(() => '');
  const link = async (from: string, folder: string, names: string[]): Promise<void> => {
    const to = join(cache, folder);
    if (names.length === 0 || !(await staysInside(to, cache))) return;
    await mkdir(to, { recursive: true });
    const present = await readdir(to, { withFileTypes: true });
    // The person may have emptied their cache since.
    const dead = present.filter((entry) => entry.isSymbolicLink() && !existsSync(join(to, entry.name)));
    for (const { name } of dead) await rm(join(to, name), { force: true });
    const known = new Set(present.map(({ name }) => name));
    for (const name of names) if (!known.has(name)) await symlink(join(from, name), join(to, name)).catch(() => {});
  };
  const linkAll = async (from: string, folder: string, wanted: RegExp): Promise<void> =>
    link(
      from,
      folder,
      (await readdir(from).catch(() => [])).filter((name) => wanted.test(name)),
    );

  // npm files each package under the hash that the lock file gives, and checks it on every read.
  const npm = join(env.npm_config_cache ?? env.NPM_CONFIG_CACHE ?? join(home, '.npm'), '_cacache/content-v2/sha512');
  const hashes = (await text('package-lock.json')).match(/(?<=sha512-)[\w+/]{86}==/g) ?? [];
  const entries = hashes.map((hash) =>
    Buffer.from(hash, 'base64')
      .toString('hex')
      .replace(/^(..)(..)/, '$1/$2/'),
  );
  const corepack = env.COREPACK_HOME ?? join(env.XDG_CACHE_HOME ?? join(home, '.cache'), 'node/corepack');
  const yarn = join(userCacheFolder(repo), process.platform === 'darwin' && !env.XDG_CACHE_HOME ? 'Yarn' : 'yarn');
  const berry = env.XDG_DATA_HOME ? join(env.XDG_DATA_HOME, 'yarn/berry') : join(home, '.yarn/berry');
  await Promise.allSettled([
    ...entries
      .filter((entry) => existsSync(join(npm, entry)))
      .map((entry) =>
        link(join(npm, dirname(entry)), `npm/_cacache/content-v2/sha512/${dirname(entry)}`, [entry.slice(6)]),
      ),
    ...['npm', 'pnpm', 'yarn'].map((name) => linkAll(join(corepack, 'v1', name), `node/corepack/v1/${name}`, /^\d/)),
    (await text('yarn.lock')).includes('# yarn lockfile v1') &&
      linkAll(join(env.YARN_CACHE_FOLDER ?? yarn, 'v6'), 'yarn/v6', /^npm-/),
    // Plug'n'Play would go on reading the archives, long after the install.
    /^nodeLinker: *["']?(node-modules|pnpm)/m.test(await text('.yarnrc.yml')) &&
      linkAll(join(env.YARN_GLOBAL_FOLDER ?? berry, 'cache'), 'yarn-global/cache', /\.zip$/),
  ]);
}
