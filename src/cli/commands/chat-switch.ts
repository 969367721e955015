import type { CommandResult, Invocation } from '../command';
import { call } from '../watcher-calls';

const TITLES = { drift: 'Drift watch', sync: 'Edit sync' };

export async function switchForChats(
  invocation: Invocation,
  feature: keyof typeof TITLES,
  on: boolean,
): Promise<CommandResult> {
  await call(invocation, 'watch_chats', { feature, on });
  const state = on
    ? 'on for the chats in this repository that have the plugin (pair-watch install)'
    : 'off for ordinary chats in this repository';
  return { value: { [feature]: on }, text: `${TITLES[feature]} is ${state}.` };
}
