import { readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { execa } from 'execa';
import writeFileAtomic from 'write-file-atomic';
import { removeFolder } from '../../system/folders';
import { rawPath } from '../private-index';

/** What a stage of the set-up left in a checkout. Its file lies beyond a check's reach, and is dated at the stage's end. */
export interface Inventory {
  stamp: string;
  /** Set if it serves only this tree. */
  tree?: string;
  /** The untracked files and folders, outermost only. */
  roots: string[];
  /** Those that the command made. Absent if it was given packages by `copy`. */
  installed?: string[];
  /** All that is in them. */
  names: string[];
}

/** What a run leaves for its tools' own use, which no later check needs. */
const TOOL_CACHES = [
  '.git',
  '__pycache__',
  '.*_cache',
  '.cache',
  '.vite',
  '.vite-temp',
  '.nyc_output',
  'node-compile-cache',
  'cache-??????',
];

export async function writeInventory(file: string, directory: string, made: Omit<Inventory, 'names'>): Promise<void> {
  const inventory = { ...made, names: (await find(directory, made.roots)) ?? [] };
  await writeFileAtomic(file, JSON.stringify(inventory), { fsync: false });
}

export function readInventory(file: string): Promise<Inventory | undefined> {
  return readFile(file, 'utf8')
    .then((text) => JSON.parse(text) as Inventory)
    .catch(() => undefined);
}

/**
 * Removes what was added to the inventory's folders. False if anything that it lists was changed or removed. That is
 * read from each file's change time, which no program can set back.
 */
export async function restoreInventory(file: string, directory: string, inventory: Inventory): Promise<boolean> {
  const [present, changed] = await Promise.all([
    find(directory, inventory.roots),
    find(directory, inventory.roots, '!', '-type', 'd', '-cnewer', file),
  ]);
  if (!present || !changed) return false;
  const listed = new Set(inventory.names);
  const added = new Set(present.filter((name) => !listed.has(name)));
  if (present.length - added.size < listed.size || changed.some((name) => listed.has(name))) return false;
  for (const name of added) {
    if (added.has(dirname(name))) continue;
    const path = rawPath(directory, name);
    // A name that is not UTF-8 cannot be given to a program.
    if (!path.equals(Buffer.from(path.toString()))) return false;
    await removeFolder(path.toString());
  }
  return true;
}

/** Whether a file that a later check might read was written since `marker` was. */
export async function hasNewFiles(directory: string, marker: string): Promise<boolean> {
  const caches = TOOL_CACHES.flatMap((name) => ['-name', name, '-prune', '-o']);
  const written = ['(', '!', '-type', 'd', '-o', '-empty', ')', '!', '-name', '.', '-cnewer', marker];
  return (await find(directory, ['.'], ...caches, ...written))?.length !== 0;
}

/** Undefined if some of it is missing or cannot be read. Node's own walk takes several times as long. */
async function find(cwd: string, roots: string[], ...tests: string[]): Promise<string[] | undefined> {
  if (roots.length === 0) return [];
  const paths = roots.map((root) => rawPath('.', root.replace(/\/$/, '')).toString());
  const options = { cwd, encoding: 'latin1', maxBuffer: 2 ** 28, reject: false, stdin: 'ignore' } as const;
  const { failed, stdout } = await execa('find', [...paths, ...tests, '-print0'], options);
  return failed ? undefined : stdout.split('\0').filter(Boolean);
}
