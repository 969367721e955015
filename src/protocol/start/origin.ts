import { PairWatchError } from '../../core/errors';
import { limits } from '../../core/limits';
import type { Origin } from '../../core/material';
import { oneLine, shortened } from '../../core/text';
import { type GitContext, resolveRevision, tryGit } from '../../system/git';
import type { Input } from '../operations';
import { type Base, branchNamed, findBase } from './base';
import { readPullRequest } from './pull-request';

const USUAL_BASES = ['refs/remotes/origin/HEAD', 'main', 'master', 'trunk', 'develop'];

/** Existing work, and the commit at which it left its base. All that came after is for the gate to judge. */
export async function planOrigin(
  context: GitContext,
  from: string,
  { base, includeChanges, after = [] }: Input<'start'>,
): Promise<Base & { origin: Origin }> {
  if (after.length > 0)
    throw new PairWatchError('input', 'Existing work already has a base.', 'Leave out --from or --after.');
  // A branch may be named with digits alone; #12 is always a pull request.
  const isPullRequest =
    /^(#\d+$|https?:)/.test(from) || (/^\d+$/.test(from) && (await branchNamed(context, from)) === undefined);
  const { origin, onto } = await (isPullRequest ? readPullRequest : readBranch)(context, from, base);
  if (includeChanges && (await resolveRevision(context, 'HEAD')) !== origin.commit)
    throw new PairWatchError(
      'input',
      `Uncommitted changes can be included only when ${from} is checked out here.`,
      'Leave out --include-changes.',
    );
  const fork = (await tryGit(context, ['merge-base', origin.commit, onto.baseCommit])).stdout.toString().trim();
  const baseName = onto.baseBranch ?? base;
  if (!fork)
    throw new PairWatchError(
      'input',
      `${from} has no history in common with ${baseName}.`,
      'Name its base with --base. In a shallow clone, run git fetch --unshallow first.',
    );
  if (fork === origin.commit)
    throw new PairWatchError(
      'input',
      `${from} has no commit that ${baseName} lacks.`,
      `Name its base with --base. To build on it, use --base ${from} in place of --from.`,
    );
  const log = ['log', '--no-show-signature', '--no-merges', '--reverse', '--format=%B', `${fork}..${origin.commit}`];
  const text = origin.text ?? (await tryGit(context, log)).stdout.toString().trim();
  return {
    origin: { ...origin, text: shortened(text, limits.materialCharacters) },
    baseBranch: onto.baseBranch,
    baseCommit: fork,
  };
}

async function readBranch(context: GitContext, from: string, base?: string): Promise<{ origin: Origin; onto: Base }> {
  const commit = await resolveRevision(context, `${from}^{commit}`);
  if (!commit)
    throw new PairWatchError(
      'input',
      `"${oneLine(from)}" is not a branch of this repository, nor the number or address of a pull request.`,
      'git branch --all lists the branches, and git fetch brings new ones.',
    );
  const onto = await findBase(context, base ?? (await usualBase(context, from, commit)));
  return { origin: { name: from, commit }, onto };
}

/** The current branch, unless the person is on the work itself. */
async function usualBase(context: GitContext, from: string, commit: string): Promise<string> {
  const [own, current] = await Promise.all([branchNamed(context, from), branchNamed(context, 'HEAD')]);
  if (current && current !== own && (await resolveRevision(context, 'HEAD')) !== commit) return 'HEAD';
  for (const revision of USUAL_BASES) {
    const name = await branchNamed(context, revision);
    if (name && name !== own) return (await resolveRevision(context, `refs/heads/${name}`)) ? name : revision;
  }
  throw new PairWatchError('input', `It is not clear which branch ${from} is meant for.`, 'Name it with --base.');
}
