import { PairWatchError } from '../../../core/errors';
import type { Event, Facts } from '../../../core/events';
import { baseOf, isBusy, mergedName } from '../../../core/progress';
import type { Task } from '../../../core/state';
import { oneLine, someOf } from '../../../core/text';
import { isAncestor } from '../../../system/git';
import { changedAgentSettings } from '../../../system/git-diff';
import { repositoryGit } from '../../../verify/private-index';
import { snapshot } from '../../../verify/snapshot';
import { message } from '../../kernel/sessions/message';
import type { Watcher, Workflow } from '../../kernel/workflow';
import { fetchCommit } from '../../tasks/forge';
import { lendAgain, removeBorrowed } from '../../tasks/git/borrowed';
import { baseTip, branchTip, droppedChanges, keep, mergeWithBase, scratchCommit } from '../../tasks/git/commits';
import { moveFiles } from '../../tasks/git/files';
import { howLanded } from '../../tasks/git/landed';
import { takeSides } from '../../tasks/git/merge';
import { moveBranch, resetIndex } from '../../tasks/git/worktree';
import { conflictAsk, describeConflict } from './ask';

type Plan = Facts<'update.planned'>;

/** A seat cannot write `.git`, so the watcher merges a moved base into its idle worktree. */
export const updateWorkflow: Workflow = {
  *next(task) {
    if (task.life !== 'open' || !task.update) return;
    const ask = conflictAsk(task);
    if (ask) return yield ask;
    if (!task.update.plan && task.seats.some(isBusy)) return;
    yield {
      key: `update ${task.updates} ${task.update.unmarked?.sides.size ?? 0}`,
      title: `Merging ${mergedName(task)}`,
      exclusive: true,
      run: (watcher) => update(watcher, task),
      failed: (error) => [{ type: 'update.ended', task: task.id, error }],
    };
  },

  handlers: {
    async update(watcher, { task: id }, { name }) {
      const task = watcher.openTask(id);
      if (task.landing)
        throw new PairWatchError('refused', `Task ${id} is being landed.`, 'Wait for that, or cancel it.');
      await watcher.carryOut(
        task,
        task.update ? undefined : { type: 'update.requested', task: id, by: name },
        ['update'],
        () => !task.update || conflictAsk(task) !== undefined,
      );
      const decision = task.openDecisions.get(conflictAsk(task)?.key ?? '')?.id;
      const unmarked = task.update?.unmarked?.conflicts.map(({ path }) => path);
      if (unmarked) return { updated: false, conflicts: unmarked, decision };
      const { error, plan } = task.lastUpdate ?? {};
      if (error) throw PairWatchError.from(error);
      return { updated: plan !== undefined, conflicts: plan?.conflicts ?? [] };
    },
  },
};

async function update(watcher: Watcher, task: Task): Promise<Event[]> {
  const repo = watcher.repo(task);
  const ended: Event = { type: 'update.ended', task: task.id };
  const plan = task.update?.plan ?? (await planUpdate(watcher, task));
  if (Array.isArray(plan)) return plan;
  if (!task.update?.plan) watcher.store.record({ type: 'update.planned', task: task.id, ...plan });
  // A submodule left at its old commit would undo the base's move of it, and the base may now track a personal file.
  await removeBorrowed(repo, task, plan.from);
  const replaced = await moveFiles(repo, task, plan.from, plan.to).catch(async (error) => {
    await lendAgain(repo, task, plan.from);
    throw error;
  });
  const notes = await lendAgain(repo, task, plan.to);
  if (plan.fastForward) await moveBranch(repo, task, task.head, plan.base);
  await resetIndex(repo, task, await branchTip(repo, task));
  return [ended, ...replaced, ...notes, ...afterwards(task, plan)];
}

/** Returns the plan, or the events that say why there is none. */
async function planUpdate(watcher: Watcher, task: Task): Promise<Plan | Event[]> {
  const repo = watcher.repo(task);
  const context = repositoryGit(repo);
  const { source } = task.update ?? {};
  const base = source ? await fetchCommit(repo, task, source.project, source.commit) : await baseTip(repo, task);
  if (source?.isBase === false)
    refuseAgentSettings(task, await changedAgentSettings(context, `${baseOf(task)}...${base}`));
  const hasBase = await isAncestor(context, base, baseOf(task));
  if (hasBase && !(await droppedChanges(repo, task, baseOf(task), base)))
    return [{ type: 'update.ended', task: task.id }];
  const from = await snapshot(repo, task.worktree, { head: baseOf(task) });
  const work = await scratchCommit(repo, {
    tree: from,
    parents: [task.head, baseOf(task)],
    message: 'The work before an update',
  });
  await keep(repo, task, `before-update-${task.updates}`, work);
  const merge = await mergeWithBase(repo, task, work, base);
  const { unmarked } = task.update ?? {};
  const sides = unmarked?.base === base ? unmarked.sides : new Map();
  if (merge.unmarked.some(({ path }) => !sides.has(path))) {
    const conflicts = merge.unmarked.map((each) => ({ path: each.path, description: describeConflict(task, each) }));
    return [{ type: 'update.conflicted', task: task.id, base, conflicts }];
  }
  const to = await takeSides(repo, merge, sides);
  const conflicts = merge.conflicts.filter((path) => !merge.unmarked.some((each) => each.path === path));
  await keep(repo, task, 'updated', to);
  const absorbed = (await howLanded(repo, task, task.head, base)) !== undefined;
  // Commits that the person made on the branch must stay on it.
  return { base, from, to, conflicts, fastForward: absorbed && (await branchTip(repo, task)) === task.head };
}

function refuseAgentSettings({ id, worktree }: Task, settings: string[]): void {
  if (settings.length === 0) return;
  throw new PairWatchError(
    'refused',
    `Those commits change ${oneLine(someOf(settings), 300)}, which can make an agent's CLI run commands outside the sandbox.`,
    `Read the changes. If you trust them, pull them in ${worktree} and run pair-watch verify ${id}.`,
  );
}

/** Finished work that merges cleanly needs no seat: the gate checks the merge by itself. */
function afterwards(task: Task, { conflicts, fastForward }: Plan): Event[] {
  const [seat] = task.seats;
  if (conflicts.length === 0 && task.settled && !seat?.awaitedReport)
    return fastForward ? [] : [{ type: 'verify.requested', task: task.id, by: 'watcher' }];
  const next =
    conflicts.length > 0
      ? `Resolve the conflict markers in ${conflicts.join(', ')}, run the checks`
      : 'There were no conflicts. Finish the task';
  return seat
    ? [
        message(
          seat,
          'notice',
          `${mergedName(task)} has moved, and was merged into your worktree. ${next}, then call \`report\`. List only the files that you edited.`,
        ),
      ]
    : [];
}
