import { mkdir, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { readIfPresent } from '../../system/configuration';
import { removeFolder } from '../../system/folders';
import { git } from '../../system/git';
import { logError } from '../../system/log';
import { Checkout, type Content } from '../checkout/checkout';
import { staysInCheckout } from '../checkout/install';
import { GaveWay, type Slot, slotIfFree, takeSpareSlot } from '../checkout/pool';
import { recipeFor } from '../checkout/recipe';
import { cacheFolder } from '../confinement';
import { holdsOtherDownloads } from '../package-caches';
import { repositoryGit } from '../private-index';
import type { RepoContext, RunSettings } from '../repo-context';
import { claimSpare, pack, readLabel, spareFolder, unpack } from './parcel';

export interface PackagesRequest {
  repo: RepoContext;
  run: RunSettings;
  /** A commit id. */
  base: string;
  /** What the worktree holds. Absent: the base's. */
  tree?: string;
  signal?: AbortSignal;
  onLine?(line: string): void;
}

/** Tasks that start together wait for one install, and do not each run their own. */
const oneAtATime = pLimit(1);

/** Names an install that could not be copied, so that later tasks do not wait for the attempt. */
const unsharedFile = ({ places }: RepoContext): string => join(places.spares, 'unshared');

/**
 * Gives a new worktree the packages that the checks use: the spare, or else a copy of a check checkout's. Returns the
 * rest of the set-up, or nothing if the worktree must run all of it, which also reports an install that fails.
 */
export async function providePackages(
  request: PackagesRequest,
  worktree: string,
): Promise<{ rest?: string } | undefined> {
  const { repo, run, signal } = request;
  try {
    const content = await sharedContent(request);
    if (!content) return undefined;
    const parcel =
      (await takeSpare(repo, content)) ??
      (await oneAtATime(async () => {
        const slot = await slotIfFree(repo, run.concurrency, signal);
        return slot && packFrom(slot, request, content).finally(slot.release);
      }));
    return parcel && (await unpack(repo, parcel, worktree)) ? { rest: content.recipe.build?.command } : undefined;
  } catch (error) {
    signal?.throwIfAborted();
    logError(error, 'The packages were not copied, so the worktree installs its own');
    return undefined;
  }
}

/** Leaves one copy ready for the next task. It works only while no check does. */
export async function keepSpare(request: PackagesRequest): Promise<void> {
  const { repo, run, signal } = request;
  const content = await sharedContent(request);
  if (!content) return;
  let slot: Slot | undefined;
  try {
    slot = await takeSpareSlot(repo, run.concurrency, signal);
    if (await serves(spareFolder(repo), content)) return;
    const parcel = await packFrom(slot, request, content);
    if (!parcel) return;
    const old = await claimSpare(repo);
    await rename(parcel, spareFolder(repo));
    if (old) await removeFolder(old);
    return;
  } catch (error) {
    if (!((slot?.signal.reason ?? error) instanceof GaveWay)) throw error;
  } finally {
    await slot?.release();
  }
  return keepSpare(request);
}

/** Nothing, if it is known beforehand that a copy of the install would not serve a worktree. */
async function sharedContent({ repo, run, base, tree: given }: PackagesRequest): Promise<Content | undefined> {
  const tree = given ?? (await git(repositoryGit(repo), ['rev-parse', `${base}^{tree}`]));
  const recipe = await recipeFor(repo, run, tree);
  const { command } = recipe.install;
  if (!command || !staysInCheckout(command) || readIfPresent(unsharedFile(repo)) === command) return undefined;
  const runsFree = run.grants.some((grant) => grant.kind === 'unconfined' && grant.command.startsWith(command));
  return runsFree ? undefined : { base, tree, recipe };
}

async function serves(parcel: string, { tree, recipe }: Content): Promise<boolean> {
  const label = await readLabel(parcel);
  return label?.stamp === recipe.install.stamp && (label.tree ?? tree) === tree;
}

async function takeSpare(repo: RepoContext, content: Content): Promise<string | undefined> {
  const parcel = (await serves(spareFolder(repo), content)) ? await claimSpare(repo) : undefined;
  // Another may have taken its place in between.
  if (!parcel || (await serves(parcel, content))) return parcel;
  await removeFolder(parcel);
  return undefined;
}

/** Installs in the slot unless it is still as its last install left it. */
async function packFrom(
  slot: Slot,
  { repo, run, onLine }: PackagesRequest,
  content: Content,
): Promise<string | undefined> {
  const inventory = await new Checkout(repo, run, slot, undefined, onLine).install(content);
  if (!inventory) return undefined;
  const { stamp, tree, installed = [] } = inventory;
  // In a worktree, Husky's folder would have the person's own commits run hooks that the seat can write.
  const roots = installed.filter((root) => !/(^|\/)\.husky\//.test(root)).map((root) => root.replace(/\/$/, ''));
  const isMovable =
    roots.length > 0 &&
    // Plug'n'Play finds its packages by a relative path to the cache.
    !roots.some((root) => /(^|\/)\.pnp\./.test(root)) &&
    // What an install builds may hold the checkout's own id or ports.
    !(tree && Object.values(run.env).some((value) => value.includes('{'))) &&
    !(await holdsOtherDownloads(cacheFolder(repo, 'checks')));
  onLine?.('Copying the packages');
  const parcel = isMovable ? await pack(repo, slot.directory, { stamp, tree, roots }, slot.signal) : undefined;
  if (parcel) return parcel;
  await mkdir(repo.places.spares, { recursive: true, mode: 0o700 });
  await writeFile(unsharedFile(repo), content.recipe.install.command ?? '');
  return undefined;
}
