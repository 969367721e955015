import type { ToolCall } from '../../../agents/agent';
import { essence, workingSteps } from '../../../audit/checks/commands';
import { baseOf } from '../../../core/progress';
import type { Task } from '../../../core/state';
import { isWithin } from '../../../system/sandbox/mounts';
import { EarlyRun } from '../../../verify/early-run';
import { runSettings } from '../../../verify/run-settings';
import type { Session, SessionEvent } from '../../kernel/sessions/session';
import type { Watcher } from '../../kernel/workflow';
import { currentTree } from '../../tasks/changes';
import { treeOf } from '../../tasks/git/commits';

/** Counts what overtakes a run that is about to begin. */
const overtaken = (): WeakMap<Task, number> => new WeakMap();
const running = (): Set<Task> => new Set();

/** Once a seat's own run of a check passes, the clean one starts, and goes on while the seat writes its report. */
export function checkEarly(watcher: Watcher, { seat }: Session, event: SessionEvent): void {
  if (!seat || (event.type !== 'tool-started' && event.type !== 'tool-ended')) return;
  const task = watcher.task(seat.task);
  const isCheck = runsACheck(task, event.call);
  if (!isCheck && !event.call.paths.some((path) => isWithin(path, task.worktree))) return;
  // An edit makes the run useless, and the seat's own tests may need its ports.
  const counts = watcher.memory(overtaken);
  const count = (counts.get(task) ?? 0) + 1;
  counts.set(task, count);
  void watcher.live(task).earlyRun?.stop();
  if (!isCheck || event.type !== 'tool-ended' || event.failed) return;
  const rounds = task.rounds.length;
  const isWanted = (): boolean => counts.get(task) === count && task.rounds.length === rounds && !task.update;
  const run = (signal: AbortSignal): Promise<void> => runEarly(watcher, task, isWanted, signal);
  void watcher.runner.request({ key: 'early checks', title: 'Running the checks ahead of the report', run }, task);
}

export function runsACheck({ contract }: Pick<Task, 'contract'>, { kind, label }: ToolCall): boolean {
  if (kind !== 'shell') return false;
  const ran = workingSteps(label).map(essence);
  return contract.checks.some(({ command }) =>
    workingSteps(command)
      .slice(-1)
      .some((step) => ran.includes(essence(step))),
  );
}

async function runEarly(watcher: Watcher, task: Task, isWanted: () => boolean, signal: AbortSignal): Promise<void> {
  // The trial on the base may yet change the checks, and holds the checkout that is set up.
  const isTried = (): boolean =>
    task.checkPlan.tried === true || task.checkPlan.source === 'task' || task.rounds.length > 0;
  await watcher.store.until(() => isTried() || !isWanted(), signal);
  const repo = watcher.repo(task);
  const run = runSettings(watcher.configuration(), task);
  const base = baseOf(task);
  const [tree, baseTree] = await Promise.all([currentTree(repo, task), treeOf(repo, base)]);
  const outputDir = watcher.filesOf(task, `early-${task.rounds.length + 1}`);
  // One checkout is always left for work that has been reported.
  const others = watcher.memory(running);
  if (!isWanted() || tree === baseTree || others.size >= run.concurrency - 1) return;
  const early = new EarlyRun({ repo, run, base, tree, checks: task.contract.checks }, outputDir, signal);
  watcher.live(task).earlyRun = early;
  others.add(task);
  await early.ended;
  others.delete(task);
}
