import { existsSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { removeFolder } from '../../system/folders';
import { type GitContext, git, submodulesIn, tryGit } from '../../system/git';
import { shortHash } from '../../system/places';
import { privateGit, rawNames } from '../private-index';
import type { RepoContext } from '../repo-context';

/** A folder that checks write, and the index, out of their reach, that says what we last put in it. */
export interface TrackedFolder {
  directory: string;
  index: string;
  /** The repository that has its objects. Absent: the project's own. */
  gitDir?: string;
}

export function gitIn(repo: RepoContext, { directory, index, gitDir }: TrackedFolder): GitContext {
  return privateGit(repo, directory, index, gitDir);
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
export async function untrackedEntries(repo: RepoContext, filled: Filled): Promise<string[]> {
  const lists = filled.folders.map(async ({ prefix, ...folder }) =>
    (await rawNames(gitIn(repo, folder), ['ls-files', '-z', '--others', '--directory'])).map((name) => prefix + name),
  );
  return (await Promise.all(lists)).flat();
}

export interface Filled {
  /** The checkout, and each submodule with its path. */
  folders: (TrackedFolder & { prefix: string })[];
  /** Submodules whose commit the main checkout does not have. */
  empty: string[];
}

/** What stays beside the tracked files. */
export interface Kept {
  names: string[];
  patterns: string[];
}

/** Leaves the tree, its submodules as far as the main checkout has their objects, what is kept, and nothing else. */
export async function fillFolder(
  repo: RepoContext,
  folder: TrackedFolder,
  tree: string,
  kept: Kept,
  prefix = '',
): Promise<Filled> {
  const context = gitIn(repo, folder);
  const names = kept.names.filter((name) => name.startsWith(prefix)).map((name) => name.slice(prefix.length));
  const spared = [...(prefix ? [] : kept.patterns), ...names.map(exactPattern)];
  const clean = (): Promise<string> => git(context, ['clean', '-ffdxq', ...spared.map((each) => `--exclude=${each}`)]);
  await mkdir(folder.directory, { recursive: true });
  // First too, as a stray .gitattributes would change how files are written, and a link may stand in a folder's place.
  await clean();
  await switchTree(context, folder.index, tree);
  const [submodules] = await Promise.all([submodulesIn(context, tree), clean()]);

  const filled: Filled = { folders: [{ ...folder, prefix }], empty: [] };
  for (const { path, commit } of submodules) {
    const directory = join(folder.directory, path);
    const gitDir = join(repo.repository.root, prefix, path, '.git');
    const inner = { directory, gitDir, index: join(dirname(folder.index), `index-${shortHash(directory)}`) };
    if ((await tryGit(gitIn(repo, inner), ['cat-file', '-e', commit])).exitCode === 0) {
      const { folders, empty } = await fillFolder(repo, inner, commit, kept, `${prefix}${path}/`);
      filled.folders.push(...folders);
      filled.empty.push(...empty);
    } else {
      await removeFolder(directory);
      await mkdir(directory);
      filled.empty.push(prefix + path);
    }
  }
  return filled;
}

function exactPattern(rawName: string): string {
  const name = Buffer.from(rawName, 'latin1').toString();
  return `/${name.replace(/[\\*?[ ]/g, '\\$&')}`;
}
