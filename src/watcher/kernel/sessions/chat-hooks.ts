import type { ChatEvent } from '../../../agents/chat';
import { approvalOutput, chatHookOutput, readChatHook } from '../../../agents/chat-hook';
import type { Handlers, Watcher } from '../workflow';
import { actsOnBrief, seatOfChat } from './chat-seat';
import { followSwitches } from './chat-switches';
import type { KnownChat } from './session';

/** Another server's tool may do anything. */
const FOREIGN_TOOL = /^mcp__(?!\S*pair_watch__)/;

export const takeHook: Handlers['hook'] = async (watcher, { cli, payload }, { env }) => {
  const { chat, event } = readChatHook(cli, payload) ?? {};
  if (!chat || !event) return null;
  const { sessions, state } = watcher;
  const known = { ...sessions.chats.get(chat.session), chat, env };
  sessions.chats.set(chat.session, known);
  if (event.type === 'prompt') known.lastPrompt = { text: event.text, at: Date.now() };
  if (event.type === 'session' || event.type === 'prompt') followSwitches(watcher);
  const text = await dispatch(watcher, known, event);
  if (text) return chatHookOutput(event, text);
  const hasRole = watcher.workflows.some((each) => each.hasRole?.(watcher, chat)) || seatOfChat(state, chat.session);
  return (hasRole && approvalOutput(event)) || null;
};

async function dispatch({ sessions }: Watcher, known: KnownChat, event: ChatEvent): Promise<string | undefined> {
  const session = await sessions.ofChat(known.chat);
  const { seat } = session;
  // A seat's turns come from its transcript, which also shows an interruption. Only hooks show a tool as it starts.
  if (!seat) sessions.emit(session, event);
  else if ('call' in event) sessions.chatSeats.get(known.chat.session)?.host.emit(event);

  if (event.type === 'prompt') return sessions.textFor('beforePrompt', session);
  if (event.type === 'turn-ended' && !seat) return sessions.textFor('afterTurn', session);
  if (event.type !== 'tool-started' || (seat && !actsOnBrief(seat, known))) return undefined;
  const couldWrite = event.call.kind !== 'other' || FOREIGN_TOOL.test(event.call.label);
  return couldWrite ? sessions.beforeTool(session, event.call) : undefined;
}
