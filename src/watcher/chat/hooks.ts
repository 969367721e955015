import { agents } from '../../agents';
import type { Chat, ChatEvent, ChatId } from '../../agents/chat';
import { approvalOutput, chatHookOutput, readChatHook } from '../../agents/chat-hook';
import type { Environment } from '../../system/environment';
import type { Watcher } from '../watcher';
import type { Handlers } from '../workflow';
import { seatOfChat } from './seat';

/** Chats whose hooks have reached this process. Codex gives its hooks the whole environment, and MCP servers little. */
export const heard = new Map<string, { chat: Chat; env: Environment }>();

export async function chatOf({ cli, session }: ChatId, env: Environment): Promise<Chat | undefined> {
  return heard.get(session)?.chat ?? agents[cli].chats.find(session, env);
}

export const takeHook: Handlers['hook'] = async (watcher, { cli, payload }, { env }) => {
  const hook = readChatHook(cli, payload);
  if (!hook) return null;
  heard.set(hook.chat.session, { chat: hook.chat, env });
  return answer(watcher, hook.chat, hook.event);
};

async function answer(watcher: Watcher, chat: Chat, event: ChatEvent): Promise<object | null> {
  for (const workflow of watcher.workflows) workflow.onChatEvent?.(watcher, chat, event);
  const text = await replyTo(watcher, chat, event);
  if (text) return chatHookOutput(event, text);
  const hasRole = watcher.state.chat.leads.has(chat.session) || seatOfChat(watcher.state, chat.session);
  return (hasRole && approvalOutput(event)) || null;
}

async function replyTo(watcher: Watcher, chat: Chat, event: ChatEvent): Promise<string | undefined> {
  if (event.type === 'tool-started') {
    for (const workflow of watcher.workflows) {
      const refusal = await workflow.beforeChatTool?.(watcher, chat, event.call);
      if (refusal) return refusal;
    }
  }
  if (event.type !== 'prompt' && event.type !== 'turn-ended') return undefined;
  const step = event.type === 'prompt' ? 'beforeChatPrompt' : 'afterChatTurn';
  const texts = await Promise.all(watcher.workflows.map((workflow) => workflow[step]?.(watcher, chat)));
  return texts.filter(Boolean).join('\n\n');
}
