import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { lock } from 'proper-lockfile';
import { PairWatchError } from '../../core/errors';
import { removeFolder } from '../../system/folders';
import { shortHash } from '../../system/places';
import { poolFolder } from '../confinement';
import type { RepoContext } from '../repo-context';

/** One place in the pool, held by one user at a time, in this process or any other. */
export interface Slot {
  /** Ours alone: the index and the record of set-up. */
  folder: string;
  /** The files, which checks may write. */
  directory: string;
  tempDir: string;
  id: string;
  /** Also aborts if the hold on the slot is lost. */
  signal: AbortSignal;
  release(): Promise<void>;
}

/** A holder that was killed loses its slot after this long. */
const STALE_MS = 15_000;
const RETRY_MS = 100;
/** More reviews may run at once, but their copies are not kept. */
const KEPT_REVIEWS = 3;
const held = new Set<string>();
/** How many in this process hold a slot for checks or wait for one. */
let wanted = 0;
let spareHolder: { stop: AbortController; released: Promise<void> } | undefined;
const queues = new Map<string, Promise<unknown>>();

/** Why the holder of a spare slot was stopped. */
export class GaveWay extends Error {}

/** Waits its turn for the lowest free slot, which is the one most likely to be warm. */
export async function takeSlot(
  repo: RepoContext,
  size: number,
  signal?: AbortSignal,
  onWait?: () => void,
): Promise<Slot> {
  const spare = spareHolder;
  wanted++;
  try {
    spare?.stop.abort(new GaveWay());
    await spare?.released;
    const slot = await queueForSlot(repo, size, signal, onWait);
    return { ...slot, release: () => slot.release().finally(() => wanted--) };
  } catch (error) {
    wanted--;
    throw error;
  }
}

/** The same, but nothing if it would have to wait for checks. */
export async function slotIfFree(repo: RepoContext, size: number, signal?: AbortSignal): Promise<Slot | undefined> {
  const busy = new AbortController();
  const either = AbortSignal.any([busy.signal, ...(signal ? [signal] : [])]);
  return takeSlot(repo, size, either, () => busy.abort()).catch((error: unknown) => {
    if (!busy.signal.aborted) throw error;
    return undefined;
  });
}

/** A slot for work that can wait. It is given only while no check runs, and its signal aborts as soon as one wants to. */
export async function takeSpareSlot(repo: RepoContext, size: number, signal?: AbortSignal): Promise<Slot> {
  while (wanted > 0 || spareHolder) await sleep(RETRY_MS, undefined, { signal });
  const stop = new AbortController();
  let done = (): void => undefined;
  const released = new Promise<void>((resolve) => {
    done = () => {
      spareHolder = undefined;
      resolve();
    };
  });
  spareHolder = { stop, released };
  try {
    const slot = await queueForSlot(repo, size, AbortSignal.any([stop.signal, ...(signal ? [signal] : [])]));
    return { ...slot, release: () => slot.release().finally(done) };
  } catch (error) {
    done();
    throw error;
  }
}

async function queueForSlot(repo: RepoContext, size: number, signal?: AbortSignal, onWait?: () => void): Promise<Slot> {
  const pool = poolFolder(repo);
  const ahead = queues.get(pool);
  let leave = (): void => undefined;
  const left = new Promise<void>((resolve) => {
    leave = resolve;
  });
  queues.set(
    pool,
    Promise.all([ahead, left]).then(() => undefined),
  );
  try {
    for (let tries = 0; ; tries++) {
      signal?.throwIfAborted();
      const isFirst = await Promise.race([Promise.resolve(ahead).then(() => true), sleep(RETRY_MS, false)]);
      const slot = isFirst ? await freeSlot(repo, size, signal) : undefined;
      if (slot) return slot;
      if (tries === 0) onWait?.();
      if (isFirst) await sleep(RETRY_MS);
    }
  } finally {
    leave();
  }
}

async function freeSlot(repo: RepoContext, size: number, signal?: AbortSignal): Promise<Slot | undefined> {
  for (let number = 1; number <= Math.max(1, size); number++) {
    const slot = await trySlot(repo, String(number), signal);
    if (slot) return slot;
  }
  return undefined;
}

/** Reviews have slots of their own, as many as are needed, so that none waits. */
export async function reviewSlot(repo: RepoContext, signal?: AbortSignal): Promise<Slot> {
  for (let number = 1; ; number++) {
    const slot = await trySlot(repo, `review-${number}`, signal);
    if (!slot) continue;
    if (number <= KEPT_REVIEWS) return slot;
    return { ...slot, release: () => removeFolder(slot.folder).finally(slot.release) };
  }
}

export async function trySlot(repo: RepoContext, name: string, signal?: AbortSignal): Promise<Slot | undefined> {
  const folder = join(poolFolder(repo), name);
  if (held.has(folder)) return undefined;
  held.add(folder);
  const lost = new AbortController();
  const onCompromised = (): void =>
    lost.abort(new PairWatchError('failed', 'Another process took over the checkout.', 'Verify the work again.'));
  try {
    await mkdir(poolFolder(repo), { recursive: true, mode: 0o700 });
    const unlock = await lock(folder, { realpath: false, stale: STALE_MS, update: 2000, onCompromised });
    const id = `check_${shortHash(folder)}`;
    return {
      folder,
      directory: join(folder, 'checkout'),
      tempDir: join(repo.places.temp, id),
      id,
      signal: AbortSignal.any([lost.signal, ...(signal ? [signal] : [])]),
      release: async () => {
        try {
          if (!lost.signal.aborted) await unlock();
        } finally {
          held.delete(folder);
        }
      },
    };
  } catch (error) {
    held.delete(folder);
    if ((error as NodeJS.ErrnoException).code === 'ELOCKED') return undefined;
    throw error;
  }
}
