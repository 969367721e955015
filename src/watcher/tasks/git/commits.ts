import { PairWatchError } from '../../../core/errors';
import type { Task } from '../../../core/state';
import { git, isAncestor, resolveRevision } from '../../../system/git';
import { publishable } from '../../../verify/outgoing';
import { repositoryGit } from '../../../verify/private-index';
import type { RepoContext } from '../../../verify/repo-context';
import { howLanded, lastLanded, squashedCommit } from './landed';
import { type Merge, mergeCommits } from './merge';

const SIGNING_TIMEOUT_MS = 120_000;
const OUR_IDENTITY = {
  GIT_AUTHOR_NAME: 'Pair Watch',
  GIT_AUTHOR_EMAIL: 'pair-watch@localhost',
  GIT_COMMITTER_NAME: 'Pair Watch',
  GIT_COMMITTER_EMAIL: 'pair-watch@localhost',
};

export interface CommitParts {
  tree: string;
  parents: string[];
  message: string;
}

const parentFlags = (parents: string[]): string[] => [...new Set(parents)].flatMap((parent) => ['-p', parent]);

/** A commit with the user's identity, signed if they sign. */
export async function userCommit(
  repo: RepoContext,
  { tree, parents, message }: CommitParts,
  signal?: AbortSignal,
  onStep?: (step: string) => void,
): Promise<string> {
  const context = repositoryGit(repo);
  const signs = (await git(context, ['config', '--type=bool', '--default=false', 'commit.gpgsign'])) === 'true';
  if (signs) onStep?.('Waiting for your signing key');
  const args = ['commit-tree', ...(signs ? ['-S'] : []), ...parentFlags(parents), tree];
  return git(context, args, { input: publishable(repo, message), signal, timeoutMs: SIGNING_TIMEOUT_MS }).catch(
    (error: Error) => {
      if (!signs || signal?.aborted) throw error;
      throw new PairWatchError(
        'failed',
        `The commit could not be signed: ${error.message}`,
        'Unlock your signing key and retry; the review still stands.',
        { cause: error },
      );
    },
  );
}

/** A commit that no branch will hold, so that it needs neither the user's identity nor their key. */
export function scratchCommit(repo: RepoContext, { tree, parents, message }: CommitParts): Promise<string> {
  const context = repositoryGit({ ...repo, env: { ...repo.env, ...OUR_IDENTITY } });
  return git(context, ['commit-tree', ...parentFlags(parents), tree], { input: message });
}

/** Keeps an object from garbage collection. Returns the ref's name. */
export async function keep(repo: RepoContext, task: Task, name: string, object: string): Promise<string> {
  const ref = `refs/pair-watch/${task.id}/${name}`;
  await git(repositoryGit(repo), ['update-ref', ref, object]);
  return ref;
}

export function treeOf(repo: RepoContext, commit: string): Promise<string> {
  return git(repositoryGit(repo), ['rev-parse', `${commit}^{tree}`]);
}

/** Where the task's branch is now, which someone may have moved. */
export async function branchTip(repo: RepoContext, task: Task): Promise<string> {
  return (await resolveRevision(repositoryGit(repo), `refs/heads/${task.branch}`)) ?? task.head;
}

export async function baseTip(repo: RepoContext, task: Task): Promise<string> {
  const tip = task.baseBranch && (await resolveRevision(repositoryGit(repo), `refs/heads/${task.baseBranch}`));
  if (tip) return tip;
  const cause = task.baseBranch
    ? `The branch ${task.baseBranch} no longer exists.`
    : `Task ${task.id} did not start from a local branch.`;
  throw new PairWatchError('refused', cause, `Name a base with pair-watch land ${task.id} --onto BRANCH.`);
}

/** The newest commit under `ours` that the base once had, and has lost to an amend, a rebase or a reset, or to `--onto`. */
export async function droppedBase(
  repo: RepoContext,
  task: Task,
  tip: string,
  ours = task.head,
): Promise<string | undefined> {
  const revisions = async (...args: string[]): Promise<string[]> =>
    (await git(repositoryGit(repo), ['rev-list', ...args, '--'])).split('\n').filter(Boolean);
  // `tip` may be the forge's, and what the local branch has yet to push is not dropped.
  const local = await resolveRevision(repositoryGit(repo), `refs/heads/${task.baseBranch}`);
  const [ahead, formerTips] = await Promise.all([
    revisions(ours, `^${tip}`, `^${local ?? tip}`),
    local ? revisions('--walk-reflogs', `refs/heads/${task.baseBranch}`) : ([] as string[]),
  ]);
  if (task.formerBase) formerTips.push(task.formerBase);
  // A landing that the person undid is still the task's own work.
  const own = [...task.rounds.map(({ built }) => built?.commit), ...task.landings.map(({ move }) => move?.to)];
  return ahead.find((commit) => formerTips.includes(commit) && !own.includes(commit));
}

/** The same, while `ours` still holds its changes. An update takes them out, but leaves the commit in the history. */
export async function droppedChanges(
  repo: RepoContext,
  task: Task,
  ours: string,
  tip: string,
): Promise<string | undefined> {
  const dropped = await droppedBase(repo, task, tip, ours);
  const predatesUpdate = task.mergedBase !== undefined && ours === task.commit;
  return dropped && (predatesUpdate || (await isAncestor(repositoryGit(repo), dropped, task.baseCommit)))
    ? dropped
    : undefined;
}

/** Merges the base into a commit of the task, touching no checkout. A conflicted file holds markers. */
export async function mergeWithBase(repo: RepoContext, task: Task, ours: string, tip: string): Promise<Merge> {
  const squashed = await squashedCommit(repo, task, tip);
  const dropped = await droppedChanges(repo, task, ours, tip);
  // Git cannot see that a squash brought our commits in, or that the base has dropped some, and would merge them again.
  const unseen = [squashed, dropped].filter((commit) => commit !== undefined);
  if (unseen.length === 0) return mergeCommits(repo, ours, tip);

  // What the base dropped may hold the task's own landed work, which must not go with it.
  const own = dropped && (await lastLanded(repo, task, dropped))?.commit;
  const undone = own && own !== ours && !(await howLanded(repo, task, own, tip));
  const base = undone ? await mergeWithBase(repo, task, own, tip) : undefined;
  const tree = base?.tree ?? `${tip}^{tree}`;
  const theirs = await scratchCommit(repo, { tree, parents: [tip, ...unseen], message: 'Base' });
  const merge = await mergeCommits(repo, ours, theirs);
  return {
    tree: merge.tree,
    conflicts: [...new Set([...(base?.conflicts ?? []), ...merge.conflicts])],
    unmarked: [...(base?.unmarked ?? []), ...merge.unmarked],
  };
}
