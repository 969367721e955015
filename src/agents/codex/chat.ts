import { createReadStream } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import * as z from 'zod';
import type { Environment } from '../../system/environment';
import type { Message } from '../agent';
import type { Chat, ChatId, ChatRoute } from '../chat';
import { followLines } from '../transcript/follow';
import { lastLines } from '../transcript/lines';
import { fields, parseFields, text } from '../transcript/values';
import { toolCall } from './hooks';
import { leadArguments } from './lead';
import { page, textInput } from './protocol';
import { chatReader, clientIdOf } from './records';
import { withServer } from './temporary-server';

const Queue = page(z.object({ clientUserMessageId: z.string().nullish() }));

export const chats: ChatRoute = {
  find,
  post,
  repliedSince,
  leadArguments,
  toolCall,
  follow: ({ transcript }, listener) => followLines(transcript, { onLine: chatReader(listener) }),
  calling: async ({ threadId }) => z.string().safeParse(threadId).data,
};

export function codexHome(env: Environment): string {
  return env.CODEX_HOME || join(env.HOME ?? homedir(), '.codex');
}

async function find(session: string, env: Environment): Promise<Chat | undefined> {
  if (!z.uuid().safeParse(session).success) return undefined;
  const folder = join(codexHome(env), 'sessions');
  const names = await readdir(folder, { recursive: true }).catch(() => []);
  const name = names.find((each) => each.endsWith(`-${session}.jsonl`));
  if (!name) return undefined;
  const transcript = join(folder, name);
  const input = createReadStream(transcript);
  const first = await createInterface({ input })[Symbol.asyncIterator]().next();
  input.destroy();
  const cwd = text(fields(parseFields(first.value ?? '')?.payload).cwd);
  return cwd ? { cli: 'codex', session, transcript, cwd } : undefined;
}

/** All the calls of a reply are recorded before the first of their results. */
async function repliedSince(transcript: string, time: number): Promise<boolean> {
  const records = (await lastLines(transcript, time)).map((line) => parseFields(line.toString()) ?? {});
  const kinds = records
    .filter(({ type, timestamp }) => type === 'response_item' && Date.parse(text(timestamp)) >= time)
    .map(({ payload }) => text(fields(payload).type));
  const result = kinds.findIndex((kind) => kind.endsWith('_output'));
  return result >= 0 && kinds.slice(result).some((kind) => kind.endsWith('_call'));
}

/** The queue of `codex queue`. Reached this way, it takes a long text and our own id, so nobody takes it for typing. */
async function post({ session }: ChatId, message: Message, env: Environment): Promise<void> {
  await withServer({ cwd: '/', env, settings: { 'features.plugins': false } }, async (connection) => {
    const clientUserMessageId = clientIdOf(message.id);
    // A watcher that died may have queued it already, and the chat's record shows it only once it is taken.
    const { data } = await connection.ask(Queue, 'thread/queue/list', { threadId: session });
    if (data.some((queued) => queued.clientUserMessageId === clientUserMessageId)) return;
    await connection.call('thread/queue/add', {
      threadId: session,
      input: textInput(message.text),
      clientUserMessageId,
    });
  });
}
