import type { SeatEvent } from '../../agents/agent';
import { onlyReads } from '../../audit/shell/readers';
import { type Task, taskOf } from '../../core/state';
import { git } from '../../system/git';
import { detectProject } from '../../verify/detect';
import { repositoryGit } from '../../verify/private-index';
import { snapshot } from '../../verify/snapshot';
import { expandTemplates } from '../../verify/templates';
import { changedPaths } from '../git/worktree';
import type { Watcher } from '../watcher';
import type { Workflow } from '../workflow';

const TOUCHING = ['commit.made', 'update.ended', 'task.restored', 'person.edited'];

/** Tasks whose worktree may have changed since it was last looked at, and those being looked at now. */
const touched = new Set<Task>();
const looking = new Set<Task>();
/** Most commands change no file, and then the last count stands. */
const counted = new Map<Task, { range: string; stat: string }>();

/** Shows what is in a worktree now. It looks only after something happened there, and only while someone watches. */
export const liveWorkflow: Workflow = {
  start(watcher) {
    for (const task of watcher.state.tasks.values()) touched.add(task);
    watcher.store.onChange((events) => {
      for (const event of events) {
        const task = watcher.state.tasks.get(taskOf(event) ?? '');
        const isNews = event.type === 'report.received' && task && !wasCounted(task, event.snapshot);
        if (task && (isNews || TOUCHING.includes(event.type))) touched.add(task);
      }
      lookAtTouched(watcher);
    });
  },

  onSeatEvent(watcher, seat, event) {
    if (!mayHaveWritten(event)) return;
    touched.add(watcher.task(seat.task));
    lookAtTouched(watcher);
  },

  handlers: {
    async diff(watcher, { task: id }) {
      const task = watcher.openTask(id);
      const tree = await look(watcher, task);
      return { base: baseOf(task), tree, paths: await changedPaths(watcher.site(task), baseOf(task), tree) };
    },
    async app(watcher, { task: id }) {
      const task = watcher.openTask(id);
      const site = watcher.site(task);
      const { run, env = {} } = watcher.configuration().settings;
      const command = run ?? (await detectProject(repositoryGit(site), task.head)).run;
      return { command, cwd: task.worktree, env: await expandTemplates(site, env, task.worktree, task.id) };
    },
  },
};

export function mayHaveWritten(event: SeatEvent): boolean {
  if (event.type !== 'tool-ended') return event.type === 'turn-ended';
  return event.call.kind === 'edit' || (event.call.kind === 'shell' && !onlyReads(event.call.label));
}

/** What the task's next report is held against. */
export function baseOf(task: Task): string {
  return task.mergedBase ?? task.head;
}

export async function look(watcher: Watcher, task: Task): Promise<string> {
  const site = watcher.site(task);
  const base = baseOf(task);
  const tree = await snapshot(site, task.worktree, { head: base, warm: true });
  const range = `${base} ${tree}`;
  const known = counted.get(task);
  const context = repositoryGit({ ...site, env: { ...site.env, LC_ALL: 'C' } });
  const stat =
    known?.range === range ? known.stat : await git(context, ['diff-tree', '-r', '-M', '--shortstat', base, tree]);
  counted.set(task, { range, stat });
  const count = (noun: string): number => Number(new RegExp(`(\\d+) ${noun}`).exec(stat)?.[1] ?? 0);
  Object.assign(watcher.live(task), {
    tree,
    changes: { files: count('file'), added: count('insertion'), removed: count('deletion') },
  });
  watcher.store.announce();
  return tree;
}

function wasCounted(task: Task, tree: string): boolean {
  return counted.get(task)?.range === `${baseOf(task)} ${tree}`;
}

function lookAtTouched(watcher: Watcher): void {
  if (watcher.viewers === 0) return;
  for (const task of touched) {
    if (looking.has(task)) continue;
    touched.delete(task);
    if (task.life !== 'open') continue;
    looking.add(task);
    look(watcher, task)
      // A file can vanish mid-look. The next edit brings another look, and the gate takes its own.
      .catch(() => {})
      .finally(() => {
        looking.delete(task);
        lookAtTouched(watcher);
      });
  }
}
