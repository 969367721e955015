import { baseOf } from '../../core/progress';
import { type Task, taskOf } from '../../core/state';
import { detectProject } from '../../verify/detect';
import { repositoryGit } from '../../verify/private-index';
import { expandTemplates } from '../../verify/templates';
import { countChanges, currentTree, mayHaveWritten } from '../changes';
import { changedPaths } from '../git/worktree';
import type { Watcher } from '../watcher';
import type { Workflow } from '../workflow';

export { baseOf };

const TOUCHING = ['commit.made', 'update.ended', 'task.restored', 'person.edited'];

/** Tasks whose worktree may have changed since it was last looked at, and those being looked at now. */
const touched = new Set<Task>();
const looking = new Set<Task>();

/** Shows what is in a worktree now. It looks only after something happened there, and only while someone watches. */
export const liveWorkflow: Workflow = {
  start(watcher) {
    for (const task of watcher.state.tasks.values()) touched.add(task);
    watcher.store.onChange((events) => {
      for (const event of events) {
        const task = watcher.state.tasks.get(taskOf(event) ?? '');
        const isNews =
          event.type === 'report.received' &&
          task &&
          watcher.live(task).counted !== `${baseOf(task)} ${event.snapshot}`;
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
      // The caller reads this tree from the repository, so it is stored there.
      const [tree] = await Promise.all([currentTree(watcher.site(task), task), countChanges(watcher, task)]);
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

function lookAtTouched(watcher: Watcher): void {
  if (watcher.viewers === 0) return;
  for (const task of touched) {
    if (looking.has(task)) continue;
    touched.delete(task);
    if (task.life !== 'open') continue;
    looking.add(task);
    countChanges(watcher, task)
      // A file can vanish mid-look. The next edit brings another look, and the gate takes its own.
      .catch(() => {})
      .finally(() => {
        looking.delete(task);
        lookAtTouched(watcher);
      });
  }
}
