import { createInterface } from 'node:readline';
import { stripVTControlCharacters } from 'node:util';
import { execa } from 'execa';
import type { Environment } from '../../system/environment';
import { endProcessTree } from '../../system/processes';
import { requireCli } from '../program';
import { Connection } from './connection';
import { type Settings, serverArguments } from './flags';

interface ServerOptions {
  cwd: string;
  env: Environment;
  settings: Settings;
  signal?: AbortSignal;
}

/** An app-server for one job. It talks over its standard input, so it also ends if this process is killed. */
export async function withServer<Result>(
  { cwd, env, settings, signal }: ServerOptions,
  job: (connection: Connection) => Promise<Result>,
): Promise<Result> {
  signal?.throwIfAborted();
  const program = requireCli('codex', env);
  const server = execa(program.path, serverArguments('stdio://', settings), {
    cwd,
    env: program.env,
    extendEnv: false,
    buffer: { stdout: false },
    reject: false,
  });
  const connection = new Connection({
    send: (text) => server.stdin.write(`${text}\n`),
    close: () => server.stdin.end(),
  });
  createInterface({ input: server.stdout }).on('line', (line) => connection.receive(line));
  void server.then(({ stderr, shortMessage }) => connection.close(serverEnded(stderr || (shortMessage ?? ''))));
  const abort = (): void => connection.close('Codex was stopped before it had answered.');
  signal?.addEventListener('abort', abort);
  try {
    await connection.initialize();
    return await job(connection);
  } finally {
    signal?.removeEventListener('abort', abort);
    connection.close();
    if (server.pid && server.exitCode === null && server.signalCode === null) await endProcessTree(server.pid);
  }
}

export function serverEnded(log: string): string {
  return `The Codex server ended. ${stripVTControlCharacters(log).trim().slice(-1000)}`.trim();
}
