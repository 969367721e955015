import { rmSync } from 'node:fs';
import { createServer, type IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import type { Chat, ChatEvent, ChatId } from '../../agents/chat';
import { approvalOutput, chatHookOutput, readChatHook } from '../../agents/chat-hook';
import { chatRoutes } from '../../agents/chats';
import { clis } from '../../core/candidate';
import type { Environment } from '../../system/environment';
import type { Watcher } from '../watcher';
import type { Handlers } from '../workflow';
import { seatOfChat } from './seat';
import { hookSocket } from './wanted';

/** Chats whose hooks have reached this process. Codex gives its hooks the whole environment, and MCP servers little. */
export const heard = new Map<string, { chat: Chat; env: Environment }>();
let listening = false;

export async function chatOf({ cli, session }: ChatId, env: Environment): Promise<Chat | undefined> {
  return heard.get(session)?.chat ?? chatRoutes[cli].find(session, env);
}

export const takeHook: Handlers['hook'] = async (watcher, { cli, payload }, { env }) => {
  const hook = readChatHook(cli, payload);
  if (!hook) return null;
  heard.set(hook.chat.session, { chat: hook.chat, env });
  if (!listening) listen(watcher);
  return answer(watcher, hook.chat, hook.event);
};

/** The short way, for a chat that has been heard. Whatever is turned away comes again through the `hook` operation. */
function listen(watcher: Watcher): void {
  listening = true;
  const take = async (request: IncomingMessage): Promise<string | undefined> => {
    const payload = await json(request);
    const cli = clis.find((each) => request.url === `/${each}`);
    const hook = cli && readChatHook(cli, payload);
    const known = hook && heard.get(hook.chat.session);
    // A session that starts anew may have another environment.
    if (!hook || known?.chat.transcript !== hook.chat.transcript || hook.event.type === 'session') return undefined;
    known.chat = hook.chat;
    // Like a client, it puts off the exit of a watcher that has nothing else to do.
    if (watcher.runner.running().length === 0) watcher.store.announce();
    const output = await answer(watcher, hook.chat, hook.event);
    return output ? JSON.stringify(output) : '';
  };
  const socket = hookSocket(watcher.places);
  rmSync(socket, { force: true });
  createServer(async (request, response) => {
    const output = await take(request).catch(() => undefined);
    response.writeHead(output === undefined ? 409 : 200).end(output);
  })
    .on('error', console.error)
    .listen(socket);
}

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
