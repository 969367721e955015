import { setTimeout as sleep } from 'node:timers/promises';
import type { Event } from '../../../core/events';
import { baseOf, CONFLICT_TOPIC, isFinished, isLanded } from '../../../core/progress';
import type { Task } from '../../../core/state';
import { oneLine } from '../../../core/text';
import type { Watcher, Workflow } from '../../kernel/workflow';
import { changedSince, currentTree, mayHaveWritten, withScratchObjects } from '../../tasks/changes';
import { scratchCommit } from '../../tasks/git/commits';
import { mergeCommits } from '../../tasks/git/merge';

/** A burst of edits is looked at once. */
const GATHER_MS = 1000;
const MOVING = ['update.ended', 'task.restored', 'person.edited', 'report.received'];

/** `paths`: the files that a task has changed, kept until it is `touched` again. */
const drafts = () => ({ paths: new Map<Task, string[]>(), touched: new Set<Task>() });

/** Flags two tasks whose work would not merge, while both can still be steered. It looks only after an edit. */
export const overlapWorkflow: Workflow = {
  start(watcher) {
    watcher.store.onChange((events) => {
      for (const event of events) if (MOVING.includes(event.type) && 'task' in event) touch(watcher, event.task);
    });
  },

  *next(task, { tasks }) {
    for (const topic of task.notes.keys()) {
      const other = topic.startsWith(CONFLICT_TOPIC) && tasks.get(topic.slice(CONFLICT_TOPIC.length));
      if (other && !(isUnderWay(task) && isUnderWay(other)))
        yield { record: [{ type: 'task.noted', task: task.id, topic }] };
    }
  },

  onEvent(watcher, { seat }, event) {
    if (seat && mayHaveWritten(event)) touch(watcher, seat.task);
  },
};

function isUnderWay(task: Task): boolean {
  return task.life === 'open' && !(isFinished(task) && (!task.commit || isLanded(task)));
}

function touch(watcher: Watcher, id: string): void {
  const task = watcher.state.tasks.get(id);
  if (!task) return;
  watcher.memory(drafts).touched.add(task);
  void watcher.runner.request({ key: 'overlap', title: 'Looking for conflicts', run: () => look(watcher) });
}

async function look(watcher: Watcher): Promise<void> {
  await sleep(GATHER_MS);
  const { paths: known, touched } = watcher.memory(drafts);
  const changed = [...touched];
  touched.clear();
  for (const task of known.keys()) if (changed.includes(task) || !isUnderWay(task)) known.delete(task);
  const tasks = [...watcher.state.tasks.values()].filter(isUnderWay);
  for (const [index, one] of tasks.entries()) {
    for (const other of tasks.slice(index + 1)) {
      if (one.baseBranch !== other.baseBranch || !(changed.includes(one) || changed.includes(other))) continue;
      const paths = await conflictsOf(watcher, one, other);
      const events = [...noted(one, other, paths), ...noted(other, one, paths)];
      if (events.length > 0 && isUnderWay(one) && isUnderWay(other)) watcher.store.record(...events);
    }
  }
}

async function conflictsOf(watcher: Watcher, one: Task, other: Task): Promise<string[]> {
  const known = watcher.memory(drafts).paths;
  const pathsOf = async (task: Task): Promise<string[]> => {
    const paths = known.get(task) ?? (await changedSince(watcher.repo(task), task, task.baseCommit));
    known.set(task, paths);
    return paths;
  };
  const [ours, theirs] = await Promise.all([pathsOf(one), pathsOf(other).then((paths) => new Set(paths))]);
  const shared = ours.filter((path) => theirs.has(path));
  if (shared.length === 0) return [];
  const { conflicts } = await withScratchObjects(watcher.repo(one), async (repo) => {
    const commitOf = async (task: Task): Promise<string> =>
      scratchCommit(repo, {
        tree: await currentTree(repo, task),
        parents: [task.head, baseOf(task)],
        message: 'Draft',
      });
    return mergeCommits(repo, await commitOf(one), await commitOf(other));
  });
  return shared.filter((path) => conflicts.includes(path));
}

function noted(task: Task, other: Task, paths: string[]): Event[] {
  const topic = `${CONFLICT_TOPIC}${other.id}` as const;
  const note = paths.length > 0 ? `Would conflict with ${other.id} in ${oneLine(paths.join(', '), 200)}.` : undefined;
  return note === task.notes.get(topic) ? [] : [{ type: 'task.noted', task: task.id, topic, note }];
}
