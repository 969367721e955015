import { existsSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { isMerged } from '../../../core/progress';
import type { Task } from '../../../core/state';
import { git } from '../../../system/git';
import { pruneCheckouts } from '../../../verify/checkout/upkeep';
import { repositoryGit } from '../../../verify/private-index';
import { runSettings } from '../../../verify/run-settings';
import type { Watcher } from '../../kernel/workflow';

const KEPT_MS = 30 * 24 * 60 * 60 * 1000;
const PASSING_REF = /\/(round-\d+(-formatted)?|updated)$/;

/** Removes unused checkouts, and the check logs and round snapshots of spent tasks. Receipts and saved worktrees stay. */
export async function prune(watcher: Watcher): Promise<void> {
  const context = repositoryGit(watcher.repo());
  const spent = [...watcher.state.tasks.values()].filter((task) => isSpent(task, Date.now()));
  const refs = spent.length > 0 ? await git(context, ['for-each-ref', '--format=%(refname)', 'refs/pair-watch/']) : '';
  for (const task of spent) {
    const own = refs
      .split('\n')
      .filter((ref) => ref.startsWith(`refs/pair-watch/${task.id}/`) && PASSING_REF.test(ref));
    if (own.length === 0) continue;
    const folder = watcher.filesOf(task);
    for (const name of existsSync(folder) ? await readdir(folder, { recursive: true }) : []) {
      if (name.endsWith('.log')) await rm(watcher.filesOf(task, name), { force: true });
    }
    await git(context, ['update-ref', '--stdin'], { input: own.map((ref) => `delete ${ref}\n`).join('') });
  }
  await pruneCheckouts(watcher.repo(), runSettings(watcher.lastConfiguration));
}

/** Retired, with its last round committed over 30 days ago, and that commit merged or squashed into its base. */
function isSpent(task: Task, now: number): boolean {
  const at = task.rounds.at(-1)?.receipt?.at;
  return task.life === 'retired' && isMerged(task) && at !== undefined && now - at > KEPT_MS;
}
