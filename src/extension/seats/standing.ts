import type { DecisionView, Overview, SeatView, TaskView } from '../../core/views';

/** A task with its seats, and what it wants from the person. */
export interface TaskStatus {
  task: TaskView;
  seats: SeatView[];
  /** Open and not put off, oldest first. */
  decisions: DecisionView[];
  /** Seats that stopped in mid-task, with no decision to say so. */
  stuck: SeatView[];
  /** The task's halt, while nothing has moved it on. */
  halt?: TaskView['halt'];
  /** Committed, and the person chose to leave the work on its branch, or in a pull request. */
  kept: boolean;
}

export const isFinished = ({ phase }: TaskView): boolean =>
  ['committed', 'answered', 'landed', 'retired'].includes(phase);

/** Its newest commit is in a pull request that is open. */
export const isInReview = ({ pullRequestStatus: pull }: TaskView): boolean => pull?.state === 'open' && !pull.unpushed;

/** An offer to land or retire is the next step of finished work, and holds nothing up. */
export const isQuestion = ({ kind }: DecisionView): boolean => kind !== 'land' && kind !== 'retire';

/** The newest round was judged, and something in it did not pass. */
export function isGateShut({ gate }: TaskView): boolean {
  return !!gate?.audit && [gate.audit, gate.checks, gate.review].some((outcome) => outcome !== 'pass');
}

/** Since when the task has been waiting for the person, if it is. */
export function waitingSince({ decisions, stuck, halt, seats }: TaskStatus): number | undefined {
  const halted = halt && halt.kind !== 'cancelled' ? Math.max(...seats.map(({ since }) => since)) : undefined;
  return decisions[0]?.openedAt ?? stuck[0]?.since ?? halted;
}

export function isBusy({ task, seats }: Pick<TaskStatus, 'task' | 'seats'>): boolean {
  if (task.queued) return false;
  const preparing = task.phase === 'starting' || task.phase === 'verifying' || task.step !== undefined;
  return preparing || task.cancellable || seats.some(({ status }) => status === 'working' || status === 'starting');
}

/** Those that need the person come first, longest wait first; then the unfinished; each in the order of starting. */
export function standings(overview: Overview): TaskStatus[] {
  const [seatsOf, decisionsOf] = [byTask(overview.seats), byTask(overview.decisions)];
  const all = overview.tasks.map((task) => {
    const seats = seatsOf.get(task.id) ?? [];
    const open = task.transition ? [] : (decisionsOf.get(task.id) ?? []);
    const stopped = seats.filter(({ status }) => status === 'exited' || status === 'stalled');
    const kept = task.phase === 'committed' && !open.some(({ kind }) => kind === 'land');
    const movedOn = kept || task.transition || ['landed', 'retired'].includes(task.phase) || isBusy({ task, seats });
    const halt = movedOn ? undefined : task.halt;
    const stuck = open.length > 0 || halt || task.transition || isFinished(task) ? [] : stopped;
    return { task, seats, decisions: open.filter(({ deferred }) => !deferred), stuck, halt, kept };
  });
  const waited = (standing: TaskStatus): number => waitingSince(standing) ?? Number.MAX_SAFE_INTEGER;
  return all.sort(
    (a, b) =>
      waited(a) - waited(b) ||
      Number(isFinished(a.task)) - Number(isFinished(b.task)) ||
      a.task.startedAt - b.task.startedAt,
  );
}

function byTask<View extends { task: string }>(views: View[]): Map<string, View[]> {
  const groups = new Map<string, View[]>();
  for (const view of views) groups.set(view.task, [...(groups.get(view.task) ?? []), view]);
  return groups;
}
