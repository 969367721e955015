import { existsSync } from 'node:fs';
import { mkdir, readdir, rm, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { staysInside } from '../../system/sandbox/mounts';

/**
 * Gives `folder` in our cache a link to each wanted entry of the person's folder `from`. The sandbox lets nothing write
 * through one. It never fails, as what is not linked is simply downloaded.
 */
export async function linkEntries(
  from: string,
  cache: string,
  folder: string,
  wanted: RegExp | string[],
): Promise<void> {
  const to = join(cache, folder);
  const offered = Array.isArray(wanted) ? wanted : await readdir(from).catch(() => []);
  const names = offered.filter((name) => (Array.isArray(wanted) ? existsSync(join(from, name)) : wanted.test(name)));
  if (names.length === 0 && !existsSync(to)) return;
  try {
    if (!(await staysInside(to, cache))) return;
    await mkdir(to, { recursive: true });
    const present = await readdir(to, { withFileTypes: true });
    // The person may have emptied their cache, and a link to nothing stands in a download's way.
    const dead = present.filter((entry) => entry.isSymbolicLink() && !existsSync(join(to, entry.name)));
    for (const { name } of dead) await rm(join(to, name), { force: true });
    const known = new Set(present.map(({ name }) => name));
    await Promise.allSettled(
      names.filter((name) => !known.has(name)).map((name) => symlink(join(from, name), join(to, name))),
    );
  } catch {}
}
