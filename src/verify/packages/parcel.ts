import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, realpath, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { copyInto, removeFolder } from '../../system/folders';
import { isAlive } from '../../system/processes';
import { staysInside } from '../../system/sandbox/mounts';
import { cacheFolder } from '../confinement';
import type { RepoContext } from '../repo-context';
import { findMentions, type Mentions, rewriteMentions } from './paths';

// A parcel is a copy of a check checkout's install. It shares no file with it, lies where no seat or check can write,
// and enters a worktree by a rename, so a worktree never holds half a copy.

const LABEL_FILE = 'label.json';
const FILES = 'files';

/** What an install made, and for which trees it holds. */
export interface Installed {
  stamp: string;
  /** Set if it serves only this tree. */
  tree?: string;
  roots: string[];
}

interface Label extends Installed {
  origin: string;
  mentions: Mentions;
}

/** Returns the parcel's folder, or nothing if the install works only where it was made. */
export async function pack(
  repo: RepoContext,
  checkout: string,
  installed: Installed,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const origin = await realpath(checkout);
  const parcel = await newParcel(repo);
  const copy = async (): Promise<void> => {
    for (const root of installed.roots) await copyInto(join(origin, root), dirname(join(parcel, FILES, root)), signal);
  };
  const [found, copied] = await Promise.allSettled([findMentions(origin, installed.roots, signal), copy()]);
  const mentions = found.status === 'fulfilled' && copied.status === 'fulfilled' && found.value;
  if (mentions) {
    await writeFile(join(parcel, LABEL_FILE), JSON.stringify({ ...installed, origin, mentions } satisfies Label));
    return parcel;
  }
  await removeFolder(parcel);
  for (const result of [found, copied]) if (result.status === 'rejected') throw result.reason;
  return undefined;
}

/** The one parcel that waits for the next task. */
export const spareFolder = ({ places }: RepoContext): string => join(places.spares, 'ready');

/** Moves the spare aside, so that only one gets it. */
export async function claimSpare(repo: RepoContext): Promise<string | undefined> {
  const parcel = await newParcel(repo);
  return rename(spareFolder(repo), parcel).then(
    () => parcel,
    () => removeFolder(parcel).then(() => undefined),
  );
}

async function newParcel({ places }: RepoContext): Promise<string> {
  await mkdir(places.spares, { recursive: true, mode: 0o700 });
  return mkdtemp(join(places.spares, `parcel-${process.pid}-`));
}

/** Whether a running process still works on this entry of the spares folder. Its age does not tell: a spare keeps its own. */
export function isInUse(name: string): boolean {
  const pid = /^parcel-(\d+)-/.exec(name)?.[1];
  return pid !== undefined && isAlive(Number(pid));
}

export function readLabel(parcel: string): Promise<Label | undefined> {
  return readFile(join(parcel, LABEL_FILE), 'utf8')
    .then((text) => JSON.parse(text) as Label)
    .catch(() => undefined);
}

/** Moves the packages into a worktree, and uses the parcel up. False if the worktree has something in their place. */
export async function unpack(repo: RepoContext, parcel: string, worktree: string): Promise<boolean> {
  try {
    const label = await readLabel(parcel);
    if (!label) return false;
    for (const path of label.roots.map((root) => join(worktree, root)))
      if (existsSync(path) || !(await staysInside(dirname(path), worktree))) return false;
    await rewriteMentions(
      join(parcel, FILES),
      label.mentions,
      { directory: label.origin, cache: cacheFolder(repo, 'checks') },
      { directory: worktree, cache: cacheFolder(repo, 'seats') },
    );
    for (const root of label.roots) await rename(join(parcel, FILES, root), join(worktree, root));
    return true;
  } finally {
    await removeFolder(parcel);
  }
}
