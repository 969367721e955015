import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { baseOf } from '../../../core/progress';
import type { Task } from '../../../core/state';
import type { Watcher } from '../../kernel/workflow';
import { worktreeGit } from '../../tasks/git/worktree';
import { type Contents, filesOf } from './contents';
import { followPersonLines } from './person-lines';
import type { Change } from './queue';

const MOST_ARGUMENTS = 200;
const REMEMBERED_WRITES = 1000;

/** Records what the audit and drift watch need to know of who changed a task's files. */
export async function attribute(
  watcher: Watcher,
  task: Task,
  { store, contents }: { store: string; contents: Contents },
  changes: Change[],
  time: number,
): Promise<void> {
  const live = watcher.live(task);
  const written = changes.filter(({ author }) => author === 'agent').map(({ path }) => ({ path, time }));
  live.agentWrites = [...(live.agentWrites ?? []), ...written].slice(-REMEMBERED_WRITES);
  await recordPersonFiles(watcher, task, changes);
  // Each commit starts afresh.
  for (const { path, lines } of await followPersonLines(join(store, `lines-${task.head}.json`), contents, changes)) {
    const known = task.overwritten.find((each) => each.path === path)?.lines ?? [];
    if (!isDeepStrictEqual(known, lines))
      watcher.store.record({ type: 'sync.overwritten', task: task.id, path, lines });
  }
}

/** The audit spares a file only while every change in it is the person's. */
async function recordPersonFiles(watcher: Watcher, task: Task, changes: Change[]): Promise<void> {
  const spared = new Set(task.personEdits);
  const pathsOf = (list: Change[]): string[] => list.map(({ path }) => path);
  const reclaimed = changes.filter(
    ({ path, author }) => spared.has(path) && (author === 'agent' || author === 'unsure'),
  );
  if (reclaimed.length > 0) watcher.store.record({ type: 'sync.reclaimed', task: task.id, paths: pathsOf(reclaimed) });

  const fresh = changes.filter(({ path, author }) => author === 'person' && !spared.has(path));
  if (fresh.length === 0) return;
  const git = worktreeGit(watcher.repo(task), task);
  const committed = await filesOf(git, baseOf(task), fresh.length > MOST_ARGUMENTS ? [] : pathsOf(fresh));
  // A file that the agent changed stays the agent's when the person moves it.
  const agentsVersions = new Set(
    fresh.filter(({ path, before }) => before !== committed.get(path)).map(({ before }) => before),
  );
  const own = fresh.filter(
    ({ path, before, after }) => before === committed.get(path) && !(after && agentsVersions.has(after)),
  );
  if (own.length > 0) watcher.store.record({ type: 'person.edited', task: task.id, paths: pathsOf(own) });
}
