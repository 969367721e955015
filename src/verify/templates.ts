import { existsSync } from 'node:fs';
import { mkdir, readdir, readlink, rm, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { PairWatchError } from '../core/errors';
import type { Environment } from '../system/environment';
import { shortHash } from '../system/places';
import type { RepoContext } from './repo-context';

// Below the ports that the system hands out by itself.
const FIRST_PORT = 20_000;
const PORTS_EACH = 20;
const RANGES = 600;
const PORT = /\{port(?:\+(\d+))?\}/g;

/** Fills in `{id}`, `{port}` and `{port+N}`. An id keeps its ports for as long as its folder exists. */
export async function expandTemplates(
  repo: RepoContext,
  templates: Environment,
  folder: string,
  id: string,
): Promise<Environment> {
  const usesPorts = Object.values(templates).some((value) => value.match(PORT));
  const first = usesPorts ? await claimPorts(repo, join(folder, encodeURIComponent(id))) : 0;
  const port = (template: string, offset = '0'): string => {
    if (Number(offset) < PORTS_EACH) return String(first + Number(offset));
    const hint = `Use {port} to {port+${PORTS_EACH - 1}}.`;
    throw new PairWatchError('input', `${template} in the "env" setting is outside the port range.`, hint);
  };
  const expand = (value: string): string => value.replace(PORT, port).replaceAll('{id}', () => id);
  return Object.fromEntries(Object.entries(templates).map(([name, value]) => [name, expand(value)]));
}

/** A claim is a symbolic link to its owner, so making one is atomic across the watchers of all repositories. */
async function claimPorts({ places }: RepoContext, owner: string): Promise<number> {
  const claims = join(places.cacheRoot, 'ports');
  const holderOf = (name: string): Promise<string | undefined> => readlink(join(claims, name)).catch(() => undefined);
  await mkdir(claims, { recursive: true });
  for (const name of await readdir(claims)) {
    const holder = await holderOf(name);
    if (holder === owner) return Number(name);
    if (holder && !existsSync(dirname(holder))) await rm(join(claims, name), { force: true });
  }
  const start = Number.parseInt(shortHash(owner), 16);
  for (let step = 0; step < RANGES; step++) {
    const name = String(FIRST_PORT + ((start + step) % RANGES) * PORTS_EACH);
    await symlink(owner, join(claims, name)).catch(() => undefined);
    if ((await holderOf(name)) === owner) return Number(name);
  }
  throw new PairWatchError('refused', 'No port range is free.', 'Retire tasks that are finished.');
}
