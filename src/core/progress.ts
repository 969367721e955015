import { type Candidate, cliTitles, parseCandidate } from './candidate';
import { mergedAs } from './pull-request';
import type { Round, Seat, Task } from './state/types';
import type { Landing, Phase, SeatStatus } from './views';

export function isRetired(task: Task): boolean {
  return task.life === 'retired' || task.life === 'abandoned';
}

export function isBusy(seat: Seat): boolean {
  return seat.turn !== undefined;
}

/** The newest commit has reached its base or a pull request, or has landed in one of the given ways. */
export function isLanded(task: Task, ways: Landing[] = ['merge', 'squash', 'pull-request']): boolean {
  return task.landings.some(({ commit, how, error }) => commit === task.commit && ways.includes(how) && !error);
}

export function isMerged(task: Task): boolean {
  return isLanded(task, ['merge', 'squash']) || mergedAs(task) !== undefined;
}

/** The seat is working, or has yet to take up what it was sent. */
export function hasWorkInHand(seat: Seat): boolean {
  return isBusy(seat) || (seat.awaitedReport !== undefined && seat.turnsEnded <= seat.awaitedReport.afterTurn);
}

/** The task is unfinished, and nothing will happen to it until the person acts: they stopped it, or are steering it. */
export function isPaused(task: Task): boolean {
  if (phaseOf(task) !== 'working' || task.life !== 'open' || !task.setup.done) return false;
  if (task.update || task.heldReports.length > 0 || task.pacedBy === 'workflow') return false;
  return task.seats.every((seat) => {
    const { process, ready, held, outbox, awaitedReport, lastTurn } = seat;
    if (process === 'gone' || (held && !isBusy(seat) && outbox.every(({ handedAt }) => !handedAt))) return true;
    const leftAlone = !awaitedReport || lastTurn?.by === 'human' || lastTurn?.outcome === 'interrupted';
    return ready && !hasWorkInHand(seat) && outbox.length === 0 && leftAlone;
  });
}

/** Nothing has been asked of the seats since the last report was dealt with. */
export function isFinished(task: Task): boolean {
  return (
    task.settled &&
    !task.mergedBase &&
    !task.verifyRequestedBy &&
    !task.seats.some((seat) => seat.awaitedReport || seat.turn === 'human')
  );
}

export function phaseOf(task: Task): Phase {
  if (isRetired(task)) return 'retired';
  if (task.landing) return 'verifying';
  const asking = [...task.openDecisions.values()].some(({ kind }) => kind !== 'land');
  if (isFinished(task) && task.life === 'open' && !task.update) {
    if (!task.commit) return 'answered';
    return isMerged(task) ? 'landed' : 'committed';
  }
  if (asking) return 'needs-decision';
  const round = task.rounds.at(-1);
  if ((round && !round.closed) || task.verifyRequestedBy) return 'verifying';
  const briefed = task.seats.some(({ ready, outbox }) => ready && outbox[0]?.kind !== 'brief');
  return briefed || task.seats.some(({ turnsEnded }) => turnsEnded > 0) ? 'working' : 'starting';
}

export function statusOf(task: Task, seat: Seat): SeatStatus {
  if (isRetired(task)) return 'retired';
  if (seat.process === 'gone') return 'exited';
  const prompts = [...seat.prompts.values()];
  if (prompts.some(({ kind }) => kind !== 'ask' || !isBusy(seat))) return 'waiting';
  if (!seat.ready) return 'starting';
  if (seat.stall) return 'stalled';
  return isBusy(seat) ? 'working' : 'idle';
}

/** The candidate that the seat runs on now. */
export function candidateOf({ candidates }: Seat): Candidate {
  return parseCandidate(candidates[0] ?? '');
}

/** What people call a seat. Every view names its task beside it, and no task has two seats of one CLI. */
export function seatTitle(seat: Seat): string {
  return cliTitles[candidateOf(seat).cli];
}

/** Its seats are launched with a worktree that they cannot write. A seat that offers a plan by itself is held by hooks alone. */
export function isHeldReadOnly({ planFirst, planning }: Task): boolean {
  return planFirst === true && planning !== undefined;
}

/** What the task's next report is held against. */
export function baseOf(task: Task): string {
  return task.mergedBase ?? task.head;
}

/** What the running update merges, or the last one did. */
export function mergedName({ update, lastUpdate, baseBranch }: Task): string | undefined {
  return (update ?? lastUpdate)?.source?.name ?? baseBranch;
}

/**
 * The committed rounds, oldest first, whose work lands with this one though its diff leaves them out. A round after an
 * update has none: it is held against the base again.
 */
export function roundsUnder(task: Task, round: Round): Round[] {
  const under = task.rounds.findLast(
    ({ number, closed, built }) => number < round.number && closed === 'committed' && built?.commit === round.base,
  );
  return under && !isMerged({ ...task, commit: round.base }) ? [...roundsUnder(task, under), under] : [];
}

/** Begins the topic of a note that two tasks would not merge. The other task's id follows. */
export const CONFLICT_TOPIC = 'conflict with ';
