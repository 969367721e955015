import { existsSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { PairWatchError } from '../../../core/errors';
import type { Event } from '../../../core/events';
import type { Task } from '../../../core/state';
import { type GitContext, git, isAncestor, tryGit } from '../../../system/git';
import { repositoryGit } from '../../../verify/private-index';
import type { RepoContext } from '../../../verify/repo-context';
import { baseTip } from '../../tasks/git/commits';
import { planClearing } from './in-the-way';

/** How long after a move began its git may have taken the index's lock. */
const LOCKED_WITHIN_MS = 60_000;

/**
 * Moves the base from `tip` to `target`, and with it the checkout that has it. Uncommitted work there is never
 * overwritten. `begin` is called just before the first change. After a crash it finishes what was begun.
 */
export async function fastForward(
  repo: RepoContext,
  task: Task,
  { from: tip, to: target }: { from: string; to: string },
  begin: () => void,
): Promise<Event[]> {
  const ref = `refs/heads/${task.baseBranch}`;
  const now = await baseTip(repo, task);
  if (now !== tip) {
    if (await isAncestor(repositoryGit(repo), target, now)) return [];
    const message = `Nothing was landed: ${task.baseBranch} moved while the merge was checked.`;
    throw new PairWatchError('failed', message, 'Land again.');
  }
  const context = await checkoutOf(repo, task, ref);
  if (!context) {
    begin();
    // Unlike update-ref, this refuses a branch that is being rebased, where an abort would drop what we landed.
    const quietly = ['-q', '--no-write-fetch-head', '--no-tags', '--no-recurse-submodules', '--no-auto-maintenance'];
    const { exitCode, stderr } = await tryGit(repositoryGit(repo), ['fetch', ...quietly, '.', `${target}:${ref}`]);
    if (exitCode === 0) return [];
    const hint = `If ${task.baseBranch} is being rebased or bisected, finish that. Then land again.`;
    throw new PairWatchError('failed', `Nothing was landed: ${stderr}`, hint);
  }
  const interrupted = task.landing?.move ?? task.landings.findLast(({ move }) => move?.from === tip)?.move;
  if (interrupted) await removeOurLock(context, interrupted.at);
  const clear = await planClearing(repo, task, context, { tip, target, interrupted: interrupted !== undefined });
  begin();
  const notes = await clear();
  // Options such as --squash or a strategy would leave the branch somewhere else.
  const noOptions = `--config-env=branch.${task.baseBranch}.mergeOptions=PAIR_WATCH_NONE`;
  const merge = ['merge', '--ff-only', '--no-autostash', '--no-overwrite-ignore', '-q', target];
  const { exitCode, stderr } = await tryGit(context, [noOptions, ...merge]);
  if (await isAncestor(context, target, ref)) return notes;
  const cause = exitCode === 0 ? `git merged ${target.slice(0, 7)}, but ${task.baseBranch} does not hold it.` : stderr;
  const hint = `Look at git status and your hooks in ${context.cwd}, then land again.`;
  throw new PairWatchError('failed', `Nothing was landed: ${cause}`, hint);
}

/** Git in the checkout that has the branch, if one does. */
async function checkoutOf(repo: RepoContext, task: Task, ref: string): Promise<GitContext | undefined> {
  const { root, commonDir } = repo.repository;
  const named = await git(repositoryGit(repo), ['for-each-ref', '--format=%(worktreepath)', ref]);
  if (!named) return undefined;
  // A git directory that lies apart from its checkout is named in the checkout's place.
  const context = { cwd: named === commonDir ? root : named, env: { ...repo.env, PAIR_WATCH_NONE: '' } };
  const head = existsSync(context.cwd) && (await tryGit(context, ['symbolic-ref', '-q', 'HEAD'])).stdout.toString();
  if (head === `${ref}\n`) return context;
  throw new PairWatchError(
    'failed',
    `Nothing was landed: git has ${task.baseBranch} checked out in ${context.cwd}, but it is not there.`,
    'If you moved that folder, run git worktree repair in it. If you deleted it, run git worktree prune. Then land again.',
  );
}

/** A git that was killed while it wrote files leaves an empty lock from that moment. */
async function removeOurLock(context: GitContext, began: number): Promise<void> {
  const lock = `${await git(context, ['rev-parse', '--absolute-git-dir'])}/index.lock`;
  const stats = statSync(lock, { throwIfNoEntry: false });
  if (stats?.size === 0 && Math.abs(stats.mtimeMs - began) < LOCKED_WITHIN_MS) await rm(lock, { force: true });
}
