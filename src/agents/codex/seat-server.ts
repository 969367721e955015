import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { readFile, realpath, rm } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import WebSocket from 'ws';
import { PairWatchError } from '../../core/errors';
import { shortHash } from '../../system/places';
import { endProcessTree, identifyProcess, isAlive } from '../../system/processes';
import type { SeatSpec } from '../agent';
import { requireCli } from '../program';
import { startFolder } from '../start-folder';
import { Connection } from './connection';
import { type Settings, serverArguments } from './flags';
import type { SeatNotes } from './notes';
import { serverEnded } from './temporary-server';
import { serverEnvironment } from './wiring';

const START_LIMIT_MS = 60_000;

export const socketOf = ({ socketDir, id }: SeatSpec): string => join(socketDir, `cx-${shortHash(id)}.sock`);

/** Starts the seat's own app-server, which outlives this process. */
export async function startServer(spec: SeatSpec, settings: Settings, notes: SeatNotes): Promise<Connection> {
  const { path, env } = requireCli('codex', spec.env);
  const logFile = join(spec.privateDir, 'codex-server.log');
  // It waits for a line, sent once its pid is on disk, so a crash of ours leaves no server that nobody can find.
  const gate = 'read -r go && exec "$@" </dev/null >"$0" 2>&1';
  const argv = [path, ...serverArguments(`unix://${socketOf(spec)}`, settings)];
  const server = execa('/bin/sh', ['-c', gate, logFile, ...argv], {
    cwd: startFolder(spec),
    env: serverEnvironment({ ...spec, env }),
    extendEnv: false,
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
    cleanup: false,
    reject: false,
  });
  const { pid } = server;
  if (!pid) throw new PairWatchError('failed', serverEnded((await server).originalMessage ?? ''));
  server.unref();
  notes.update({ server: await identifyProcess(pid) });
  server.stdin.end('\n');

  for (const deadline = Date.now() + START_LIMIT_MS; Date.now() < deadline; await sleep(5)) {
    const answering = existsSync(socketOf(spec)) && (await connectToServer(spec));
    if (answering) return answering;
    if (!isAlive(pid)) throw new PairWatchError('failed', serverEnded(await readFile(logFile, 'utf8')));
  }
  throw new PairWatchError('timeout', 'The Codex server did not start in time.', 'Run pair-watch doctor.');
}

/** Resolves to undefined when no server listens. */
export async function connectToServer(spec: SeatSpec): Promise<Connection | undefined> {
  const socket = new WebSocket('ws://localhost/', {
    createConnection: () => connect(socketOf(spec)),
    perMessageDeflate: false,
    handshakeTimeout: START_LIMIT_MS,
  });
  const connection = new Connection({ send: (text) => socket.send(text), close: () => socket.terminate() });
  socket.on('message', (data) => connection.receive(data.toString()));
  for (const event of ['close', 'error']) socket.on(event, () => connection.close('The Codex server ended.'));
  try {
    await once(socket, 'open');
  } catch {
    return undefined;
  }
  await connection.initialize();
  return connection;
}

export async function endServer(spec: SeatSpec, notes: SeatNotes): Promise<void> {
  // The path is a link to the real socket. A killed server leaves both behind.
  const link = socketOf(spec);
  const target = await realpath(link).catch(() => link);
  if (notes.value.server) await endProcessTree(notes.value.server);
  for (const path of [target, link]) await rm(path, { force: true });
}
