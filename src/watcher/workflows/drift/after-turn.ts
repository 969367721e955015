import { textOf, unreadable } from '../../../core/drift/interventions';
import { describeError } from '../../../core/errors';
import type { Seat, Task } from '../../../core/state';
import type { Session } from '../../kernel/sessions/session';
import type { Watcher } from '../../kernel/workflow';
import { outline, readActivity } from './activity';
import { type Activity, consult, findings, toldAt, unheard } from './check';
import { escalate, tell } from './tell';

/** A chat's hook waits for the model. An answer that takes longer is acted on at the next prompt. */
const CHAT_WAIT_MS = 10_000;

/** Makes at most one intervention. Returns what a chat is to be told. */
export async function checkTurn(watcher: Watcher, session: Session): Promise<string | undefined> {
  const { seat } = session;
  const task = seat && watcher.task(seat.task);
  const isHandedIn = (): boolean => seat !== undefined && hasHandedIn(watcher.task(seat.task), seat);
  const hasTerms =
    !task || task.contract.mode === 'brainstorm' || task.contract.scope.length + task.contract.nonGoals.length > 0;
  let activity: Activity;
  try {
    activity = hasTerms ? await readActivity(watcher, session) : outline(watcher, session);
  } catch (error) {
    return reportUnreadable(watcher, session, describeError(error));
  }
  // With no terms to amend, words that the seat has answered with a report are not worth a model call.
  if (!hasTerms && (unheard(watcher, activity).length === 0 || isHandedIn())) return undefined;
  if (task?.notes.has('drift error')) watcher.store.record({ type: 'task.noted', task: task.id, topic: 'drift error' });
  await consult(watcher, activity, { waitMs: seat ? undefined : CHAT_WAIT_MS });
  if (task && (task.life !== 'open' || outline(watcher, session).since !== activity.since)) return undefined;

  for (const found of findings(watcher, activity)) {
    const warnsSeat = seat && found.tag !== 'WATCHER:AMENDMENT';
    // A seat's loops are caught as they happen, and work that it handed in is for the audit and the review to judge.
    if (warnsSeat && (found.tag === 'WATCHER:LOOP' || isHandedIn())) break;
    const from = toldAt(watcher, activity, found);
    if (from === undefined) return tell(watcher, session, activity, found);
    if (!warnsSeat) continue;
    const again = findings(watcher, await readActivity(watcher, session, { from })).find(
      ({ key }) => key === found.key,
    );
    if (again) escalate(watcher, seat, activity, again);
    break;
  }
  return undefined;
}

function reportUnreadable(watcher: Watcher, session: Session, cause: string): string | undefined {
  if (!session.seat)
    return tell(
      watcher,
      session,
      { id: `${session.transcript} error`, since: 0 },
      unreadable(`${cause} Tell the person.`),
    );
  const task = watcher.task(session.seat.task);
  const note = textOf(unreadable(cause));
  if (task.life === 'open' && task.notes.get('drift error') !== note)
    watcher.store.record({ type: 'task.noted', task: task.id, topic: 'drift error', note });
  return undefined;
}

function hasHandedIn(task: Task, seat: Seat): boolean {
  const round = task.rounds.at(-1);
  return (
    (round !== undefined && !round.closed) || (task.settled && !seat.awaitedReport && seat.lastTurn?.by !== 'human')
  );
}
