import { existsSync } from 'node:fs';
import { PairWatchError } from '../../core/errors';
import type { Task } from '../../core/state';
import { type GitContext, git, gitList, isAncestor, tryGit } from '../../system/git';
import { repositoryGit } from '../../verify/private-index';
import type { Site } from '../../verify/request';
import { snapshot } from '../../verify/snapshot';
import { baseTip } from '../git/commits';
import { changedPaths } from '../git/worktree';

/** Moves the base from `tip` to `target`, and with it the checkout that has it. Uncommitted work there is never overwritten. */
export async function fastForward(site: Site, task: Task, tip: string, target: string): Promise<void> {
  const ref = `refs/heads/${task.baseBranch}`;
  if ((await baseTip(site, task)) !== tip) {
    const message = `Nothing was landed: ${task.baseBranch} moved while the merge was checked.`;
    throw new PairWatchError('failed', message, 'Land again.');
  }
  const checkout = await checkoutOf(site, ref);
  if (!checkout) {
    // Unlike update-ref, this refuses a branch that is being rebased, where an abort would drop what we landed.
    const quietly = ['-q', '--no-write-fetch-head', '--no-tags', '--no-recurse-submodules', '--no-auto-maintenance'];
    const { exitCode, stderr } = await tryGit(repositoryGit(site), ['fetch', ...quietly, '.', `${target}:${ref}`]);
    if (exitCode === 0) return;
    const hint = `If ${task.baseBranch} is being rebased or bisected, finish that. Then land again.`;
    throw new PairWatchError('failed', `Nothing was landed: ${stderr}`, hint);
  }
  if (!existsSync(checkout)) {
    await git(repositoryGit(site), ['update-ref', '-m', `pair-watch: land ${task.id}`, ref, target, tip]);
    return;
  }
  const context = { cwd: checkout, env: { ...site.env, PAIR_WATCH_NONE: '' } };
  if ((await tryGit(context, ['symbolic-ref', '-q', 'HEAD'])).stdout.toString().trim() !== ref) {
    const message = `Nothing was landed: the checkout that has ${task.baseBranch} was not found.`;
    throw new PairWatchError('failed', message, `Merge ${task.branch} there by hand.`);
  }
  if (task.included) await stageIncluded(site, context, task.included, tip, target);
  // Options such as --squash or a strategy would leave the branch somewhere else.
  const noOptions = `--config-env=branch.${task.baseBranch}.mergeOptions=PAIR_WATCH_NONE`;
  const merge = ['merge', '--ff-only', '--no-autostash', '--no-overwrite-ignore', '-q', target];
  const { exitCode, stderr } = await tryGit(context, [noOptions, ...merge]);
  if (exitCode === 0) {
    if (await isAncestor(context, target, ref)) return;
    const message = `git merged ${target.slice(0, 7)}, but ${task.baseBranch} does not hold it.`;
    throw new PairWatchError('failed', message, `Look at git status and your hooks in ${checkout}, then land again.`);
  }
  const inTheWay = stderr
    .split('\n')
    .filter((line) => line.startsWith('\t'))
    .map((line) => line.trim());
  if (inTheWay.length === 0)
    throw new PairWatchError('failed', `Nothing was landed: ${stderr}`, `Put ${checkout} in order and land again.`);
  const message = `Nothing was landed: it would overwrite your uncommitted ${inTheWay.join(', ')} in ${checkout}.`;
  throw new PairWatchError('failed', message, 'Commit or stash those changes, then land again.');
}

/** Where the branch is checked out. Empty if it is nowhere. */
async function checkoutOf(site: Site, ref: string): Promise<string> {
  const { root, commonDir } = site.repository;
  const named = await git(repositoryGit(site), ['for-each-ref', '--format=%(worktreepath)', ref]);
  // A git directory that lies apart from its checkout is named in the checkout's place.
  return named === commonDir ? root : named;
}

/**
 * Changes that the person put into the task are still in their checkout, where git takes them for work in the way.
 * If every such file is just as they handed it over, the task holds it, and the landed version may replace it.
 */
async function stageIncluded(
  site: Site,
  context: GitContext,
  included: NonNullable<Task['included']>,
  tip: string,
  target: string,
): Promise<void> {
  const now = await snapshot(site, context.cwd, { head: tip });
  const [landing, dirty, editedSince, staged] = await Promise.all([
    changedPaths(site, tip, target),
    changedPaths(site, tip, now),
    changedPaths(site, included.tree, now),
    gitList(context, ['diff-index', '--cached', '-z', '--name-only', tip]),
  ]);
  const unstaged = await gitList(context, ['diff', '-z', '--name-only']);
  const overlap = dirty.filter((path) => landing.includes(path));
  const isOnlyCopy = (path: string): boolean =>
    !included.paths.includes(path) || editedSince.includes(path) || (staged.includes(path) && unstaged.includes(path));
  if (overlap.length === 0 || overlap.some(isOnlyCopy)) return;
  await git(context, ['update-index', '-z', '--add', '--remove', '--stdin'], { input: overlap.join('\0') });
  const reworked = (await changedPaths(site, now, target)).filter((path) => overlap.includes(path));
  if (reworked.length === 0) return;
  await git(
    context,
    [
      '--literal-pathspecs',
      'restore',
      `--source=${target}`,
      '--staged',
      '--worktree',
      '--pathspec-from-file=-',
      '--pathspec-file-nul',
    ],
    { input: reworked.join('\0') },
  );
}
