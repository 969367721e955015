import { join, sep } from 'node:path';
import { type FSWatcher, watch } from 'chokidar';
import pLimit from 'p-limit';
import { isLanded } from '../../../core/progress';
import type { Task } from '../../../core/state';
import { resolveRevision } from '../../../system/git';
import { logError } from '../../../system/log';
import { repositoryGit } from '../../../verify/private-index';
import type { Watcher } from '../../kernel/workflow';
import { howLanded } from '../../tasks/git/landed';

const inTurn = pLimit(1);
/** The commit and the base's tip that git was last asked about. */
const asked = new WeakMap<Task, string>();

/** Brings the journal into line with git, which alone knows of a merge by hand or of a landing that was undone. */
export function observeLanding(watcher: Watcher, task: Task): Promise<void> {
  return inTurn(async () => {
    const { commit, landings } = task;
    if (!commit || !canLand(task) || task.landing) return;
    const [repo, count] = [watcher.repo(), landings.length];
    const tip = await resolveRevision(repositoryGit(repo), `refs/heads/${task.baseBranch}`);
    const question = `${commit} ${tip} ${count}`;
    if (!tip || asked.get(task) === question) return;
    const how = await howLanded(repo, task, commit, tip);
    if (task.landing || task.commit !== commit || landings.length !== count) return;
    asked.set(task, question);
    if (isLanded(task, ['merge', 'squash']) !== (how !== undefined))
      watcher.store.record({ type: 'land.observed', task: task.id, commit, how });
  });
}

export async function observeLandings(watcher: Watcher): Promise<void> {
  for (const task of [...watcher.state.tasks.values()].filter(canLand)) {
    await observeLanding(watcher, task).catch((error) =>
      logError(error, `Git could not say whether ${task.id} has landed`),
    );
  }
}

/** Looks again whenever a base branch moves. Nothing is polled. */
export function followBases(watcher: Watcher): void {
  const { commonDir } = watcher.repository;
  let followed = '';
  let files: FSWatcher | undefined;
  const look = (): void => void observeLandings(watcher);
  watcher.store.onChange(() => {
    const bases = new Set([...watcher.state.tasks.values()].filter(canLand).map(({ baseBranch }) => baseBranch));
    const paths = [...bases].map((base) => join(commonDir, `refs/heads/${base}`));
    if (paths.join() === followed) return;
    followed = paths.join();
    void files?.close();
    if (paths.length === 0) return;
    // A packed branch has no file until it moves, so the folders above it are watched.
    const wanted = [...paths, join(commonDir, 'reftable', 'tables.list')];
    const ignored = (path: string): boolean => !wanted.some((each) => `${each}${sep}`.startsWith(`${path}${sep}`));
    files = watch(commonDir, { ignored, ignoreInitial: true });
    files.on('all', look).on('ready', look).on('error', logError);
  });
}

function canLand({ life, commit, baseBranch }: Task): boolean {
  return life === 'open' && commit !== undefined && baseBranch !== undefined;
}
