import { resolve } from 'node:path';
import { agents } from '../../agents';
import { type Intervention, textOf, unreadable } from '../../core/drift/interventions';
import { describeError, PairWatchError } from '../../core/errors';
import type { DriftCheck } from '../../protocol/drift-operations';
import { heard } from '../chat/hooks';
import type { Watcher } from '../watcher';
import type { Caller, Handlers } from '../workflow';
import { chatSubject, tellOnce } from './chats';
import { consult, findings, openQuestions, type Subject } from './check';
import { taskMeant } from './goals';
import { seatSubject } from './seat-subject';

/** One check on request. A chat that checks itself is told each thing once; a person always sees what stands. */
export const checkOnce: Handlers['drift'] = async (watcher, input, caller) => {
  watcher.configuration();
  const read = await readerFor(watcher, input, caller);
  let subject: Subject;
  try {
    subject = await read();
  } catch (error) {
    return outcome(unreadable(describeError(error)), []);
  }
  const answered = await consult(watcher, subject, { atOnce: caller.role === 'user' });
  const notes = [
    !subject.goal && 'No goal is set, so only loops were looked for.',
    (!answered || openQuestions(watcher, subject)) && 'No model answered, so topics and redirections were not judged.',
  ];
  const found = findings(watcher, subject);
  const isOwn = subject.id === caller.chat?.transcript;
  return outcome(
    isOwn ? tellOnce(watcher, subject, found) : found[0],
    notes.flatMap((note) => note || []),
  );
};

function outcome(intervention: Intervention | undefined, notes: string[]): DriftCheck {
  return { tag: intervention?.tag ?? null, message: intervention ? textOf(intervention) : null, notes };
}

/** A session is found by its id or its file, and never guessed. */
async function readerFor(
  watcher: Watcher,
  { session, transcript }: { session?: string; transcript?: string },
  caller: Caller,
): Promise<() => Promise<Subject>> {
  const { checkout, env } = caller;
  if (session && transcript)
    throw new PairWatchError('input', 'Both a session and a transcript are given.', 'Give one.');
  if (transcript) return () => chatSubject(resolve(checkout, transcript), { checkout, env, hindsight: true });
  const id = session ?? taskMeant(watcher, undefined, caller)?.id;
  if (id && (watcher.state.seats.has(id) || watcher.state.tasks.has(id))) {
    const seat = watcher.seat(id);
    watcher.openTask(seat.task);
    return () => seatSubject(watcher, seat);
  }
  const named = id && (await Promise.all(Object.values(agents).map(({ chats }) => chats.find(id, env)))).find(Boolean);
  const chat = id ? (heard.get(id)?.chat ?? named) : caller.chat;
  if (chat) return () => chatSubject(chat.transcript, { checkout, env: heard.get(chat.session)?.env ?? env });
  throw new PairWatchError(
    'input',
    id ? `There is no seat, task or chat "${id}".` : 'No session is named.',
    'Name a seat, a task or the id of a chat, or give --transcript FILE.',
  );
}
