import type { SeatEvent, ToolCall } from '../../../agents/agent';
import { looping } from '../../../core/drift/interventions';
import { actionName, LOOP_FAILURES, type Loop, loopIn } from '../../../core/drift/loops';
import type { Session } from '../../kernel/sessions/session';
import type { Watcher } from '../../kernel/workflow';
import { outline, readActivity, recentOf } from './activity';
import { type Identity, toldAt } from './check';
import { escalate, tell } from './tell';

/** Only a seat's CLI says of each call whether it failed. */
export function countFailure(
  watcher: Watcher,
  session: Session,
  { call, failed, outputTail }: Extract<SeatEvent, { type: 'tool-ended' }>,
): void {
  const { seat } = session;
  if (!seat) return;
  const recent = recentOf(watcher, session);
  recent.begun.delete(actionName(call.label));
  // A call that was cut off, or that we refused, is no failure of the agent's.
  if ((failed && !outputTail && call.kind !== 'shell') || recent.refused.has(call.id)) return;
  const loop = recent.loops.add({ label: call.label, failed, output: outputTail });
  if (!loop && recent.looping === actionName(call.label)) {
    recent.looping = undefined;
    if (watcher.state.drift.ignored.has(seat.id))
      watcher.store.record({ type: 'drift.ended', task: seat.task, seat: seat.id });
  }
  // After a restart the adapter repeats old calls, before the seat is joined.
  if (loop && watcher.connections.live(seat).handle) pointOut(watcher, session, outline(watcher, session), loop);
}

/**
 * Finds in the transcript a loop whose results were not counted: a chat's, or that of a command that a sandbox stops
 * at once. The call waits for this, so it looks only once the command has often been begun. Returns a chat's refusal.
 */
export async function findLoop(watcher: Watcher, session: Session, { label }: ToolCall): Promise<string | undefined> {
  const { begun } = recentOf(watcher, session);
  const name = actionName(label);
  const count = begun.get(name) ?? 0;
  begun.set(name, count + 1);
  if (count < LOOP_FAILURES) return undefined;
  // What cannot be read is reported after the turn.
  const activity = await readActivity(watcher, session).catch(() => undefined);
  const loop = activity && loopIn(activity.turns, name);
  const text = loop && pointOut(watcher, session, activity, loop);
  return text && `${text} It was held back this once.`;
}

function pointOut(watcher: Watcher, session: Session, identity: Identity, loop: Loop): string | undefined {
  recentOf(watcher, session).looping = loop.label;
  const found = looping(loop);
  const isIgnored = loop.count >= 2 * LOOP_FAILURES && toldAt(watcher, identity, found) !== undefined;
  if (session.seat && isIgnored) escalate(watcher, session.seat, identity, found);
  return tell(watcher, session, identity, found);
}
