import type { SeatView, TaskView } from '../../core/views';
import { isBusy, isFinished, isGateShut, isInReview, isQuestion, type TaskStatus } from './standing';

const isLive = ({ status }: SeatView): boolean => status !== 'exited' && status !== 'retired';
const isOpen = ({ phase, transition }: TaskView): boolean => phase !== 'retired' && !transition;
const isAtRest = (task: TaskView): boolean => isOpen(task) && task.phase !== 'starting' && task.phase !== 'verifying';

/** When each command applies. The menus and the palette's choice of task both follow these tables. */
export const seatActions = {
  openTerminal: ({ status }) => status !== 'retired',
  message: ({ status }) => status !== 'retired',
  interrupt: ({ status }) => status === 'working' || status === 'stalled',
  hold: (seat) => isLive(seat) && !seat.held,
  release: (seat) => seat.status !== 'retired' && seat.held,
  resume: ({ status }) => status === 'exited',
} satisfies Record<string, (seat: SeatView) => boolean>;

export const taskActions = {
  openReview: ({ rounds }) => rounds > 0,
  acceptGoal: (task) => isOpen(task) && task.proposal !== undefined,
  resumeLoop: (task) => isAtRest(task) && task.manner === 'loop' && !task.cancellable,
  openChanges: isOpen,
  openPullRequest: ({ pullRequest }) => pullRequest !== undefined,
  sendPullRequestComments: (task) => isOpen(task) && task.pullRequest !== undefined,
  openWorktree: isOpen,
  runApp: isOpen,
  editContract: isOpen,
  verify: isAtRest,
  cancel: ({ cancellable }) => cancellable,
  override: (task) => isAtRest(task) && !isFinished(task) && isGateShut(task),
  update: isAtRest,
  // A branch that was kept, or that has a pull request, can still be merged.
  land: (task) => isOpen(task) && task.phase === 'committed' && !task.cancellable,
  timeline: () => true,
  retire: isOpen,
  restore: ({ phase, transition }) => phase === 'retired' && !transition,
} satisfies Record<string, (task: TaskView) => boolean>;

const applying = <Subject>(table: Record<string, (subject: Subject) => boolean>, subjects: Subject[]): string[] =>
  Object.entries(table).flatMap(([name, applies]) => (subjects.some(applies) ? name : []));

export type NextStep =
  'answer' | 'land' | 'openPullRequest' | 'verify' | 'cancel' | 'resume' | 'resumeLoop' | 'retire' | 'restore';

export function nextStep(standing: TaskStatus): NextStep | undefined {
  const { task, decisions, seats, halt } = standing;
  if (task.transition) return undefined;
  if (task.phase === 'retired') return 'restore';
  if (decisions.some(isQuestion)) return 'answer';
  if (halt && task.manner === 'loop') return 'resumeLoop';
  if (task.phase === 'committed' && !task.cancellable) {
    if (standing.kept && isInReview(task)) return 'openPullRequest';
    return task.gate?.stale ? 'verify' : 'land';
  }
  if (task.cancellable) return 'cancel';
  if (task.phase === 'landed' || task.phase === 'answered') return 'retire';
  if (seats.some(seatActions.resume)) return 'resume';
  return task.changes?.files && !isBusy(standing) ? 'verify' : undefined;
}

/** A row's `contextValue`: the commands that apply to it, and `next_COMMAND` for its one inline next step. */
export function taskContext(standing: TaskStatus): string {
  const next = nextStep(standing);
  const commands = [
    ...applying(taskActions, [standing.task]),
    ...applying(seatActions, standing.task.transition ? [] : standing.seats),
  ];
  return [...commands, ...(next ? [`next_${next}`] : [])].join(' ');
}

export function seatContext(seat: SeatView): string {
  return [...applying(seatActions, [seat]), ...(seatActions.resume(seat) ? ['next_resume'] : [])].join(' ');
}
