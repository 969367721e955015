import { randomUUID } from 'node:crypto';
import {
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  type Stats,
  symlinkSync,
} from 'node:fs';
import { mkdir, readdir, rm, rmdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Task } from '../../../core/state';
import { move, removeFolder } from '../../../system/folders';
import { tryGit } from '../../../system/git';
import { privateGit, rawNames, rawPath, withScratchIndex } from '../../../verify/private-index';
import type { RepoContext } from '../../../verify/repo-context';

// Whatever removes or overwrites someone's files calls `saveFiles` or `trashFolder` first. Both follow one rule: a file
// needs no copy only if git gives back exactly its bytes. Names here are one character per byte.

/** A checkout, and the commits or trees that git will go on holding of it. */
export interface Holding {
  folder: string;
  gitDir?: string;
  trees: string[];
}

/** A name in the trash that nothing has yet. */
export function newTrashFolder({ places }: Pick<RepoContext, 'places'>, { id }: Pick<Task, 'id'>): string {
  return join(places.trash, `${id}.${randomUUID().slice(0, 8)}`);
}

/** Retire's folders are `TASK-N`, and all others `TASK.…`. */
export function isTrashOf({ id, retirements }: Task, name: string): boolean {
  const number = name.startsWith(`${id}-`) ? name.slice(id.length + 1) : '';
  return name.startsWith(`${id}.`) || (/^\d+$/.test(number) && Number(number) <= retirements);
}

/** Copies into the trash those of these files that git could not give back. Returns their names. */
export async function saveFiles(
  repo: RepoContext,
  holding: Holding,
  names: string[],
  trash: string,
): Promise<string[]> {
  const present = names.filter((name) => isFileOrLink(statIn(holding.folder, name)));
  const held = await heldByGit(repo, holding, present);
  const unheld = present.filter((name) => !held.has(name));
  for (const name of unheld) saveFile(holding.folder, name, trash);
  return unheld;
}

export function saveFile(folder: string, name: string, trash: string): void {
  const [from, to] = [rawPath(folder, name), rawPath(join(trash, 'files'), name)];
  mkdirSync(rawPath(join(trash, 'files'), dirname(name)), { recursive: true, mode: 0o700 });
  if (lstatSync(from).isSymbolicLink()) symlinkSync(readlinkSync(from, 'buffer'), to);
  else copyFileSync(from, to);
}

/** Renames a folder into the trash, unless it holds no file. */
export async function trashWhole(folder: string, trash: string): Promise<void> {
  if (!existsSync(folder)) return;
  const files = join(trash, 'files');
  await mkdir(trash, { recursive: true, mode: 0o700 });
  // The folder may have been made again since an interrupted run, as by an editor that saves.
  await move(folder, existsSync(files) ? `${files}-${Date.now()}` : files);
  await removeEmptyFolders(trash);
}

/** The same for a checkout. Only in the trash does it delete what git gives back. It can be run again after a crash. */
export async function trashFolder(repo: RepoContext, holding: Holding, trash: string): Promise<void> {
  const files = join(trash, 'files');
  await trashWhole(holding.folder, trash);
  if (!existsSync(files)) return;
  // A repository that a seat made in place of the link is kept, where Restore cannot put it over the new link.
  if (statIn(files, '.git')?.isDirectory()) await move(join(files, '.git'), join(trash, 'git'));
  else await rm(join(files, '.git'), { force: true });
  // A checkout would open to others a file that its owner closed.
  const usual = lstatSync(files).mode & 0o044;
  const isClosed = (name: string): boolean => (lstatSync(rawPath(files, name)).mode & 0o044) < usual;
  for (const name of await heldByGit(repo, { ...holding, folder: files }))
    if (!isClosed(name)) await rm(rawPath(files, name));
  await removeEmptyFolders(trash);
}

