import { PairWatchError } from '../../core/errors';
import type { Facts } from '../../core/events';
import { type GitContext, isAncestor, resolveRevision, tryGit } from '../../system/git';

export type Base = Pick<Facts<'task.created'>, 'baseBranch' | 'baseCommit'>;

export async function findBase(context: GitContext, asked = 'HEAD'): Promise<Base> {
  const [baseCommit, named] = await Promise.all([
    resolveRevision(context, `${asked}^{commit}`),
    branchNamed(context, asked),
  ]);
  if (!baseCommit) {
    if (asked === 'HEAD')
      throw new PairWatchError('input', 'This branch has no commits yet.', 'Make a first commit, then start the task.');
    throw new PairWatchError(
      'input',
      `"${asked}" is not a branch or commit of this repository.`,
      'git branch --all lists the branches.',
    );
  }
  if (named || asked === 'HEAD') return { baseCommit, baseBranch: named };
  const onCurrent = await isAncestor(context, baseCommit, 'HEAD');
  return { baseCommit, baseBranch: onCurrent ? await branchNamed(context, 'HEAD') : undefined };
}

/** The branch that work started from this revision lands on: `main` for main, origin/main, and HEAD on main. */
export async function branchNamed(context: GitContext, revision: string): Promise<string | undefined> {
  const { stdout } = await tryGit(context, [
    'rev-parse',
    '--verify',
    '-q',
    '--symbolic-full-name',
    '--end-of-options',
    revision,
  ]);
  return /^refs\/(?:heads|remotes\/[^/]+)\/(.+)/.exec(stdout.toString())?.[1];
}
