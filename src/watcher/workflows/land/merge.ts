import { PairWatchError } from '../../../core/errors';
import type { Event } from '../../../core/events';
import type { LandingRequest, Task } from '../../../core/state';
import { isAncestor, resolveRevision } from '../../../system/git';
import { readLog } from '../../../system/git-reads';
import { repositoryGit } from '../../../verify/private-index';
import type { RepoContext } from '../../../verify/repo-context';
import type { Watcher } from '../../kernel/workflow';
import { baseTip, droppedBase, mergeWithBase, treeOf, userCommit } from '../../tasks/git/commits';
import { howLanded, squashedCommit } from '../../tasks/git/landed';
import { checkLanding } from './checks';
import { fastForward } from './fast-forward';
import { isFormerBaseLanded } from './onto';

/** Builds the merge away from every checkout, checks it if it is new, and only then moves the base. */
export async function mergeTask(
  watcher: Watcher,
  task: Task,
  { commit, how, move }: LandingRequest,
  signal: AbortSignal,
): Promise<Event[]> {
  const repo = watcher.repo();
  const squash = how === 'squash';
  const ended = { type: 'land.ended', task: task.id } as const;
  if (move) return [ended, ...(await fastForward(repo, task, move, () => {}))];
  const tip = await baseTip(repo, task);
  if (await howLanded(repo, task, commit, tip)) return [ended];

  const dropped = await droppedBase(repo, task, tip, commit);
  const isReplaced = dropped !== undefined && dropped === task.formerBase;
  if (dropped && !squash && !(isReplaced && (await isFormerBaseLanded(repo, task, tip)))) {
    const cause = isReplaced ? 'lacks what the task was begun on' : 'was rewritten under the task';
    throw new PairWatchError(
      'refused',
      `${task.baseBranch} ${cause}, and a merge would bring back ${dropped.slice(0, 7)}.`,
      "Land it as a squash, which takes only the task's own changes.",
    );
  }
  const unmoved = !dropped && (await isAncestor(repositoryGit(repo), tip, commit));
  const { tree, conflicts } = unmoved
    ? { tree: await treeOf(repo, commit), conflicts: [] }
    : await mergeWithBase(repo, task, commit, tip);
  if (conflicts.length > 0) {
    const message = `${task.baseBranch} has moved, and conflicts in ${conflicts.join(', ')}.`;
    const hint = 'It is being merged into the worktree to be resolved there. Land again once that is committed.';
    return [
      { ...ended, error: { kind: 'failed', message, hint } },
      { type: 'update.requested', task: task.id, by: 'watcher' },
    ];
  }
  if (squash && tree === (await treeOf(repo, tip))) return [ended];
  const refused = await checkLanding(watcher, task, { base: tip, tree, onlyLandChecks: unmoved }, signal);
  if (refused) return refused;

  const message = squash
    ? await squashMessage(repo, commit, [tip, dropped, await squashedCommit(repo, task, tip)])
    : `Merge branch '${task.branch}'\n\nPair-Watch-Task: ${task.id}\n`;
  const target =
    unmoved && !squash && (await continuesFirstParents(repo, tip, commit))
      ? commit
      : await userCommit(repo, { tree, parents: squash ? [tip] : [tip, commit], message }, signal, (step) =>
          watcher.showStep(task, step),
        );
  const planned = { from: tip, to: target };
  const notes = await fastForward(repo, task, planned, () => {
    signal.throwIfAborted();
    watcher.store.record({ type: 'land.began-moving', task: task.id, ...planned });
  });
  return [ended, ...notes];
}

/** After an update the base is a second parent, and a fast-forward would take its commits off its own first-parent line. */
async function continuesFirstParents(repo: RepoContext, tip: string, commit: string): Promise<boolean> {
  const context = repositoryGit(repo);
  const oldest = (await readLog(context, ['--first-parent', `${tip}..${commit}`])).at(-1);
  return oldest !== undefined && (await resolveRevision(context, `${oldest.hash}^`)) === tip;
}

/** Git reads trailers from the end, so the landed commit's own message comes last, even if an update made it a merge. */
export async function squashMessage(
  repo: RepoContext,
  commit: string,
  landed: (string | undefined)[],
): Promise<string> {
  const context = repositoryGit(repo);
  const range = [commit, ...landed.flatMap((base) => (base ? `^${base}` : []))];
  const earlier = (await readLog(context, ['--no-merges', '--reverse', ...range])).filter(
    ({ hash }) => hash !== commit,
  );
  const last = await readLog(context, ['--max-count=1', commit]);
  return `${[...earlier, ...last].map(({ message }) => message).join('\n\n')}\n`;
}
