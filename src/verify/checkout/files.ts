import { mkdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { type GitContext, git, gitList, resolveRevision, tryGit } from '../../system/git';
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

/** What is on disk and not tracked, ignored or not. A folder that holds nothing tracked is one entry. */
export function untrackedEntries(context: GitContext): Promise<string[]> {
  return rawNames(context, ['ls-files', '-z', '--others', '--directory']);
}

/** Leaves the tree, what it ignores, and the entries in `keep`. */
export async function fillFolder(site: Site, folder: TrackedFolder, tree: string, keep: string[]): Promise<void> {
  const context = gitIn(site, folder);
  await mkdir(folder.directory, { recursive: true });
  // Only a holder of the slot runs git here, so a lock is what a killed one left.
  await rm(`${folder.index}.lock`, { force: true });
  await restoreTracked(context, tree);
  const [entries, { missing }] = await Promise.all([untrackedEntries(context), trackedChanges(context)]);
  const strays = entries.filter(isStray);
  await Promise.all(strays.map((name) => rm(rawPath(folder.directory, name), { recursive: true, force: true })));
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
  const context = gitIn(site, folder);
  if (!(await resolveRevision(context, `${tree}:.gitmodules`))) return [];
  const empty: string[] = [];
  for (const entry of await gitList(context, ['ls-tree', '-r', '-d', '-z', tree])) {
    const [, commit, path] = /^160000 commit (\w+)\t(.*)$/s.exec(entry) ?? [];
    if (!commit || !path) continue;
    const directory = join(folder.directory, path);
    const gitDir = join(source, path, '.git');
    const inner = { directory, gitDir, index: join(dirname(folder.index), `index-${shortHash(directory)}`) };
    if ((await tryGit(gitIn(site, inner), ['cat-file', '-e', commit])).exitCode === 0) {
      await fillFolder(site, inner, commit, []);
      empty.push(...(await fillSubmodules(site, inner, commit, join(source, path))).map((name) => `${path}/${name}`));
    } else {
      await rm(directory, { recursive: true, force: true });
      await mkdir(directory);
      empty.push(path);
    }
  }
  return empty;
}
