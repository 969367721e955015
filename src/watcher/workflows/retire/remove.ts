import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describeError } from '../../../core/errors';
import type { Event } from '../../../core/events';
import { baseOf } from '../../../core/progress';
import { mergedAs } from '../../../core/pull-request';
import type { Task } from '../../../core/state';
import { describeSize, someOf } from '../../../core/text';
import { resolveRevision } from '../../../system/git';
import { privateGit, repositoryGit } from '../../../verify/private-index';
import type { RepoContext } from '../../../verify/repo-context';
import { runSettings } from '../../../verify/run-settings';
import { runTeardown } from '../../../verify/setup';
import { snapshot } from '../../../verify/snapshot';
import type { Watcher } from '../../kernel/workflow';
import { removeBorrowed } from '../../tasks/git/borrowed';
import { keep, scratchCommit, treeOf } from '../../tasks/git/commits';
import { howLanded } from '../../tasks/git/landed';
import { relink } from '../../tasks/git/relink';
import { deleteBranch, removeWorktree, stagedTree } from '../../tasks/git/worktree';
import { removeSeatFiles } from '../../tasks/seats';
import { describeFolder } from './trash';

/** Saves all that git can hold of the worktree under a ref. */
export async function save(watcher: Watcher, task: Task): Promise<Event[]> {
  const repo = watcher.repo(task);
  if (!task.gitDir) {
    await removeWorktree(repo, task);
    await deleteBranch(repo, task);
    return [{ type: 'task.retired', task: task.id }];
  }
  watcher.store.record(...(await relink(repo, task)));
  const present = existsSync(task.worktree);
  const note = present ? await tearDown(watcher, task) : undefined;
  const tree = present ? await snapshot(repo, task.worktree, { head: baseOf(task) }) : await treeOf(repo, task.head);
  const parents = [task.head, baseOf(task), ...(await heldOnlyByWorktree(repo, task.gitDir))];
  const message = `The worktree of ${task.id} when it was retired`;
  const ref = await keep(
    repo,
    task,
    `retired-${task.retirements}`,
    await scratchCommit(repo, { tree, parents, message }),
  );
  return [
    { type: 'task.noted', task: task.id, topic: 'teardown', note },
    { type: 'task.saved', task: task.id, ref, trash: join(watcher.places.trash, `${task.id}-${task.retirements}`) },
  ];
}

/** Commits on a detached HEAD, and staged content that the files no longer have. */
async function heldOnlyByWorktree(repo: RepoContext, gitDir: string): Promise<string[]> {
  const context = privateGit(repo, repo.repository.root, join(gitDir, 'index'), gitDir);
  const head = await resolveRevision(context, 'HEAD');
  if (!head) return [];
  const staged = await stagedTree(repo, gitDir, [head]);
  if (!staged) return [head];
  return [await scratchCommit(repo, { tree: staged, parents: [head], message: 'Staged changes' })];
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
  return runTeardown(watcher.repo(task), request).then(
    (result) => (result.ok ? undefined : `${result.message} The log is ${request.logFile}.`),
    (error) => `Teardown did not run: ${describeError(error)}`,
  );
}

/** Removes the saved worktree, and the branch if git or the forge says that the base holds it. */
export async function remove(
  watcher: Watcher,
  task: Task,
  { ref, trash }: NonNullable<Task['saved']>,
): Promise<Event[]> {
  const repo = watcher.repo(task);
  if (existsSync(task.worktree)) await removeBorrowed(repo, task, ref);
  await removeWorktree(repo, task, [ref], trash);
  await Promise.all(task.seats.map((seat) => removeSeatFiles(watcher, seat)));
  const tip = task.baseBranch && (await resolveRevision(repositoryGit(repo), `refs/heads/${task.baseBranch}`));
  const isOnForge = task.head === task.commit && mergedAs(task) !== undefined;
  if (isOnForge || (task.commit && tip && (await howLanded(repo, task, task.head, tip))))
    await deleteBranch(repo, task);

  const kept = existsSync(trash) ? await describeFolder(trash) : undefined;
  const note =
    kept &&
    `The trash keeps what git cannot hold (${someOf(kept.names)}): ${describeSize(kept.bytes)} in ${trash}. pair-watch trash ${task.id} --empty frees it.`;
  return [
    { type: 'task.retired', task: task.id },
    { type: 'task.noted', task: task.id, topic: 'saved', note: `Its files are saved as ${ref}.` },
    { type: 'task.noted', task: task.id, topic: 'trash', note },
  ];
}