/** Removes a folder that holds no file at any depth, or else those of its `files` that hold none. */
export async function removeEmptyFolders(trash: string): Promise<void> {
  if (!existsSync(trash)) return;
  if (await holdsNoFile(trash)) return removeFolder(trash);
  const files = join(trash, 'files');
  if (!existsSync(files)) return;
  for (const entry of await readdir(files, { withFileTypes: true, encoding: 'latin1' })) {
    if (entry.isDirectory() && (await holdsNoFile(files, entry.name)))
      await rm(rawPath(files, entry.name), { recursive: true });
  }
  if ((await readdir(files)).length === 0) await rmdir(files);
}

/** It stops at the first file, so a large folder costs little. */
export async function holdsNoFile(root: string, name = ''): Promise<boolean> {
  const entries = await readdir(rawPath(root, name), { withFileTypes: true, encoding: 'latin1' });
  if (entries.some((entry) => !entry.isDirectory())) return false;
  for (const entry of entries) if (!(await holdsNoFile(root, join(name, entry.name)))) return false;
  return true;
}

/** Follows no link on the way, since what lies behind one is not the folder's. */
export function statIn(folder: string, name: string): Stats | undefined {
  if (name.includes('/') && !statIn(folder, dirname(name))?.isDirectory()) return undefined;
  return lstatSync(rawPath(folder, name), { throwIfNoEntry: false });
}

/** The files, of `only` or of all, whose very bytes a checkout of one of the trees would write. */
export async function heldByGit(
  repo: RepoContext,
  { folder, gitDir, trees }: Holding,
  only?: string[],
): Promise<Set<string>> {
  const held = new Set<string>();
  const wanted = only && new Set(only);
  for (const tree of trees) {
    if (held.size === wanted?.size) break;
    await withScratchIndex(repo, async (index) => {
      const context = privateGit(repo, folder, index, gitDir);
      // A fresh clone may lack the tree, and then holds nothing of it.
      if ((await tryGit(context, ['read-tree', tree])).exitCode !== 0) return;
      const entries = (await rawNames(context, ['ls-files', '-z', '--stage'])).flatMap((entry) => {
        const [, id, name = ''] = /^1[02]\d+ (\w+) \d\t(.*)$/s.exec(entry) ?? [];
        const stats = id && !held.has(name) && (wanted?.has(name) ?? true) ? statIn(folder, name) : undefined;
        return isFileOrLink(stats) ? [{ id, name, plain: stats?.isFile() && !/[\r\n]/.test(name) }] : [];
      });
      const plain = entries.filter((entry) => entry.plain);
      const input = Buffer.from(plain.map(({ name }) => `./${name}\n`).join(''), 'latin1');
      const { stdout } = await tryGit(context, ['hash-object', '--no-filters', '--stdin-paths'], { input });
      const ids = stdout.toString().split('\n');
      for (const [at, { id, name }] of plain.entries()) if (ids[at] === id) held.add(name);

      // A filter or a line-ending rule may lie between the rest and their blobs, so they are checked out and compared.
      const rest = entries.map(({ name }) => name).filter((name) => !held.has(name));
      if (rest.length === 0) return;
      const copies = join(dirname(index), 'files');
      const names = Buffer.from(rest.join('\0'), 'latin1');
      await tryGit(context, ['checkout-index', '-z', '--stdin', `--prefix=${copies}/`], { input: names });
      for (const name of rest) if (isSame(folder, copies, name)) held.add(name);
    });
  }
  return held;
}

function isFileOrLink(stats?: Stats): boolean {
  return stats !== undefined && (stats.isFile() || stats.isSymbolicLink());
}

function isSame(one: string, other: string, name: string): boolean {
  const [a, b] = [statIn(one, name), statIn(other, name)];
  if (!a || !b || a.size !== b.size || a.isFile() !== b.isFile()) return false;
  const content = (folder: string): Buffer =>
    a.isFile() ? readFileSync(rawPath(folder, name)) : readlinkSync(rawPath(folder, name), 'buffer');
  return content(one).equals(content(other));
}
