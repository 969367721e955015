import { oneLine, plural } from '../../core/text';
import type { CommandResult, Invocation } from '../command';
import { call } from '../watcher-calls';
import { switchForChats } from './chat-switch';

export const on = (invocation: Invocation): Promise<CommandResult> => switchForChats(invocation, 'sync', true);
export const off = (invocation: Invocation): Promise<CommandResult> => switchForChats(invocation, 'sync', false);

export async function status(invocation: Invocation, session?: string): Promise<CommandResult> {
  const value = await call(invocation, 'sync_status', { session });
  const rows = value.sessions.flatMap(({ id, pending, problem }) => [
    `${oneLine(id)}: ${problem ? `stopped. ${oneLine(problem, 300)}` : `${plural(pending.length, 'file')} to be shown`}`,
    ...pending.map((path) => `  ${oneLine(path, 200)}`),
  ]);
  const chats = value.chats ? 'on.' : 'off. pair-watch sync on turns it on.';
  const lines = [...(rows.length > 0 ? rows : ['No session is being synced.']), `For ordinary chats it is ${chats}`];
  return { value, text: lines.join('\n') };
}

export async function clear(invocation: Invocation, session?: string): Promise<CommandResult> {
  const value = await call(invocation, 'sync_clear', { session });
  return { value, text: `Dropped ${plural(value.cleared, 'pending edit')}. No file was changed.` };
}
