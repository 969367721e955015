import { randomUUID } from 'node:crypto';
import { PairWatchError } from '../../../core/errors';
import type { Event, EventOf } from '../../../core/events';
import { limits } from '../../../core/limits';
import type { Message, Seat, Task } from '../../../core/state';
import type { Option } from '../workflow';

export function message(
  seat: Seat,
  kind: Message['kind'],
  text: string,
  wantsReport = true,
): EventOf<'message.queued'> {
  return {
    type: 'message.queued',
    task: seat.task,
    seat: seat.id,
    id: randomUUID(),
    kind,
    text: `[Pair Watch] ${text}`,
    wantsReport,
  };
}

type Said = [EventOf<'message.queued'>, ...Event[]];

/** The person's words go to the seat, and join the contract. */
export function personSays(task: Task, seat: Seat, text: string, by: string): Said {
  const queued = message(seat, 'person', `${commitNote(task)}The person writes:\n\n${checked(text)}`);
  return [queued, { type: 'person.said', task: task.id, id: queued.id, text, by }];
}

export function chatSays(task: Task, seat: Seat, text: string): Said {
  const queued = message(
    seat,
    'chat',
    `${commitNote(task)}The lead chat, an agent that directs this work for the person, writes:\n\n${checked(text)}`,
  );
  return [queued, { type: 'chat.said', task: task.id, text, source: 'chat' }];
}

/** The seat is not woken for a commit, so it learns of one with its next message. */
function commitNote({ commit, settled }: Task): string {
  return commit && settled
    ? `Your work so far is committed as ${commit.slice(0, 7)}; a further report lists only new changes. `
    : '';
}

function checked(text: string): string {
  if (!text.trim()) throw new PairWatchError('input', 'The message is empty.', 'Write what the seat should be told.');
  if (Buffer.byteLength(text) <= limits.messageBytes) return text;
  throw new PairWatchError(
    'input',
    `The message is longer than ${limits.messageBytes} bytes.`,
    'Put it in a file in the worktree and name that file.',
  );
}

/** Free text that goes to the seat as the person's words, after what `first` brings about. */
export function writeToSeat(task: Task, seat: Seat, first: () => Event[] = () => []): Option {
  return {
    id: 'write',
    label: 'Send to the seat',
    words: 'required',
    relayable: true,
    chosen: ({ words, by }) => [...first(), ...personSays(task, seat, words, by)],
  };
}
