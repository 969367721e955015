import { readdir, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { removeFolder } from '../../system/folders';
import { resultsFolder } from '../checks/cache';
import { poolFolder } from '../confinement';
import { claimSpare, isInUse, spareFolder } from '../packages/parcel';
import { indexesFolder } from '../private-index';
import type { RepoContext, RunSettings } from '../repo-context';
import { Checkout } from './checkout';
import { trySlot } from './pool';

const DAY_MS = 24 * 60 * 60 * 1000;
const UNUSED_CHECKOUT_MS = 14 * DAY_MS;

/**
 * Removes checkouts and spare packages unused for 14 days, and cached results, snapshot indexes and standalone audits' logs older than
 * a day. All can be made again, and none holds anyone's work.
 */
export async function pruneCheckouts(repo: RepoContext, run: RunSettings): Promise<void> {
  const earlierPool = { ...repo, places: { ...repo.places, checkouts: join(repo.places.cache, 'checkouts') } };
  await removeSlots(repo, run, UNUSED_CHECKOUT_MS);
  // The first release kept them in the cache folder.
  await removeSlots(earlierPool, run, 0);
  for (const folder of [resultsFolder(repo), indexesFolder(repo), auditLogsFolder(repo)])
    await removeOlder(folder, DAY_MS);
  await removeOlder(repo.places.spares, UNUSED_CHECKOUT_MS, (name) => !isInUse(name));
  // What a killed watcher was copying.
  await removeOlder(repo.places.spares, -1, (name) => name.startsWith('parcel-') && !isInUse(name));
}

/** Removes the spare packages, and every checkout that is not in use. */
export async function freeCheckouts(repo: RepoContext, run: RunSettings): Promise<void> {
  await removeSlots(repo, run, -1);
  const spare = await claimSpare(repo);
  if (spare) await removeFolder(spare);
  // A spare that has come since may be taken at any moment.
  await removeOlder(repo.places.spares, -1, (name) => name !== basename(spareFolder(repo)) && !isInUse(name));
}

async function removeOlder(folder: string, ageMs: number, isMeant = (_name: string): boolean => true): Promise<void> {
  for (const name of await namesIn(folder))
    if (isMeant(name) && (await isOlder(join(folder, name), ageMs))) await removeFolder(join(folder, name));
}

async function removeSlots(repo: RepoContext, run: RunSettings, unusedMs: number): Promise<void> {
  const pool = poolFolder(repo);
  for (const name of await namesIn(pool)) {
    const isUnused = /^(review-)?\d+$/.test(name) && (await isOlder(join(pool, name), unusedMs));
    const slot = isUnused ? await trySlot(repo, name) : undefined;
    if (!slot) continue;
    try {
      await new Checkout(repo, run, slot).tearDown();
      await Promise.all([slot.folder, slot.tempDir].map(removeFolder));
    } finally {
      await slot.release();
    }
  }
}

export function auditLogsFolder({ places }: RepoContext): string {
  return join(places.cache, 'audit-logs');
}

function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch(() => []);
}

function isOlder(path: string, ageMs: number): Promise<boolean> {
  return stat(path).then(
    ({ mtimeMs }) => Date.now() - mtimeMs > ageMs,
    () => false,
  );
}
