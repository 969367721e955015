import { lstatSync } from 'node:fs';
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
  /** What each folder among them is, as its change time also moves when a file is only added. An earlier release kept none. */
  folders?: Record<string, string>;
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
  const [names = [], folders = []] = await Promise.all([
    find(directory, made.roots),
    find(directory, made.roots, '-type', 'd'),
  ]);
  const inventory = {
    ...made,
    names,
    folders: Object.fromEntries(folders.map((name) => [name, identity(directory, name)])),
  };
  await writeFileAtomic(file, JSON.stringify(inventory), { fsync: false });
}

export function readInventory(file: string): Promise<Inventory | undefined> {
  return readFile(file, 'utf8')
    .then((text) => JSON.parse(text) as Inventory)
    .catch(() => undefined);
}

/**
 * Removes what was added to the inventory's folders. False if anything that it lists was changed, moved or removed.
 * That is read from each entry's change time, which no program can set back.
 */
export async function restoreInventory(file: string, directory: string, inventory: Inventory): Promise<boolean> {
  const [present, changed] = await Promise.all([
    find(directory, inventory.roots),
    find(directory, inventory.roots, '-cnewer', file),
  ]);
  if (!present || !changed) return false;
  const listed = new Set(inventory.names);
  const added = new Set(present.filter((name) => !listed.has(name)));
  const isAltered = (name: string): boolean =>
    listed.has(name) && inventory.folders?.[name] !== identity(directory, name);
  if (present.length - added.size < listed.size || changed.some(isAltered)) return false;
  for (const name of added) {
    if (added.has(dirname(name))) continue;
    const path = rawPath(directory, name);
    // A name that is not UTF-8 cannot be given to a program.
    if (!path.equals(Buffer.from(path.toString()))) return false;
    await removeFolder(path.toString());
  }
  return true;
}

function identity(directory: string, name: string): string {
  const stats = lstatSync(rawPath(directory, name), { bigint: true, throwIfNoEntry: false });
  return `${stats?.ino} ${stats?.mode}`;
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
