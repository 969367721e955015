import { mkdir } from 'node:fs/promises';
import { PairWatchError } from '../../core/errors';
import type { Event } from '../../core/events';
import type { Task } from '../../core/state';
import { oneLine } from '../../core/text';
import { git, isAncestor } from '../../system/git';
import { repositoryGit } from '../../verify/private-index';
import { verify } from '../../verify/verify';
import { baseTip, mergeWithBase, treeOf, userCommit } from '../git/commits';
import { runSettings } from '../run-settings';
import type { Watcher } from '../watcher';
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

  const unmoved = await isAncestor(context, tip, commit);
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
  await checkLanding(watcher, task, { base: tip, tree, onlyLandChecks: unmoved }, signal);

  const message = squash
    ? await squashMessage(watcher, task, tip, commit)
    : `Merge branch '${task.branch}'\n\nPair-Watch-Task: ${task.id}\n`;
  const target =
    unmoved && !squash
      ? commit
      : await userCommit(site, { tree, parents: squash ? [tip] : [tip, commit], message }, signal);
  signal.throwIfAborted();
  await fastForward(site, task, tip, target);
  return [ended];
}

interface Landing {
  base: string;
  tree: string;
  /** The tree is the one that the gate passed. */
  onlyLandChecks: boolean;
}

export async function checkLanding(
  watcher: Watcher,
  task: Task,
  { base, tree, onlyLandChecks }: Landing,
  signal: AbortSignal,
): Promise<void> {
  const checks = task.contract.checks.filter(({ when }) => !onlyLandChecks || when === 'land');
  if (checks.length === 0) return;
  const outputDir = watcher.filesOf(task, `land-${task.landings.length + 1}`);
  await mkdir(outputDir, { recursive: true });
  const verification = await verify({
    site: watcher.site(task),
    base,
    tree,
    contract: { ...task.contract, checks },
    report: { summary: 'Landing.' },
    history: { answers: [], personWords: [], personEdits: [] },
    run: runSettings(watcher.configuration()),
    stage: 'land',
    preCommit: false,
    outputDir,
    signal,
    onProgress: (step) => watcher.showStep(task, step),
  });
  const stopped = verification.checks.find(({ outcome }) => outcome === 'fail' || outcome === 'did-not-run');
  if (!stopped) return;
  const cause = stopped.outcome === 'fail' ? 'fails' : `did not run (${stopped.obstacle?.message})`;
  const next = onlyLandChecks
    ? `Send the seat the output in ${stopped.logFile}.`
    : `Run pair-watch update ${task.id}, and the seat gets the failure. The log is ${stopped.logFile}.`;
  throw new PairWatchError('failed', `Nothing was landed: ${oneLine(stopped.command)} ${cause} on the result.`, next);
}

async function squashMessage(watcher: Watcher, task: Task, tip: string, commit: string): Promise<string> {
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
    `^${tip}`,
    ...squashed,
  ]);
}
