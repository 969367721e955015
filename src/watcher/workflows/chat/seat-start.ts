import { agents } from '../../../agents';
import type { Chat } from '../../../agents/chat';
import { PairWatchError } from '../../../core/errors';
import type { Event } from '../../../core/events';
import type { Seat } from '../../../core/state';
import type { Input, Started } from '../../../protocol/operations';
import { findRepository } from '../../../system/git';
import { seatOfChat } from '../../kernel/sessions/chat-seat';
import type { Caller, Watcher } from '../../kernel/workflow';
import { nextSeatId, startTask } from '../../tasks/start';
import { seatHasItsOwnModel } from './request';

/** Starts a task whose seat is the chat that the person named. */
export async function startInChat(
  watcher: Watcher,
  input: Input<'start'> & { seat: string },
  caller: Caller,
  more: (task: string) => Event[],
): Promise<Started> {
  if (input.implementer !== undefined) throw seatHasItsOwnModel();
  const { cli, session, transcript } = await namedChat(watcher, input.seat, caller);
  return startTask(watcher, { ...input, implementer: cli }, caller, (task) => {
    const serving = seatOfChat(watcher.state, session);
    if (serving) throw unfit(`is already the seat of ${serving.task}.`, 'Retire that task, or name another chat.');
    if (watcher.state.chat.leads.has(session) || session === caller.chat?.session)
      throw unfit('directs seats, and cannot be one.', 'Name another chat.');
    const seat = nextSeatId(watcher.state);
    const note = 'The seat is a chat that you opened. Pair Watch does not confine it, and never ends it.';
    return [
      { type: 'seat.added', task, seat, candidates: [cli], source: 'a chat that you opened', chat: session },
      { type: 'seat.bound', task, seat, session, transcript },
      { type: 'task.noted', task, topic: 'chat', note },
      ...more(task),
    ];
  });
}

async function namedChat(watcher: Watcher, named: string, { env }: Caller): Promise<Chat> {
  const found = await Promise.all(Object.values(agents).map(({ chats }) => chats.find(named, env)));
  const chat = found.find(Boolean);
  if (!chat) {
    throw new PairWatchError(
      'input',
      `No open chat has the name or id "${named}".`,
      'Type /status in that chat and give its session id. A new chat may need one turn first.',
    );
  }
  const { repository } = await findRepository({ cwd: chat.cwd, env }).catch(() => ({ repository: undefined }));
  if (repository?.commonDir !== watcher.repository.commonDir)
    throw unfit(`was opened in ${chat.cwd}, outside this repository.`, 'Open one in this repository.');
  if ([...watcher.state.seats.values()].some((seat) => isOurs(seat, chat)))
    throw unfit('is a seat that Pair Watch launched.', 'Name a chat that you opened yourself.');
  return chat;
}

function isOurs(seat: Seat, { transcript }: Chat): boolean {
  return !seat.chat && seat.transcripts.includes(transcript);
}

function unfit(why: string, hint: string): PairWatchError {
  return new PairWatchError('input', `That chat ${why}`, hint);
}
