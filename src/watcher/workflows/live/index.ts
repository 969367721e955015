import { baseOf } from '../../../core/progress';
import { type Task, taskOf } from '../../../core/state';
import { detectProject } from '../../../verify/detect';
import { repositoryGit } from '../../../verify/private-index';
import { expandTemplates } from '../../../verify/templates';
import type { Watcher, Workflow } from '../../kernel/workflow';
import { countChanges, currentTree, mayHaveWritten } from '../../tasks/changes';
import { changedPaths } from '../../tasks/git/worktree';

const TOUCHING = ['commit.made', 'update.ended', 'task.restored', 'person.edited'];

/** Tasks whose worktree may have changed since it was last looked at. */
const touched = ({ state }: Watcher): Set<Task> => new Set(state.tasks.values());

/** Shows what is in a worktree now. It looks only after something happened there, and only while someone watches. */
export const liveWorkflow: Workflow = {
  start(watcher) {
    watcher.store.onChange((events) => {
      for (const event of events) {
        const task = watcher.state.tasks.get(taskOf(event) ?? '');
        const isNews =
          event.type === 'report.received' &&
          task &&
          watcher.live(task).counted !== `${baseOf(task)} ${event.snapshot}`;
        if (task && (isNews || TOUCHING.includes(event.type))) watcher.memory(touched).add(task);
      }
      lookAtTouched(watcher);
    });
  },

  onEvent(watcher, { seat }, event) {
    if (!seat || !mayHaveWritten(event)) return;
    watcher.memory(touched).add(watcher.task(seat.task));
    lookAtTouched(watcher);
  },

  handlers: {
    async diff(watcher, { task: id }) {
      const task = watcher.openTask(id);
      // The caller reads this tree from the repository, so it is stored there.
      const [tree] = await Promise.all([currentTree(watcher.repo(task), task), countChanges(watcher, task)]);
      return { base: baseOf(task), tree, paths: await changedPaths(watcher.repo(task), baseOf(task), tree) };
    },
    async app(watcher, { task: id }) {
      const task = watcher.openTask(id);
      const repo = watcher.repo(task);
      const { run, env = {} } = watcher.configuration().settings;
      const command = run ?? (await detectProject(repositoryGit(repo), task.head)).run;
      return { command, cwd: task.worktree, env: await expandTemplates(repo, env, task.worktree, task.id) };
    },
  },
};

function lookAtTouched(watcher: Watcher): void {
  if (watcher.viewers === 0) return;
  for (const task of watcher.memory(touched)) {
    if (task.life !== 'open') continue;
    // A file can vanish mid-look. The next edit brings another look, and the gate takes its own.
    const run = (): Promise<void> => countChanges(watcher, task).catch(() => {});
    void watcher.runner.request({ key: 'count', title: 'Counting the changes', run }, task);
  }
  watcher.memory(touched).clear();
}
