import { PairWatchError } from '../../core/errors';
import type { Event } from '../../core/events';
import type { Task } from '../../core/state';
import { git, isAncestor } from '../../system/git';
import { repositoryGit } from '../../verify/private-index';
import { baseTip, droppedBase, mergeWithBase, treeOf, userCommit } from '../git/commits';
import type { Watcher } from '../watcher';
import { checkLanding } from './checks';
import { fastForward } from './fast-forward';

/** Builds the merge away from every checkout, checks it if it is new, and only then moves the base. */
export async function mergeTask(
  watcher: Watcher,
  task: Task,
  commit: string,
  squash: boolean,
  signal: AbortSignal,
): Promise<Event[]> {
  const site = watcher.site();
  const context = repositoryGit(site);
  const ended = { type: 'land.ended', task: task.id } as const;
  const tip = await baseTip(site, task);
  if (await isAncestor(context, commit, tip)) return [ended];

  const dropped = await droppedBase(site, task, tip);
  if (dropped && !squash) {
    throw new PairWatchError(
      'refused',
      `${task.baseBranch} was rewritten under the task, and a merge would bring back ${dropped.slice(0, 7)}.`,
      "Land it as a squash, which takes only the task's own changes.",
    );
  }
  const unmoved = !dropped && (await isAncestor(context, tip, commit));
  const { tree, conflicts } = unmoved
    ? { tree: await treeOf(site, commit), conflicts: [] }
    : await mergeWithBase(site, task, commit, tip);
  if (conflicts.length > 0) {
    const message = `${task.baseBranch} has moved, and conflicts in ${conflicts.join(', ')}.`;
    const hint = 'It is being merged into the worktree for the seat to resolve. Land again once that is committed.';
    return [
      { ...ended, error: { kind: 'failed', message, hint } },
      { type: 'update.requested', task: task.id, by: 'watcher' },
    ];
  }
  if (squash && tree === (await treeOf(site, tip))) return [ended];
  const refused = await checkLanding(watcher, task, { base: tip, tree, onlyLandChecks: unmoved }, signal);
  if (refused) return refused;

  const message = squash
    ? await squashMessage(watcher, task, commit, dropped ? [tip, dropped] : [tip])
    : `Merge branch '${task.branch}'\n\nPair-Watch-Task: ${task.id}\n`;
  const target =
    unmoved && !squash
      ? commit
      : await userCommit(site, { tree, parents: squash ? [tip] : [tip, commit], message }, signal, (step) =>
          watcher.showStep(task, step),
        );
  signal.throwIfAborted();
  await fastForward(site, task, tip, target);
  return [ended];
}

async function squashMessage(watcher: Watcher, task: Task, commit: string, bases: string[]): Promise<string> {
  const squashed = task.landings
    .filter(({ how, error }) => how === 'squash' && !error)
    .map((landing) => `^${landing.commit}`);
  return git(repositoryGit(watcher.site()), [
    'log',
    '--no-show-signature',
    '--reverse',
    '--no-merges',
    '--format=%B',
    commit,
    ...bases.map((base) => `^${base}`),
    ...squashed,
  ]);
}
