import { createServer, type Server, type Socket } from 'node:net';
import { delimiter } from 'node:path';
import { type MessageConnection, ResponseError } from 'vscode-jsonrpc/node';
import * as z from 'zod';
import { clis } from '../../core/candidate';
import { PairWatchError } from '../../core/errors';
import { type OperationName, operations } from '../../protocol/operations';
import { rpcOver } from '../../protocol/rpc';
import { type Changes, methods, type OverviewChanges, type Welcome } from '../../protocol/wire';
import type { Environment } from '../../system/environment';
import { forTask, logError } from '../../system/log';
import type { Build } from '../../system/programs';
import { explained } from './disk-space';
import { overviewOf } from './overview';
import { refuseSeat } from './sessions/chat-seat';
import type { Caller, Watcher } from './workflow';

const helloSchema = z.object({
  token: z.string(),
  name: z.string(),
  checkout: z.string(),
  env: z.record(z.string(), z.string()),
  chat: z.object({ cli: z.enum(clis), session: z.string() }).optional(),
});
const callSchema = z.object({ name: z.enum(Object.keys(operations) as OperationName[]), input: z.unknown() });

export interface ControlHooks {
  build: Build;
  clientsChanged(count: number): void;
  shutDown(): void;
  /** The repository is no longer where this watcher knows it. */
  hasMoved(): boolean;
}

/** Serves the table of operations to the editor, the CLI and chats. */
export function controlServer(watcher: Watcher, { build, clientsChanged, shutDown, hasMoved }: ControlHooks): Server {
  let clients = 0;
  const serve = (socket: Socket): void => {
    const rpc = rpcOver(socket);
    let known: Caller | undefined;
    let unwatch: (() => void) | undefined;
    const caller = (): Caller => {
      if (known) return known;
      throw new PairWatchError('refused', 'The watcher does not know this credential.');
    };
    handle(watcher, rpc, methods.hello, async (params): Promise<Welcome> => {
      const { token, name, checkout, env, chat: id } = helloSchema.parse(params);
      const role = watcher.credentials.roleOf(token);
      const chat = role === 'chat' && id ? await watcher.sessions.findChat(id, env) : undefined;
      const hooked = chat && watcher.sessions.chats.get(chat.session)?.env;
      known = role && { role, name: role === 'user' ? name : role, checkout, env: { ...hooked, ...env }, chat };
      // The client then starts a watcher for the repository as it now is.
      if (known && hasMoved()) shutDown();
      if (caller().role === 'user') {
        watcher.latestEnv = env;
        extendPath(env);
      }
      return { pid: process.pid, build };
    });
    handle(watcher, rpc, methods.call, (params) => {
      const { name, input } = callSchema.parse(params);
      return callOperation(watcher, name, input, caller());
    });
    handle(watcher, rpc, methods.watch, () => {
      caller();
      unwatch ??= follow(watcher, rpc);
    });
    rpc.onNotification(methods.shutdown, () => known && shutDown());
    socket.once('close', () => {
      unwatch?.();
      rpc.dispose();
      clientsChanged(--clients);
    });
    clientsChanged(++clients);
    rpc.listen();
  };
  return createServer(serve);
}

/** The client that started this process may have had a bare PATH, on which tmux is not found. */
function extendPath({ PATH }: Environment): void {
  const folders = [process.env.PATH, PATH].flatMap((path) => path?.split(delimiter) ?? []);
  process.env.PATH = [...new Set(folders)].join(delimiter);
}

function callOperation(watcher: Watcher, name: OperationName, given: unknown, caller: Caller): unknown {
  const { roles, input } = operations[name];
  if (!roles.includes(caller.role)) {
    throw new PairWatchError(
      'refused',
      `Only a person may ${name}.`,
      'Ask them to do it in the editor or in their own terminal.',
    );
  }
  refuseSeat(watcher, name, caller);
  const parsed = input.safeParse(given);
  if (!parsed.success) {
    const faults = parsed.error.issues.map(({ path, message }) => [path.at(-1), message].filter(Boolean).join(': '));
    throw new PairWatchError('input', `That is not valid. ${faults.join('; ')}.`);
  }
  const handler = watcher.workflows.find(({ handlers }) => handlers?.[name])?.handlers?.[name];
  if (!handler) throw new Error(`No workflow handles ${name}.`);
  if (caller.role === 'user') watcher.latestEnv = caller.env;
  return forTask('task' in parsed.data ? parsed.data.task : undefined, () =>
    handler(watcher, parsed.data as never, caller),
  );
}

function handle(watcher: Watcher, rpc: MessageConnection, method: string, handler: (params: unknown) => unknown): void {
  rpc.onRequest(method, async (params: unknown) => {
    try {
      return (await handler(params)) ?? null;
    } catch (thrown) {
      if (!(thrown instanceof PairWatchError)) logError(thrown);
      const error = explained(watcher, thrown);
      throw new ResponseError(1, error.message, error);
    }
  });
}

/** Sends the overview now, and then the rows that change. */
function follow(watcher: Watcher, rpc: MessageConnection): () => void {
  const sent = {
    tasks: new Map<string, string>(),
    seats: new Map<string, string>(),
    decisions: new Map<string, string>(),
  };
  let lastIds: string | undefined;
  let pending: NodeJS.Immediate | undefined;
  const send = (): void => {
    pending = undefined;
    const { tasks, seats, decisions } = overviewOf(watcher);
    const changes: OverviewChanges = {
      tasks: changed(sent.tasks, tasks),
      seats: changed(sent.seats, seats),
      decisions: changed(sent.decisions, decisions),
    };
    const lists: Changes<unknown>[] = Object.values(changes);
    const ids = lists.map((list) => list.ids).join();
    if (ids === lastIds && lists.every(({ rows }) => rows.length === 0)) return;
    lastIds = ids;
    // A client that has just gone is cleaned up when its socket closes.
    rpc.sendNotification(methods.changed, changes).catch(() => {});
  };
  const stop = watcher.store.onChange(() => {
    pending ??= setImmediate(send);
  });
  send();
  watcher.viewers++;
  watcher.store.announce();
  return () => {
    stop();
    clearImmediate(pending);
    watcher.viewers--;
  };
}

function changed<Row extends { id: string }>(sent: Map<string, string>, all: Row[]): Changes<Row> {
  const rows = all.filter((row) => {
    const text = JSON.stringify(row);
    return sent.get(row.id) !== text && sent.set(row.id, text);
  });
  return { ids: all.map(({ id }) => id), rows };
}
