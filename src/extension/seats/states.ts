import type { TaskView } from '../../core/views';
import { isBusy, isGateShut, isInReview, isQuestion, type TaskStatus } from './standing';

/** A product icon, and the theme colour to draw it in. */
export type Icon = [id: string, colour?: string];

export const ATTENTION = 'list.warningForeground';
export const PASSED = 'charts.green';
const SPINNER: Icon = ['loading~spin'];

/** In the order of the Seats view: what needs the person, what goes on by itself, and what is done. */
export const states = {
  asks: { title: 'Needs your answer', icon: ['bell-dot', ATTENTION] },
  exited: { title: 'Seat exited', icon: ['debug-disconnect', ATTENTION] },
  stalled: { title: 'Seat stalled', icon: ['watch', ATTENTION] },
  unavailable: { title: 'Loop has no agent available', icon: ['circle-slash', ATTENTION] },
  'gave-up': { title: 'Loop gave up', icon: ['stop-circle', ATTENTION] },
  relays: { title: 'Duet stopped relaying', icon: ['comment-discussion', ATTENTION] },
  overridden: { title: 'Committed, not passed', icon: ['warning', ATTENTION] },
  stale: { title: 'Changed since it was verified', icon: ['warning', ATTENTION] },
  ready: { title: 'Ready to land', icon: ['pass', PASSED] },
  paused: { title: 'Waiting for your message', icon: ['debug-pause'] },
  cancelled: { title: 'Loop cancelled', icon: ['debug-stop'] },
  starting: { title: 'Starting', icon: SPINNER },
  working: { title: 'Working', icon: SPINNER },
  verifying: { title: 'Verifying', icon: SPINNER },
  queued: { title: 'Waiting for another task', icon: ['watch'] },
  idle: { title: 'Idle', icon: ['circle-large-outline'] },
  'put-off': { title: 'Answer put off', icon: ['clock'] },
  answered: { title: 'Answered, with no change', icon: ['comment'] },
  kept: { title: 'Branch kept', icon: ['git-branch'] },
  'pull-request': { title: 'Pull request opened', icon: ['git-pull-request', 'charts.purple'] },
  landed: { title: 'Landed', icon: ['git-merge', 'charts.purple'] },
  restoring: { title: 'Restoring', icon: SPINNER },
  retiring: { title: 'Retiring', icon: SPINNER },
  retired: { title: 'Retired', icon: ['archive'] },
} satisfies Record<string, { title: string; icon: Icon }>;

export type State = keyof typeof states;

export function stateOf(standing: TaskStatus): State {
  const { task, decisions, stuck, halt, kept } = standing;
  const { phase } = task;
  if (task.transition) return task.transition;
  if (phase === 'retired') return phase;
  if (decisions.some(isQuestion)) return 'asks';
  if (halt) return halt.kind;
  if (phase === 'committed' && kept && isInReview(task)) return 'pull-request';
  if (phase === 'committed' && !task.cancellable) return kept ? 'kept' : committedState(task);
  if (stuck[0]) return stuck[0].status === 'exited' ? 'exited' : 'stalled';
  if (task.queued) return 'queued';
  if (phase === 'starting' || phase === 'verifying') return phase;
  if (phase === 'needs-decision') return 'put-off';
  if (phase === 'landed' && !task.cancellable && !standing.seats.some(({ status }) => status === 'working'))
    return phase;
  if (isBusy(standing)) return 'working';
  return phase === 'answered' ? phase : task.paused ? 'paused' : 'idle';
}

function committedState(task: TaskView): State {
  if (isGateShut(task) || task.gate?.onOverride) return 'overridden';
  return task.gate?.stale ? 'stale' : 'ready';
}
