import { agents } from '../../../agents';
import type { Seat as SeatHandle, SeatHost } from '../../../agents/agent';
import { PairWatchError } from '../../../core/errors';
import { candidateOf, isRetired } from '../../../core/progress';
import type { Seat, State, Task } from '../../../core/state';
import type { OperationName } from '../../../protocol/operations';
import { logError } from '../../../system/log';
import type { Caller, Watcher } from '../workflow';
import preface from './chat-seat.md';
import { wantChatHooks } from './chat-switches';
import type { KnownChat } from './session';

const OPEN_TO_SEATS: OperationName[] = ['hook', 'report', 'ask', 'contract', 'status', 'audit', 'diff', 'log'];

export function seatOfChat({ seats, tasks }: State, session: string | undefined): Seat | undefined {
  return [...seats.values()].find(({ chat, task: id }) => {
    const task = chat !== undefined && chat === session && tasks.get(id);
    return task && !isRetired(task);
  });
}

function hasItsBrief({ briefed, outbox }: Seat): boolean {
  return briefed && !outbox.some(({ kind }) => kind === 'brief');
}

/** The chat's record lags, so its first call after the brief may come before the brief counts as delivered. */
export function actsOnBrief(seat: Seat, { lastPrompt }: KnownChat): boolean {
  const prompt = lastPrompt?.text ?? '';
  return hasItsBrief(seat) || seat.outbox.some(({ kind, text }) => kind === 'brief' && prompt.includes(text.trim()));
}

/** A chat shows the chat's credential even while it is a seat, and a seat must not direct seats. */
export function refuseSeat({ state }: Watcher, name: OperationName, { chat }: Caller): void {
  if (OPEN_TO_SEATS.includes(name) || !seatOfChat(state, chat?.session)) return;
  throw new PairWatchError('refused', `This chat is a seat, and a seat may not call ${name}.`, 'Use report or ask.');
}

export function callSeatTool(watcher: Watcher, name: string, input: unknown, { chat }: Caller): Promise<string> {
  const seat = seatOfChat(watcher.state, chat?.session);
  if (seat) return watcher.connections.callTool(seat, name, input);
  throw new PairWatchError(
    'refused',
    'This chat is not a seat.',
    'The person makes it one with pair-watch start --seat.',
  );
}

/** Takes hold of a chat without touching its process: stopping it only lets go. */
export async function joinChat(
  watcher: Watcher,
  task: Task,
  seat: Seat,
  session: string,
  host: SeatHost,
): Promise<SeatHandle> {
  const { cli } = candidateOf(seat);
  const route = agents[cli].chats;
  const { env } = watcher.repo(task);
  const chat = (await route.find(session, env)) ?? { cli, session, cwd: '', transcript: seat.transcripts[0] ?? '' };
  const fresh = seat.process === 'wanted';
  const since = fresh ? Date.now() : seat.since;
  const sent = new Set(seat.outbox.filter(({ handedAt }) => handedAt && !fresh).map(({ id }) => id));
  const roles = await Promise.all(watcher.workflows.map((workflow) => workflow.instructions?.(watcher, seat)));
  wantChatHooks(watcher, 'seat', true, session);
  const { chatSeats } = watcher.sessions;
  chatSeats.set(session, { seat, host });
  host.emit({ type: 'session', id: session, transcript: chat.transcript });
  const follower = route.follow(chat, (event, at) => {
    // What the person and the chat said before its brief is no part of the task.
    if (event.type === 'message-delivered') sent.add(event.id);
    if (event.type === 'message-delivered' || (at >= since && (hasItsBrief(seat) || event.type !== 'human-typed')))
      host.emit(event);
  });
  await follower.flush().catch(logError);
  host.emit({ type: 'ready' });
  const detach = (): void => {
    void follower.close();
    if (chatSeats.get(session)?.host === host) chatSeats.delete(session);
  };
  return {
    async deliver({ id, text }) {
      if (sent.has(id)) return;
      const isBrief = seat.outbox.some((message) => message.id === id && message.kind === 'brief');
      const parts = isBrief ? [preface.trim(), ...roles, text] : [text];
      await route.post(chat, { id, text: parts.filter(Boolean).join('\n\n') }, env);
      sent.add(id);
    },
    async interrupt() {
      throw new PairWatchError('refused', 'The seat is a chat that you opened.', 'Press Esc in it.');
    },
    async stop() {
      detach();
      wantChatHooks(watcher, 'seat', false, session);
    },
    detach,
    // Its dialogs, hooks and tools never pass through the seats' server.
    answer: async () => {},
    hook: async () => ({}),
    toolsListed() {},
  };
}
