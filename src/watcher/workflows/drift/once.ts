import { resolve } from 'node:path';
import { agents } from '../../../agents';
import { clis } from '../../../core/candidate';
import { type Intervention, textOf, unreadable } from '../../../core/drift/interventions';
import { describeError, PairWatchError } from '../../../core/errors';
import type { DriftCheck } from '../../../protocol/drift-operations';
import type { Session } from '../../kernel/sessions/session';
import type { Caller, Handlers, Watcher } from '../../kernel/workflow';
import { readActivity } from './activity';
import { type Activity, consult, findings, openQuestions } from './check';
import { taskMeant } from './goals';
import { tell } from './tell';

/** One check on request. A chat that checks itself is told each thing once; a person always sees what stands. */
export const checkOnce: Handlers['drift'] = async (watcher, input, caller) => {
  watcher.configuration();
  const session = await sessionMeant(watcher, input, caller);
  let activity: Activity;
  try {
    activity = await readActivity(watcher, session, { hindsight: input.transcript !== undefined });
  } catch (error) {
    return outcome(unreadable(describeError(error)), []);
  }
  const answered = await consult(watcher, activity, { atOnce: caller.role === 'user' });
  const notes: string[] = [];
  if (!activity.goal) notes.push('No goal is set, so only loops were looked for.');
  if (!answered || openQuestions(watcher, activity))
    notes.push('No model answered, so topics and redirections were not judged.');
  const isOwn = activity.id === caller.chat?.transcript;
  return outcome(
    findings(watcher, activity).find((found) => !isOwn || tell(watcher, session, activity, found)),
    notes,
  );
};

function outcome(intervention: Intervention | undefined, notes: string[]): DriftCheck {
  return { tag: intervention?.tag ?? null, message: intervention ? textOf(intervention) : null, notes };
}

/** A session is found by its id or its file, and never guessed. */
async function sessionMeant(
  watcher: Watcher,
  { session, transcript }: { session?: string; transcript?: string },
  caller: Caller,
): Promise<Session> {
  const { checkout, env } = caller;
  if (session && transcript)
    throw new PairWatchError('input', 'Both a session and a transcript are given.', 'Give one.');
  // Reading the file shows which CLI wrote it.
  if (transcript) return { id: transcript, cli: clis[0], transcript: resolve(checkout, transcript), env, checkout };
  const id = session ?? taskMeant(watcher, undefined, caller)?.id;
  if (id && (watcher.state.seats.has(id) || watcher.state.tasks.has(id))) {
    const seat = watcher.seat(id);
    watcher.openTask(seat.task);
    return watcher.sessions.ofSeat(seat);
  }
  const known = watcher.sessions.chats;
  const named = id && (await Promise.all(Object.values(agents).map(({ chats }) => chats.find(id, env)))).find(Boolean);
  const chat = id ? (known.get(id)?.chat ?? named) : caller.chat;
  if (chat) return { ...chat, id: chat.session, env: known.get(chat.session)?.env ?? env, checkout };
  throw new PairWatchError(
    'input',
    id ? `There is no seat, task or chat "${id}".` : 'No session is named.',
    'Name a seat, a task or the id of a chat, or give --transcript FILE.',
  );
}
