import type { Task } from '../../../core/state';
import { isAncestor, resolveRevision, tryGit } from '../../../system/git';
import { diffTrees } from '../../../system/git-diff';
import { readLog } from '../../../system/git-reads';
import { repositoryGit } from '../../../verify/private-index';
import type { RepoContext } from '../../../verify/repo-context';
import { mergeCommits } from './merge';

const SEARCHED_COMMITS = 20;
const SEARCHED_PATHS = 50;

/** How a base holds a commit of the task, whoever put it there. `squash` also covers a rebase or a cherry-pick. */
export async function howLanded(
  repo: RepoContext,
  task: Task,
  commit: string,
  tip: string,
): Promise<'merge' | 'squash' | undefined> {
  const context = repositoryGit(repo);
  const fork = (await tryGit(context, ['merge-base', commit, tip])).stdout.toString().trim();
  if (fork === commit) return 'merge';
  if (!fork || fork === tip) return undefined;
  for (const { commit: landed, move } of task.landings) {
    if (landed === commit && move && (await isAncestor(context, move.to, tip))) return 'squash';
  }
  // The base may have changed the same lines again since, so the commits that touch the work's files are tried too.
  const paths = (await diffTrees(context, fork, commit))
    .slice(0, SEARCHED_PATHS)
    .map(({ path }) => `:(literal)${path}`);
  const touching = (await readLog(context, [`${commit}..${tip}`, '--', ...paths])).map(({ hash }) => hash);
  for (const candidate of new Set([tip, ...touching.slice(-SEARCHED_COMMITS)])) {
    const { tree, conflicts } = await mergeCommits(repo, candidate, commit);
    if (conflicts.length === 0 && tree === (await resolveRevision(context, `${candidate}^{tree}`))) return 'squash';
  }
  return undefined;
}

/** The newest of the task's commits that a base holds. */
export async function lastLanded(
  repo: RepoContext,
  task: Task,
  tip: string,
): Promise<{ commit: string; how: 'merge' | 'squash' } | undefined> {
  for (const { built, closed } of task.rounds.toReversed()) {
    const how = built && closed === 'committed' && (await howLanded(repo, task, built.commit, tip));
    if (how) return { commit: built.commit, how };
  }
  return undefined;
}

/** The same, if the base holds its changes without the commit itself. */
export async function squashedCommit(repo: RepoContext, task: Task, tip: string): Promise<string | undefined> {
  const last = await lastLanded(repo, task, tip);
  return last?.how === 'squash' ? last.commit : undefined;
}
