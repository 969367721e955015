import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { PairWatchError } from '../../../core/errors';
import type { Event } from '../../../core/events';
import type { Task } from '../../../core/state';
import { someOf } from '../../../core/text';
import { type GitContext, git, tryGit } from '../../../system/git';
import { diffTrees, readableName } from '../../../system/git-diff';
import { privateGit, rawNames, rawPath, updateIndex, withScratchIndex } from '../../../verify/private-index';
import type { RepoContext } from '../../../verify/repo-context';
import { differing, savedNote } from '../../tasks/git/files';
import { newTrashFolder, saveFiles, statIn } from '../../tasks/git/trash';

interface Move {
  tip: string;
  target: string;
  /** An earlier try may have written some of the files. */
  interrupted: boolean;
}

/**
 * Git takes every uncommitted file for work in the way. Three kinds are not: a file that already is the landed version,
 * one that is just as the person handed it to the task, and one that an interrupted landing cut short. This refuses if
 * there is any other. It returns the step that saves what git cannot give back and makes room for the merge.
 */
export async function planClearing(
  repo: RepoContext,
  task: Task,
  checkout: GitContext,
  { tip, target, interrupted }: Move,
): Promise<() => Promise<Event[]>> {
  const folder = checkout.cwd;
  const [changes, staged, unstaged] = await Promise.all([
    diffTrees(checkout, tip, target),
    differing(checkout, tip),
    rawNames(checkout, ['diff', '-z', '--name-only', '--no-renames']).then((names) => new Set(names)),
  ]);
  const present = changes.filter(({ rawPath }) => statIn(folder, rawPath)?.isDirectory() === false);
  const dirty = present
    .filter(({ rawPath, status }) => status === 'added' || staged.has(rawPath) || unstaged.has(rawPath))
    .map(({ rawPath }) => rawPath);
  const { outdated, foreign } = await sortOut(repo, task, folder, dirty, { tip, target, interrupted });
  const inTheWay = dirty.filter((name) => foreign.includes(name) || (staged.has(name) && unstaged.has(name)));
  if (inTheWay.length > 0) {
    const message = `Nothing was landed: it would overwrite your uncommitted ${someOf(inTheWay.map(readableName))} in ${folder}.`;
    throw new PairWatchError('failed', message, 'Commit or stash those changes, then land again.');
  }
  return async () => {
    const trash = newTrashFolder(repo, task);
    const holding = { folder, trees: [tip, target, ...(task.included ? [task.included.tree] : [])] };
    const saved = await saveFiles(
      repo,
      holding,
      present.map(({ rawPath }) => rawPath),
      trash,
    );
    await updateIndex(checkout, ['--add', '--replace', '--stdin'], dirty);
    const restore = ['--literal-pathspecs', 'restore', `--source=${target}`, '--staged', '--worktree'];
    const input = Buffer.from(outdated.join('\0'), 'latin1');
    if (outdated.length > 0)
      await git(checkout, [...restore, '--pathspec-from-file=-', '--pathspec-file-nul'], { input });
    return savedNote(task, saved, trash);
  };
}

/** Of the dirty files, `outdated` are not yet the landed version, and `foreign` are the person's own work. */
async function sortOut(
  repo: RepoContext,
  { included }: Task,
  folder: string,
  dirty: string[],
  { tip, target, interrupted }: Move,
): Promise<{ outdated: string[]; foreign: string[] }> {
  if (dirty.length === 0) return { outdated: [], foreign: [] };
  return withScratchIndex(repo, async (index) => {
    const context = privateGit(repo, folder, index);
    await git(context, ['read-tree', tip]);
    await updateIndex(context, ['--add', '--replace', '--stdin'], dirty);
    const [notLanded, notIncluded] = await Promise.all([
      differing(context, target),
      included && differing(context, included.tree),
    ]);
    const outdated = dirty.filter((name) => notLanded.has(name));
    const others = outdated.filter((name) => notIncluded?.has(name) ?? true);
    if (!interrupted || others.length === 0) return { outdated, foreign: others };

    const landed = join(dirname(index), 'files');
    await git(context, ['read-tree', target]);
    const input = Buffer.from(others.join('\0'), 'latin1');
    await tryGit(context, ['checkout-index', '-z', '--stdin', `--prefix=${landed}/`], { input });
    const foreign: string[] = [];
    for (const name of others) if (!(await isStartOf(folder, landed, name))) foreign.push(name);
    return { outdated, foreign };
  });
}

async function isStartOf(folder: string, whole: string, name: string): Promise<boolean> {
  if (!statIn(folder, name)?.isFile() || !statIn(whole, name)?.isFile()) return false;
  const [part, all] = await Promise.all([readFile(rawPath(folder, name)), readFile(rawPath(whole, name))]);
  return all.subarray(0, part.length).equals(part);
}
