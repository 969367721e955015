import { describeError } from '../../core/errors';
import type { Event } from '../../core/events';
import { isFinished, isLanded } from '../../core/progress';
import type { Task } from '../../core/state';
import { oneLine } from '../../core/text';
import { snapshot } from '../../verify/snapshot';
import { scratchCommit } from '../git/commits';
import { mergeCommits } from '../git/merge';
import { changedPaths } from '../git/worktree';
import { baseOf, mayHaveWritten } from '../live';
import type { Watcher } from '../watcher';
import type { Workflow } from '../workflow';

export const CONFLICT_TOPIC = 'conflict with ';
/** A burst of edits is looked at once. */
const GATHER_MS = 1000;
const MOVING = ['update.ended', 'task.restored', 'person.edited', 'report.received'];

interface Draft {
  paths: Set<string>;
  /** Made only once another task has changed one of the same files. */
  commit(): Promise<string>;
}

/** Each task's worktree, until something happens in it. */
const drafts = new Map<Task, Draft>();
const touched = new Set<Task>();
let looking = false;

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

  onSeatEvent(watcher, seat, event) {
    if (mayHaveWritten(event)) touch(watcher, seat.task);
  },
};

function isUnderWay(task: Task): boolean {
  return task.life === 'open' && !(isFinished(task) && (!task.commit || isLanded(task)));
}

function touch(watcher: Watcher, id: string | undefined): void {
  const task = watcher.state.tasks.get(id ?? '');
  if (task) touched.add(task);
  if (looking || touched.size === 0) return;
  looking = true;
  setTimeout(async () => {
    // A file can vanish mid-look, and the next edit brings another.
    await look(watcher).catch((error: unknown) =>
      console.error(`Conflicts were not looked for: ${describeError(error)}`),
    );
    looking = false;
    touch(watcher, undefined);
  }, GATHER_MS);
}

async function look(watcher: Watcher): Promise<void> {
  const changed = [...touched];
  touched.clear();
  for (const task of drafts.keys()) if (changed.includes(task) || !isUnderWay(task)) drafts.delete(task);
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
  const [ours, theirs] = await Promise.all([draftOf(watcher, one), draftOf(watcher, other)]);
  const shared = [...ours.paths].filter((path) => theirs.paths.has(path));
  if (shared.length === 0) return [];
  const commits = await Promise.all([ours.commit(), theirs.commit()]);
  const { conflicts } = await mergeCommits(watcher.site(one), ...commits);
  return shared.filter((path) => conflicts.includes(path));
}

async function draftOf(watcher: Watcher, task: Task): Promise<Draft> {
  const known = drafts.get(task);
  if (known) return known;
  const site = watcher.site(task);
  const tree = await snapshot(site, task.worktree, { head: baseOf(task), warm: true });
  const parents = [task.head, baseOf(task)];
  let commit: string | undefined;
  const draft = {
    paths: new Set(await changedPaths(site, task.baseCommit, tree)),
    async commit() {
      commit ??= await scratchCommit(site, { tree, parents, message: 'Draft' });
      return commit;
    },
  };
  drafts.set(task, draft);
  return draft;
}

function noted(task: Task, other: Task, paths: string[]): Event[] {
  const topic = CONFLICT_TOPIC + other.id;
  const note = paths.length > 0 ? `Would conflict with ${other.id} in ${oneLine(paths.join(', '), 200)}.` : undefined;
  return note === task.notes.get(topic) ? [] : [{ type: 'task.noted', task: task.id, topic, note }];
}
