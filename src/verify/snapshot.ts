import { existsSync, lstatSync } from 'node:fs';
import { cp, readdir, readFile, realpath, rename, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { PairWatchError } from '../core/errors';
import { type GitContext, git, gitBytes, resolveRevision, tryGit } from '../system/git';
import { shortHash } from '../system/places';
import { personalFiles } from './personal-files';
import { indexesFolder, privateGit, rawNames, rawPath, updateIndex, withScratchIndex } from './private-index';
import type { RepoContext } from './repo-context';

export interface SnapshotOptions {
  /** The commit that the worktree is based on. */
  head: string;
  /** Trust file sizes and times. Quick, and right for live views, but not for the gate. */
  warm?: boolean;
}

/**
 * The whole working state as a tree in the repository's object store. `git add` is avoided: it runs `git status` in
 * nested repositories, and so would run commands from a configuration that the seat wrote.
 */
export async function snapshot(repo: RepoContext, worktree: string, { head, warm }: SnapshotOptions): Promise<string> {
  if (!existsSync(worktree)) throw new PairWatchError('failed', `The worktree ${worktree} no longer exists.`);
  const gitDir = await gitDirOf(repo, worktree);
  return withScratchIndex(repo, async (index) => {
    const context = privateGit(repo, worktree, index, gitDir);
    await (warm ? loadWarmIndex(repo, context, index, head) : git(context, ['read-tree', head]));
    return writeTree(context, head, await sparseNames(repo, worktree, gitDir), () => newWork(repo, context, gitDir));
  });
}

/** The files of `tree` as they now are in a folder, with only those new files that are named. */
export function snapshotTracked(repo: RepoContext, folder: string, tree: string, added: string[]): Promise<string> {
  return withScratchIndex(repo, async (index) => {
    const context = privateGit(repo, folder, index);
    await git(context, ['read-tree', tree]);
    return writeTree(context, tree, new Set(), async () =>
      (await untrackedNames(context)).filter((name) => added.includes(name)),
    );
  });
}

async function writeTree(
  context: GitContext,
  head: string,
  leftOut: Set<string>,
  newNames: () => Promise<string[]>,
): Promise<string> {
  const [untracked, { changed, missing }] = await Promise.all([newNames(), trackedChanges(context)]);
  const deleted = missing.filter((name) => !leftOut.has(name));
  await updateIndex(context, ['--force-remove', '--stdin'], deleted);
  await updateIndex(context, ['--add', '--remove', '--replace', '--stdin'], changed);
  await addUntracked(context, untracked, head, newNames);
  const [tree, undone] = await Promise.all([
    git(context, ['write-tree']),
    changed.length > 0 ? renormalisedEntries(context, head) : [],
  ]);
  if (undone.length === 0) return tree;
  await updateIndex(context, ['--index-info'], undone);
  return git(context, ['write-tree']);
}

/** Indexed files that may differ on disk. A submodule counts only if another commit is checked out in it. */
export async function trackedChanges(context: GitContext): Promise<{ changed: string[]; missing: string[] }> {
  const fields = await rawNames(context, ['diff-files', '-z', '--name-status', '--ignore-submodules=dirty']);
  const names = (deleted: boolean): string[] =>
    fields.filter((_, at) => at % 2 === 1 && (fields[at - 1] === 'D') === deleted);
  return { changed: names(false), missing: names(true) };
}

/** A file committed before its line-ending or filter rule would look changed, though its bytes are the commit's. */
async function renormalisedEntries(context: GitContext, head: string): Promise<string[]> {
  const diff = await gitBytes(context, ['diff-index', '--cached', '-z', '--diff-filter=M', head]);
  const files = [...diff.toString('latin1').matchAll(/:100\d+ (100\d+) (\w+) \w+ M\0([^\0\r\n]+)\0/g)];
  if (files.length === 0) return [];
  const input = Buffer.from(files.map(([, , , name]) => `./${name}\n`).join(''), 'latin1');
  // This fails if a working seat has just removed a file, and then the rest are taken as changed.
  const { stdout } = await tryGit(context, ['hash-object', '--no-filters', '--stdin-paths'], { input });
  const onDisk = stdout.toString().split('\n');
  const untouched = files.filter(([, , id], at) => onDisk[at] === id);
  return untouched.map(([, mode, id, name]) => `${mode} ${id}\t${name}`);
}

/** Found from the repository's side, since the seat may have rewritten the worktree's `.git` file. */
export async function gitDirOf({ repository: { root, commonDir } }: RepoContext, worktree: string): Promise<string> {
  const wanted = await realpath(worktree);
  if (wanted === root && dirname(commonDir) === root) return commonDir;
  for (const name of await readdir(join(commonDir, 'worktrees')).catch(() => [])) {
    const gitDir = join(commonDir, 'worktrees', name);
    const pointer = await readFile(join(gitDir, 'gitdir'), 'utf8').catch(() => '');
    if (dirname(resolve(gitDir, pointer.trim())) === wanted) return gitDir;
  }
  return commonDir;
}

/** The kept index holds only `head` and file times, and each snapshot works on a copy, so none can affect the next. */
async function loadWarmIndex(repo: RepoContext, context: GitContext, index: string, head: string): Promise<void> {
  const prefix = `warm-${shortHash(context.cwd)}-`;
  const kept = join(indexesFolder(repo), prefix + shortHash(head));
  try {
    await cp(kept, index, { preserveTimestamps: true });
  } catch {
    const names = (await readdir(indexesFolder(repo))).filter((name) => name.startsWith(prefix));
    const outdated = names.map((name) => join(indexesFolder(repo), name));
    // The times of the files that an earlier head has too are carried over, so those are not read again.
    if (outdated[0]) await cp(outdated[0], index, { preserveTimestamps: true }).catch(() => {});
    if ((await tryGit(context, ['read-tree', '--reset', head])).exitCode !== 0) {
      await rm(index, { force: true });
      await git(context, ['read-tree', head]);
    }
    await git(context, ['update-index', '-q', '--ignore-submodules', '--refresh']);
    await Promise.all(outdated.map((file) => rm(file, { force: true })));
    await cp(index, `${index}.kept`, { preserveTimestamps: true });
    await rename(`${index}.kept`, kept);
  }
}

/** Files that a sparse checkout leaves off the disk. */
async function sparseNames(repo: RepoContext, worktree: string, gitDir: string): Promise<Set<string>> {
  if (!existsSync(join(gitDir, 'info', 'sparse-checkout'))) return new Set();
  const entries = await rawNames(privateGit(repo, worktree, join(gitDir, 'index'), gitDir), ['ls-files', '-z', '-t']);
  return new Set(entries.filter((entry) => entry.startsWith('S ')).map((entry) => entry.slice(2)));
}

/** New files, less the person's private ones. What the person has force-added or committed counts, as it does in git. */
async function newWork(repo: RepoContext, context: GitContext, gitDir: string): Promise<string[]> {
  const ownIndex = privateGit(repo, context.cwd, join(gitDir, 'index'), gitDir);
  const [untracked, forced, personal] = await Promise.all([
    untrackedNames(context),
    rawNames(ownIndex, ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard']),
    personalFiles(repo, gitDir),
  ]);
  const isPersonal = (name: string): boolean => personal.has(Buffer.from(name, 'latin1').toString());
  const indexed = new Set(forced.length > 0 ? await rawNames(context, ['ls-files', '-z']) : []);
  const isNewFile = (name: string): boolean =>
    !indexed.has(name) && lstatSync(rawPath(context.cwd, name), { throwIfNoEntry: false })?.isDirectory() === false;
  const names = [...untracked, ...forced.filter(isNewFile)];
  if (!names.some(isPersonal)) return names;
  const { stdout } = await tryGit(context, ['ls-tree', '-r', '-z', '--name-only', 'HEAD']);
  const committed = new Set(stdout.toString('latin1').split('\0'));
  return names.filter((name) => !isPersonal(name) || committed.has(name));
}

function untrackedNames(context: GitContext): Promise<string[]> {
  return rawNames(context, ['ls-files', '-z', '--others', '--exclude-standard']);
}

/** A nested repository becomes a link to its commit, as in git. One with no commit yet is an ordinary folder. */
async function addUntracked(
  context: GitContext,
  names: string[],
  head: string,
  newNames: () => Promise<string[]>,
): Promise<void> {
  const added = names.filter((name) => !name.endsWith('/') && !isPlaceholder(rawPath(context.cwd, name)));
  const openers: string[] = [];
  for (const folder of names.filter((name) => name.endsWith('/'))) {
    const env = { ...context.env, GIT_DIR: rawPath(context.cwd, `${folder}.git`).toString() };
    if (await resolveRevision({ ...context, env }, 'HEAD')) added.push(folder.slice(0, -1));
    else openers.push(`${folder}.pair-watch-opener`);
  }
  await updateIndex(context, ['--add', '--remove', '--replace', '--stdin'], added);
  if (openers.length === 0) return;

  // Git looks inside a nested repository only while the index holds some file in it.
  const anyId = await git(context, ['rev-parse', head]);
  const entries = openers.map((name) => `100644 ${anyId}\t${name}`);
  await updateIndex(context, ['--index-info'], entries);
  await addUntracked(context, await newNames(), head, newNames);
  await updateIndex(context, ['--force-remove', '--stdin'], openers);
}

/** The CLIs' sandboxes put empty read-only files in the worktree while a command runs, and leave them if killed. */
function isPlaceholder(path: Buffer): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats?.isFile() === true && stats.size === 0 && (stats.mode & 0o222) === 0;
}
