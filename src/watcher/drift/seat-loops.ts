import type { SeatEvent, ToolCall } from '../../agents/agent';
import { looping } from '../../core/drift/interventions';
import { actionName, LOOP_FAILURES, type Loop, Loops, loopIn } from '../../core/drift/loops';
import type { Seat } from '../../core/state';
import type { Watcher } from '../watcher';
import { toldAt } from './check';
import { escalate, outline, seatSubject, tell } from './seat-subject';

interface Trail {
  loops: Loops;
  /** The action of the loop that was last pointed out. */
  looping?: string;
  /** How often each command was begun since it was last reported as ended. */
  unended: Map<string, number>;
}

const trails = new WeakMap<Seat, Trail>();

function trailOf(seat: Seat): Trail {
  const trail = trails.get(seat) ?? { loops: new Loops(), unended: new Map() };
  trails.set(seat, trail);
  return trail;
}

export function countFailure(
  watcher: Watcher,
  seat: Seat,
  { call, failed, outputTail }: Extract<SeatEvent, { type: 'tool-ended' }>,
): void {
  const trail = trailOf(seat);
  trail.unended.delete(call.label);
  // A call that was cut off, or that we refused, is no failure of the agent's.
  if ((failed && !outputTail && call.kind !== 'shell') || outputTail.includes('[Pair Watch] This call was not run'))
    return;
  const loop = trail.loops.add({ label: call.label, failed, output: outputTail });
  if (!loop && trail.looping === actionName(call.label)) {
    trail.looping = undefined;
    if (watcher.state.drift.ignored.has(seat.id))
      watcher.store.record({ type: 'drift.ended', task: seat.task, seat: seat.id });
  }
  // After a restart the adapter repeats old calls, before the seat is joined.
  if (!loop || !watcher.connections.live(seat).handle || outputTail.includes('[WATCHER:MODE]')) return;
  pointOut(watcher, seat, loop);
}

function pointOut(watcher: Watcher, seat: Seat, loop: Loop): void {
  trailOf(seat).looping = loop.label;
  const [subject, intervention] = [outline(watcher, seat), looping(loop)];
  if (toldAt(watcher, subject, intervention) === undefined) tell(watcher, seat, subject, intervention);
  else if (loop.count >= 2 * LOOP_FAILURES) escalate(watcher, seat, subject, intervention);
}

/** Codex reports nothing of a command that its sandbox stops at once, so only its transcript shows such a loop. */
export async function noticeUnreportedLoop(watcher: Watcher, seat: Seat, { label }: ToolCall): Promise<void> {
  const { unended } = trailOf(seat);
  const count = unended.get(label) ?? 0;
  unended.set(label, count + 1);
  if (count < LOOP_FAILURES) return;
  const subject = await seatSubject(watcher, seat).catch(() => undefined);
  const loop = subject && loopIn(subject.turns, actionName(label));
  if (loop) pointOut(watcher, seat, loop);
}
