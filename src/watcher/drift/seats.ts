import { setTimeout as sleep } from 'node:timers/promises';
import type { SeatEvent, ToolCall } from '../../agents/agent';
import { textOf, unreadable } from '../../core/drift/interventions';
import { WINDOW_TURNS } from '../../core/drift/turns';
import { describeError } from '../../core/errors';
import type { Event } from '../../core/events';
import type { Seat, Task } from '../../core/state';
import { realTarget } from '../../system/files';
import { isWithin } from '../../system/sandbox/mounts';
import type { Watcher } from '../watcher';
import { consult, findings, told, toldAt, unheard, watched } from './check';
import { countFailure } from './seat-loops';
import { escalate, outline, seatSubject, tell, turnEnds } from './seat-subject';

const BRAINSTORM_WAIT_MS = 20_000;

export function onSeatEvent(watcher: Watcher, seat: Seat, event: SeatEvent): void {
  if (event.type === 'tool-ended') countFailure(watcher, seat, event);
  if (event.type !== 'turn-ended' || event.outcome === 'failed') return;
  turnEnds.set(seat, [...(turnEnds.get(seat) ?? []), Date.now()].slice(-WINDOW_TURNS - 1));
  afterTurn(watcher, seat).catch(console.error);
}

async function afterTurn(watcher: Watcher, seat: Seat): Promise<void> {
  const task = watcher.task(seat.task);
  const { mode, scope, nonGoals } = task.contract;
  const hasTerms = mode === 'brainstorm' || scope.length + nonGoals.length > 0;
  let subject = outline(watcher, seat);
  // With no terms to amend, words that the seat has answered with a report are not worth a model call.
  const isNews = unheard(watcher, subject).length > 0 && !isHandedIn(task, seat);
  if (task.life !== 'open' || !(hasTerms || isNews)) return;
  const note = (text?: string): Event => ({ type: 'task.noted', task: task.id, topic: 'drift', note: text });
  try {
    if (hasTerms) subject = await seatSubject(watcher, seat);
  } catch (error) {
    const text = textOf(unreadable(describeError(error)));
    if (task.life === 'open' && task.notes.get('drift') !== text) watcher.store.record(note(text));
    return;
  }
  if (task.notes.get('drift')?.startsWith('[WATCHER:ERROR]')) watcher.store.record(note());
  await consult(watcher, subject);
  if (task.life !== 'open' || outline(watcher, seat).since !== subject.since) return;

  for (const intervention of findings(watcher, subject)) {
    const at = toldAt(watcher, subject, intervention);
    if (intervention.tag === 'WATCHER:AMENDMENT') {
      // It is for the person. Waking the seat with it would only cost a turn.
      const text = `You seem to have redirected the work. This updates its goal: ${intervention.key}`;
      if (at === undefined) return watcher.store.record(told(subject, intervention), note(text));
      continue;
    }
    // Loops are caught as they happen, and work that was handed in is for the audit and the review to judge.
    if (intervention.tag === 'WATCHER:LOOP' || isHandedIn(task, seat)) return;
    if (at === undefined) return tell(watcher, seat, subject, intervention);
    const again = findings(watcher, await seatSubject(watcher, seat, at)).find(({ key }) => key === intervention.key);
    if (again) escalate(watcher, seat, subject, again);
    return;
  }
}

function isHandedIn(task: Task, seat: Seat): boolean {
  const round = task.rounds.at(-1);
  return (round !== undefined && !round.closed) || (task.settled && !seat.owes && seat.lastTurn?.by !== 'human');
}

/** In a brainstorm, an edit in the worktree is refused, unless the person has since asked for the work to be done. */
export async function refuseInBrainstorm(watcher: Watcher, seat: Seat, call: ToolCall): Promise<string | undefined> {
  const task = watcher.task(seat.task);
  if (task.contract.mode !== 'brainstorm') return undefined;
  if (!call.paths.some((path) => isWithin(realTarget(path), realTarget(task.worktree)))) return undefined;
  const subject = outline(watcher, seat);
  // A hook that is kept waiting too long lets the call through.
  await Promise.race([
    consult(watcher, subject, { atOnce: true }),
    sleep(BRAINSTORM_WAIT_MS, undefined, { ref: false }),
  ]);
  if (watched(watcher, subject).proposal?.mode === 'implement') return undefined;
  return '[WATCHER:MODE] The task is in brainstorm mode, so this write was refused. Put your ideas in your report. If files should change, ask the person to set the mode to implement.';
}
