import * as z from 'zod';
import { describeError, PairWatchError } from '../../core/errors';
import { SANDBOX_ATTEMPTS } from '../../system/sandbox';
import type { SeatSpec } from '../agent';
import { startFolder } from '../start-folder';
import { type Connection, Refusal } from './connection';
import { assertPolicy, threadPolicy } from './permissions';
import { allowedPolicy } from './policy';
import {
  type CodexTurn,
  type OpenedThread,
  openedThread,
  page,
  type Thread,
  type ThreadItem,
  thread,
  threadItem,
  turn,
} from './protocol';

const itemPage = page(z.object({ item: threadItem, completedAtMs: z.number().nullish() }));

/** Starts, resumes or forks the thread that a seat begins on. */
export async function openThread(connection: Connection, spec: SeatSpec): Promise<string> {
  const { session, candidate } = spec;
  const cwd = startFolder(spec);
  const policy = threadPolicy(spec);
  const params = { cwd, model: candidate.model, ...(await allowedPolicy(connection, policy)) };
  const opened = session
    ? await askForThread(connection, session.fork ? 'thread/fork' : 'thread/resume', {
        ...params,
        threadId: session.id,
        excludeTurns: true,
      }).catch((cause: unknown) => {
        const message = `Codex cannot continue the conversation ${session.id}. ${describeError(cause)}`;
        throw new PairWatchError('failed', message, 'Check that CODEX_HOME is the one that it was held in.', {
          cause,
        });
      })
    : await askForThread(connection, 'thread/start', params);
  assertPolicy(opened, policy);
  return opened.thread.id;
}

/** Opening one starts the sandbox, which fails if a hidden file is replaced or removed at that very moment. */
export async function askForThread(connection: Connection, method: string, params: object): Promise<OpenedThread> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await connection.ask(openedThread, method, params);
    } catch (error) {
      if (!(error instanceof Refusal) || attempt === SANDBOX_ATTEMPTS) throw error;
    }
  }
}

/** Codex gives the server's instructions only to a thread that has no history yet. */
export async function instruct(connection: Connection, threadId: string, text: string): Promise<void> {
  const items = [{ type: 'message', role: 'developer', content: [{ type: 'input_text', text }] }];
  await connection.call('thread/inject_items', { threadId, items });
}

/** Makes a thread the seat's. The terminal UI opens its threads under a policy of its own. */
export async function adoptThread(connection: Connection, spec: SeatSpec, threadId: string): Promise<void> {
  await connection.call('thread/settings/update', {
    threadId,
    ...(await allowedPolicy(connection, threadPolicy(spec))),
  });
  // Naming a new thread writes its transcript, without which nobody can join it.
  const { name } = await readThread(connection, threadId);
  if (!name) await connection.call('thread/name/set', { threadId, name: spec.id });
}

/** Subscribes to a thread's notifications and requests. */
export function joinThread(connection: Connection, threadId: string): Promise<OpenedThread> {
  return connection.ask(openedThread, 'thread/resume', { threadId, excludeTurns: true });
}

/** Titles and side chats run in threads too. */
export function isConversation({ ephemeral, parentThreadId }: Thread): boolean {
  return !ephemeral && !parentThreadId;
}

export async function readThread(connection: Connection, threadId: string): Promise<Thread> {
  return (await connection.ask(z.object({ thread }), 'thread/read', { threadId })).thread;
}

/** Oldest first: a thread's id begins with its time. */
export async function loadedConversations(connection: Connection): Promise<Thread[]> {
  const { data } = await connection.ask(page(z.string()), 'thread/loaded/list', {});
  const threads = await Promise.all(data.sort().map((id) => readThread(connection, id).catch(() => undefined)));
  return threads.filter((loaded) => loaded !== undefined).filter(isConversation);
}

export async function* history(
  connection: Connection,
  threadId: string,
): AsyncGenerator<{ item: ThreadItem; at: number }> {
  const params = {
    threadId,
    sortDirection: 'asc',
    limit: 100,
    deferOutput: { commandExecution: true, mcpToolCall: true },
  };
  let cursor: string | null | undefined;
  do {
    const { data, nextCursor } = await connection.ask(itemPage, 'thread/items/list', { ...params, cursor });
    for (const { item, completedAtMs } of data) yield { item, at: completedAtMs ?? 0 };
    cursor = nextCursor;
  } while (cursor);
}

/** Its items are the opening message and the final reply. */
export async function lastTurn(connection: Connection, threadId: string): Promise<CodexTurn | undefined> {
  const params = { threadId, limit: 1, sortDirection: 'desc', itemsView: 'summary' };
  return (await connection.ask(page(turn), 'thread/turns/list', params)).data[0];
}

export function replyOf({ items }: CodexTurn): string | undefined {
  return items.findLast((item) => item.type === 'agentMessage')?.text;
}
