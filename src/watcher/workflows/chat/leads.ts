import type { Chat } from '../../../agents/chat';
import { anyCli } from '../../../core/candidate';
import { PairWatchError } from '../../../core/errors';
import { isRetired } from '../../../core/progress';
import type { State, Task } from '../../../core/state';
import type { Caller, Watcher } from '../../kernel/workflow';
import type { Lead } from './state';

export function callingChat({ chat }: Caller): Chat {
  if (chat) return chat;
  const hint = `Use the pair_watch tools of an interactive ${anyCli} chat.`;
  throw new PairWatchError('refused', 'The watcher cannot tell which chat is calling.', hint);
}

export function leading({ state }: Watcher, caller: Caller): { chat: Chat; lead: Lead } {
  const chat = callingChat(caller);
  const lead = state.chat.leads.get(chat.session);
  if (lead) return { chat, lead };
  throw new PairWatchError('refused', 'This chat is not leading.', 'Call lead first, if the person wants it to.');
}

export function tasksLedBy({ chat, tasks }: State, { session }: Lead): Task[] {
  return [...tasks.values()].filter((task) => chat.leadOf.get(task.id) === session && !isRetired(task));
}
