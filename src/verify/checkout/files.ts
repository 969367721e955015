import { existsSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { removeFolder } from '../../system/folders';
import { type GitContext, git, submodulesIn, tryGit } from '../../system/git';
import { shortHash } from '../../system/places';
import { privateGit, rawNames, rawPath } from '../private-index';
import type { Site } from '../request';
import { trackedChanges } from '../snapshot';

/** A folder that checks write, and the index, out of their reach, that says what we last put in it. */
export interface TrackedFolder {
  directory: string;
  index: string;
  /** The repository that has its objects. Absent: the site's. */
  gitDir?: string;
}

/** Left among tracked files, these would change how git writes files or which leftovers it spares. */
const RULE_FILE = /(^|\/)\.git(attributes|ignore)$/;
/** Python takes compiled code to be current if the source has the same size and the same time to the second. */
const BYTECODE = /(^|\/)__pycache__\/$/;

/** Removed for each new tree, whether ignored or not. */
export function isStray(name: string): boolean {
  return RULE_FILE.test(name) || BYTECODE.test(name);
}

export function gitIn(site: Site, { directory, index, gitDir }: TrackedFolder): GitContext {
  return privateGit(site, directory, index, gitDir);
}

/** Rewrites the tracked files that differ from the tree, and those alone, so the rest keep their times. */
export async function restoreTracked(context: GitContext, tree: string): Promise<void> {
  await git(context, ['read-tree', '--reset', '-u', tree]);
}

/** The same in a kept folder, which may hold any other tree. Only a holder of its slot may call this. */
export async function switchTree(context: GitContext, index: string, tree: string): Promise<void> {
  // A lock is what a killed holder left.
  await rm(`${index}.lock`, { force: true });
  const newRules = ['diff-index', '--cached', '--name-only', tree, '--', ':(glob)**/.gitattributes'];
  // New attributes change how unchanged files are written. An index that knows no file's time has all rewritten.
  if (existsSync(index) && (await git(context, newRules)))
    await git(context, ['read-tree', await git(context, ['write-tree'])]);
  await restoreTracked(context, tree);
}

/** What is on disk and not tracked, ignored or not. A folder that holds nothing tracked is one entry. */
export function untrackedEntries(context: GitContext, ...flags: string[]): Promise<string[]> {
  return rawNames(context, ['ls-files', '-z', '--others', '--directory', ...flags]);
}

/** Which untracked entries go or stay, whether the tree ignores them or not. */
export interface Leftovers {
  keep?: string[];
  isOutdated?(name: string): boolean;
}

/** Leaves the tree and what it ignores. */
export async function fillFolder(
  site: Site,
  folder: TrackedFolder,
  tree: string,
  { keep = [], isOutdated }: Leftovers = {},
): Promise<void> {
  const context = gitIn(site, folder);
  await mkdir(folder.directory, { recursive: true });
  await switchTree(context, folder.index, tree);
  const [entries, { missing }] = await Promise.all([untrackedEntries(context), trackedChanges(context)]);
  const strays = entries.filter((name) => isStray(name) || isOutdated?.(name));
  for (const name of strays) {
    const path = rawPath(folder.directory, name);
    // Installed packages are too many files for Node's `rm`.
    if (name.endsWith('/') && !isStray(name)) await removeFolder(path.toString());
    await rm(path, { recursive: true, force: true });
  }
  // A file counts as missing here when a link has taken the place of its folder.
  if (missing.length > 0 || strays.some((name) => name.endsWith('.gitattributes'))) {
    await rm(folder.index);
    await restoreTracked(context, tree);
  }
  if (entries.every((name) => keep.includes(name))) return;
  const spared = keep.map(
    (name) =>
      `--exclude=/${Buffer.from(name, 'latin1')
        .toString()
        .replace(/[\\*?[ ]/g, '\\$&')}`,
  );
  await git(context, ['clean', '-ffdq', ...spared]);
}

/** Fills submodules from the objects that the main checkout has, and names those that stay empty. */
export async function fillSubmodules(
  site: Site,
  folder: TrackedFolder,
  tree: string,
  source = site.repository.root,
): Promise<string[]> {
  const empty: string[] = [];
  for (const { path, commit } of await submodulesIn(gitIn(site, folder), tree)) {
    const directory = join(folder.directory, path);
    const gitDir = join(source, path, '.git');
    const inner = { directory, gitDir, index: join(dirname(folder.index), `index-${shortHash(directory)}`) };
    if ((await tryGit(gitIn(site, inner), ['cat-file', '-e', commit])).exitCode === 0) {
      await fillFolder(site, inner, commit);
      empty.push(...(await fillSubmodules(site, inner, commit, join(source, path))).map((name) => `${path}/${name}`));
    } else {
      await rm(directory, { recursive: true, force: true });
      await mkdir(directory);
      empty.push(path);
    }
  }
  return empty;
}
