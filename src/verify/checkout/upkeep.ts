import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { removeFolder } from '../../system/folders';
import { git } from '../../system/git';
import { resultsFolder } from '../checks/cache';
import { poolFolder } from '../confinement';
import { indexesFolder, repositoryGit } from '../private-index';
import type { RepoContext, RunSettings } from '../repo-context';
import { Checkout } from './checkout';
import { freeSlot, trySlot } from './pool';
import { recipeFor } from './recipe';

const DAY_MS = 24 * 60 * 60 * 1000;
const UNUSED_CHECKOUT_MS = 14 * DAY_MS;

/** Sets up a free checkout that never was. A failed set-up is left for the first verification to find and report. */
export async function prepareCheckout(
  repo: RepoContext,
  base: string,
  run: RunSettings,
  signal?: AbortSignal,
): Promise<void> {
  const slot = await freeSlot(repo, run.concurrency, signal);
  if (!slot) return;
  try {
    const checkout = new Checkout(repo, run, slot);
    if (checkout.wasSetUp) return;
    const tree = await git(repositoryGit(repo), ['rev-parse', `${base}^{tree}`]);
    await checkout.reset({ base, tree, recipe: await recipeFor(repo, run, tree) }, join(slot.folder, 'setup.log'));
  } finally {
    await slot.release();
  }
}

/**
 * Removes checkouts unused for 14 days, and cached results, snapshot indexes and standalone audits' logs older than
 * a day. All can be made again, and none holds anyone's work.
 */
export async function pruneCheckouts(repo: RepoContext, run: RunSettings): Promise<void> {
  const earlierPool = { ...repo, places: { ...repo.places, checkouts: join(repo.places.cache, 'checkouts') } };
  await removeSlots(repo, run, UNUSED_CHECKOUT_MS);
  // The first release kept them in the cache folder.
  await removeSlots(earlierPool, run, 0);
  for (const folder of [resultsFolder(repo), indexesFolder(repo), auditLogsFolder(repo)]) {
    for (const name of await namesIn(folder))
      if (await isOlder(join(folder, name), DAY_MS)) await removeFolder(join(folder, name));
  }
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
