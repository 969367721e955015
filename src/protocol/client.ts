import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createConnection, type Socket } from 'node:net';
import { type MessageConnection, ResponseError } from 'vscode-jsonrpc/node';
import type { ChatId } from '../agents/chat';
import { chatInside } from '../agents/markers';
import { type ErrorData, PairWatchError } from '../core/errors';
import type { Overview } from '../core/views';
import { type Environment, withoutMarkers } from '../system/environment';
import { isNewer, readBuild } from '../system/programs';
import { type Address, locate } from './locate';
import type { Input, OperationName, Output } from './operations';
import { rpcOver } from './rpc';
import { type Changes, type Hello, methods, type OverviewChanges, type Welcome, watcherFiles } from './wire';

export { type Address, locate };

export interface ClientOptions {
  /** Any folder of the repository. */
  cwd: string;
  env: Environment;
  /** The folder that holds our built programs. */
  programs: string;
  /** Who is calling, for the record. */
  name?: string;
  /** Which credential to show. */
  role?: 'user' | 'chat';
  /** Which chat is calling. Without it, the environment says. */
  chat?: ChatId;
}

export interface Client {
  address: Address;
  /** The watcher's process id. */
  pid: number;
  /** Rejects with a PairWatchError. */
  call<Name extends OperationName>(name: Name, input: Input<Name>): Promise<Output<Name>>;
  /** Calls the listener with the overview now, and after every change. One listener to a client. */
  watch(listener: (overview: Overview) => void): Promise<void>;
  /** Resolves when the connection has ended, from either side. */
  closed: Promise<void>;
  close(): void;
}

const ATTEMPTS = 5;

/** Starts the watcher if it is absent, and replaces one that is older than this client. */
export async function connect(options: ClientOptions, known?: Address): Promise<Client> {
  const address = known ?? (await locate(options));
  const files = watcherFiles(address.places);
  const env = withoutMarkers(options.env);
  const chat = options.chat ?? chatInside(options.env);
  const build = await readBuild(options.programs);
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const line = await dial(files.socket);
    if (!line) {
      const { startWatcher } = await import('./start-watcher');
      await startWatcher(address.repository, address.places, options.programs, env);
      continue;
    }
    try {
      const token = JSON.parse(readFileSync(files.credentials, 'utf8'))[options.role ?? 'user'];
      const hello: Hello = { token, name: options.name ?? 'cli', checkout: address.checkout, env, chat };
      const welcome = await request<Welcome>(line.rpc, methods.hello, hello);
      if (!isNewer(build, welcome.build)) return clientOver(line, address, welcome.pid);
      await line.rpc.sendNotification(methods.shutdown);
      await line.closed;
    } catch (error) {
      line.socket.destroy();
      // A watcher that was just exiting is no error: the next attempt starts another.
      if (!(error instanceof WatcherGone)) throw error;
    }
  }
  throw new PairWatchError('failed', 'The watcher could not be reached.', `See ${files.log}.`);
}

export async function withWatcher<Result>(
  options: ClientOptions,
  use: (client: Client) => Promise<Result>,
): Promise<Result> {
  const client = await connect(options);
  try {
    return await use(client);
  } finally {
    client.close();
  }
}

export class WatcherGone extends PairWatchError {
  constructor() {
    super(
      'failed',
      'The watcher stopped before it answered.',
      'Run pair-watch status: it starts again and finishes what it began.',
    );
  }
}

interface Line {
  socket: Socket;
  rpc: MessageConnection;
  closed: Promise<void>;
}

async function dial(path: string): Promise<Line | undefined> {
  const socket = createConnection(path);
  try {
    await once(socket, 'connect');
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code !== 'EACCES' && code !== 'EPERM') return undefined;
    throw new PairWatchError('refused', 'The watcher is out of reach from this sandbox.', 'Use the pair_watch tools.');
  }
  const rpc = rpcOver(socket);
  const closed = new Promise<void>((resolve) => socket.once('close', () => resolve())).then(() => rpc.dispose());
  rpc.listen();
  return { socket, rpc, closed };
}

async function request<Result>(rpc: MessageConnection, method: string, params: object): Promise<Result> {
  try {
    return await rpc.sendRequest<Result>(method, params);
  } catch (error) {
    const data: ErrorData | undefined = error instanceof ResponseError ? error.data : undefined;
    throw data?.kind ? PairWatchError.from(data) : new WatcherGone();
  }
}

function clientOver({ socket, rpc, closed }: Line, address: Address, pid: number): Client {
  return {
    address,
    pid,
    closed,
    call: (name, input) => request(rpc, methods.call, { name, input }),
    async watch(listener) {
      let overview: Overview = { tasks: [], seats: [], decisions: [] };
      rpc.onNotification(methods.changed, ({ tasks, seats, decisions }: OverviewChanges) => {
        overview = {
          tasks: merged(overview.tasks, tasks),
          seats: merged(overview.seats, seats),
          decisions: merged(overview.decisions, decisions),
        };
        listener(overview);
      });
      await request(rpc, methods.watch, {});
    },
    close: () => void socket.destroy(),
  };
}

function merged<Row extends { id: string }>(known: Row[], { ids, rows }: Changes<Row>): Row[] {
  const byId = new Map([...known, ...rows].map((row) => [row.id, row]));
  return ids.flatMap((id) => byId.get(id) ?? []);
}
