import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describeError, PairWatchError } from '../../core/errors';
import type { Event } from '../../core/events';
import { isMerged } from '../../core/progress';
import type { Task } from '../../core/state';
import { git, resolveRevision, tryGit } from '../../system/git';
import { copyPersonalFiles } from '../../verify/personal-files';
import { repositoryGit } from '../../verify/private-index';
import { runTeardown } from '../../verify/setup';
import { snapshot } from '../../verify/snapshot';
import { removeBorrowed } from '../git/borrowed';
import { keep, mergeCommits, scratchCommit, treeOf } from '../git/commits';
import { addWorktree, deleteBranch, moveFiles, removeWorktree, worktreeGit } from '../git/worktree';
import { baseOf } from '../live';
import { taskView } from '../overview';
import { runSettings } from '../run-settings';
import { untilUp } from '../seats';
import { removeSeatFiles } from '../seats/process';
import type { Watcher } from '../watcher';
import type { Workflow } from '../workflow';
import { prune } from './prune';
import { moveToTrash, takeFromTrash } from './trash';

/** Processes stop first; then the content is saved; only then is anything removed. */
export const retireWorkflow: Workflow = {
  start: (watcher) => void prune(watcher).catch(console.error),

  *next(task) {
    const { life, saved, retirements } = task;
    const job = { key: `${life} ${retirements}`, exclusive: true };
    if (life === 'retiring' && !task.landing && task.seats.every(({ process }) => process === 'gone')) {
      yield { ...job, title: 'Saving the work', run: (watcher) => save(watcher, task) };
    }
    if (life === 'saved' && saved)
      yield { ...job, title: 'Removing the worktree', run: (watcher) => remove(watcher, task, saved) };
    if (life === 'restoring' && saved)
      yield { ...job, title: 'Restoring the worktree', run: (watcher) => restore(watcher, task, saved) };
  },

  handlers: {
    async retire(watcher, { task: id }, { name }) {
      const task = watcher.task(id);
      if (task.life === 'restoring') await watcher.carryOut(task, undefined, () => task.life !== 'restoring');
      const request: Event | undefined =
        task.life === 'new' || task.life === 'open' ? { type: 'retire.requested', task: id, by: name } : undefined;
      await watcher.carryOut(task, request, () => task.life === 'retired' || task.life === 'abandoned');
      return taskView(watcher, task);
    },
    async restore(watcher, { task: id }, { name, env }) {
      const task = watcher.task(id);
      if (task.life !== 'retired' && task.life !== 'restoring')
        throw new PairWatchError('refused', `Task ${id} is not retired.`);
      watcher.live(task).env = env;
      const request: Event | undefined =
        task.life === 'retired' ? { type: 'restore.requested', task: id, by: name } : undefined;
      await watcher.carryOut(task, request, () => task.life !== 'restoring');
      if (task.saved) await untilUp(watcher, task.seats);
      return taskView(watcher, task);
    },
  },
};

async function save(watcher: Watcher, task: Task): Promise<Event[]> {
  const site = watcher.site(task);
  if (!task.gitDir) {
    await removeWorktree(site, task);
    await deleteBranch(site, task);
    return [{ type: 'task.retired', task: task.id }];
  }
  const present = existsSync(task.worktree);
  const note = present ? await tearDown(watcher, task) : undefined;
  const tree = present ? await snapshot(site, task.worktree, { head: baseOf(task) }) : await treeOf(site, task.head);
  const parents = [
    task.head,
    baseOf(task),
    ...(present && existsSync(task.gitDir) ? await heldOnlyByWorktree(watcher, task) : []),
  ];
  const commit = await scratchCommit(site, {
    tree,
    parents,
    message: `The worktree of ${task.id} when it was retired`,
  });
  const ref = await keep(site, task, `retired-${task.retirements}`, commit);
  return [
    { type: 'task.noted', task: task.id, topic: 'teardown', note },
    { type: 'task.saved', task: task.id, ref, trash: join(watcher.places.trash, `${task.id}-${task.retirements}`) },
  ];
}

/** Commits on a detached HEAD, and staged content that the files no longer have. */
async function heldOnlyByWorktree(watcher: Watcher, task: Task): Promise<string[]> {
  const site = watcher.site(task);
  const context = worktreeGit(site, task);
  const head = (await resolveRevision(context, 'HEAD')) ?? task.head;
  const staged = (await tryGit(context, ['write-tree'])).stdout.toString().trim();
  if (!staged || staged === (await treeOf(site, head))) return [head];
  return [await scratchCommit(site, { tree: staged, parents: [head], message: 'Staged changes' })];
}

/** A teardown that fails must not keep work from being saved. Returns a note of the failure. */
async function tearDown(watcher: Watcher, task: Task): Promise<string | undefined> {
  if (!task.setup.done && !task.setup.failure) return undefined;
  const request = {
    directory: task.worktree,
    id: task.id,
    run: runSettings(watcher.lastConfiguration),
    logFile: watcher.filesOf(task, 'teardown.log'),
  };
  return runTeardown(watcher.site(task), request).then(
    (result) => (result.ok ? undefined : `${result.message} The log is ${request.logFile}.`),
    (error) => `Teardown did not run: ${describeError(error)}`,
  );
}

async function remove(watcher: Watcher, task: Task, saved: NonNullable<Task['saved']>): Promise<Event[]> {
  const site = watcher.site(task);
  if (existsSync(task.worktree)) await removeBorrowed(site, task, saved.ref);
  await moveToTrash(site, task, saved);
  await removeWorktree(site, task);
  await Promise.all(task.seats.map((seat) => removeSeatFiles(watcher, seat)));
  if (isMerged(task)) await deleteBranch(site, task);
  const kept = existsSync(saved.trash) ? `, and what git cannot hold is in ${saved.trash}` : '';
  return [
    { type: 'task.retired', task: task.id },
    { type: 'task.noted', task: task.id, topic: 'saved', note: `Its files are saved as ${saved.ref}${kept}.` },
  ];
}

async function restore(watcher: Watcher, task: Task, { ref, trash }: NonNullable<Task['saved']>): Promise<Event[]> {
  const site = watcher.site(task);
  const gitDir = await addWorktree(site, task);
  const checkedOut = await git(repositoryGit(site), ['rev-parse', `refs/heads/${task.branch}`]);
  // The saved files alone would undo what was committed on the branch since.
  const { tree, conflicts } = await mergeCommits(site, ref, checkedOut);
  await moveFiles(site, { ...task, gitDir }, checkedOut, tree);
  await takeFromTrash(task, gitDir, trash);
  await copyPersonalFiles(site, task.worktree, gitDir, []);
  const note = `Its branch moved while it was retired, so there are conflict markers in ${conflicts.join(', ')}.`;
  return [
    { type: 'task.restored', task: task.id, gitDir },
    { type: 'task.noted', task: task.id, topic: 'saved', note: conflicts.length > 0 ? note : undefined },
  ];
}
