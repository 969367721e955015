import { existsSync } from 'node:fs';
import { mkdir, readdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { PairWatchError } from '../../../core/errors';
import type { Event } from '../../../core/events';
import type { Task } from '../../../core/state';
import { someOf } from '../../../core/text';
import { move } from '../../../system/folders';
import { type GitContext, git } from '../../../system/git';
import { diffTrees, readableName } from '../../../system/git-diff';
import { privateGit, rawNames, rawPath, updateIndex, withScratchIndex } from '../../../verify/private-index';
import type { RepoContext } from '../../../verify/repo-context';
import { newTrashFolder, removeEmptyFolders, saveFiles, statIn } from './trash';

const SUBMODULE = '160000';

/**
 * Rewrites the worktree's files in which two trees differ. What is in the way and not in git, such as an ignored file
 * or what a clean filter strips, goes to the trash first, and the returned note says so. It refuses, changing nothing,
 * if a file has been edited since `from`.
 */
export async function moveFiles(repo: RepoContext, task: Task, from: string, to: string): Promise<Event[]> {
  if (from === to) return [];
  return withScratchIndex(repo, async (index) => {
    const context = privateGit(repo, task.worktree, index, task.gitDir);
    const changes = await diffTrees(context, from, to);
    const names = changes.map(({ rawPath }) => rawPath);
    const known = changes.filter(({ status }) => status !== 'added').map(({ rawPath }) => rawPath);
    await git(context, ['read-tree', to]);
    const underfoot = await rawNames(context, ['ls-files', '-z', '--killed']);

    await git(context, ['read-tree', from]);
    const onDisk = known.filter((name) => statIn(task.worktree, name)?.isDirectory() === false);
    await updateIndex(context, ['--stdin'], onDisk);
    const nowFolders = changes.filter(
      ({ status, oldMode, rawPath }) =>
        status === 'deleted' && oldMode !== SUBMODULE && statIn(task.worktree, rawPath)?.isDirectory(),
    );
    await updateIndex(
      context,
      ['--force-remove', '--stdin'],
      nowFolders.map(({ rawPath }) => rawPath),
    );
    // A file that an interrupted move has already written counts as done.
    const [sinceFrom, untilTo] = await Promise.all([differing(context, from), differing(context, to)]);
    const edited = onDisk.filter((name) => sinceFrom.has(name) && untilTo.has(name));
    if (edited.length > 0) {
      const message = `No file was rewritten, as ${someOf(edited.map(readableName))} changed meanwhile.`;
      throw new PairWatchError('failed', message, 'Try again.');
    }

    const trash = newTrashFolder(repo, task);
    const holding = { folder: task.worktree, gitDir: task.gitDir, trees: [from, to] };
    const inTheWay = [...new Set([...names, ...underfoot])];
    const saved = await saveFiles(repo, holding, inTheWay, trash);
    const tracked = new Set(known);
    for (const name of inTheWay.filter((each) => !tracked.has(each))) {
      // Git names a nested repository as a whole.
      if (name.endsWith('/')) {
        await mkdir(rawPath(join(trash, 'files'), dirname(name)), { recursive: true, mode: 0o700 });
        await move(rawPath(task.worktree, name), rawPath(join(trash, 'files'), name));
        saved.push(name);
      } else if (statIn(task.worktree, name)?.isDirectory() === false) await rm(rawPath(task.worktree, name));
    }
    await git(context, ['read-tree', '-m', '-u', from, to]);
    return savedNote(task, saved, trash);
  });
}

/** The names in which the index differs from a tree. */
export async function differing(context: GitContext, tree: string): Promise<Set<string>> {
  return new Set(await rawNames(context, ['diff-index', '--cached', '-z', '--name-only', tree]));
}

/**
 * Moves the files of a folder in the trash into the worktree, whose own are those of `tree`. Those in `outdated`, and
 * a file whose place a folder has taken, stay in the trash.
 */
export async function takeFromTrash(
  repo: RepoContext,
  task: Task,
  trash: string,
  tree: string,
  outdated: string[] = [],
): Promise<Event[]> {
  const files = join(trash, 'files');
  if (!existsSync(files)) return [];
  const left = new Set(outdated);
  const taken: string[] = [];
  const gather = async (folder: string): Promise<void> => {
    for (const entry of await readdir(rawPath(files, folder), { withFileTypes: true, encoding: 'latin1' })) {
      const name = join(folder, entry.name);
      const there = statIn(task.worktree, name);
      if (there?.isDirectory() && entry.isDirectory()) await gather(name);
      else if (!left.has(name) && (!there || !(there.isDirectory() || entry.isDirectory()))) taken.push(name);
    }
  };
  await gather('');
  const replaced = newTrashFolder(repo, task);
  const saved = await saveFiles(repo, { folder: task.worktree, gitDir: task.gitDir, trees: [tree] }, taken, replaced);
  for (const name of taken) await move(rawPath(files, name), rawPath(task.worktree, name));
  await removeEmptyFolders(trash);
  return savedNote(task, saved, replaced);
}

export function savedNote(task: Task, names: string[], trash: string): Event[] {
  const note = `Git could not hold all of ${someOf(names.map(readableName))}, so what was replaced is in ${trash}.`;
  return names.length > 0 ? [{ type: 'task.noted', task: task.id, topic: 'replaced', note }] : [];
}
