import { mkdirSync, readdirSync, realpathSync, rmSync, watch } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { logError } from '../system/log';

/** A socket's name appears a moment before it listens. */
const SETTLE_MS = 50;

export function portsFolder(tempDir: string): string {
  return join(tempDir, 'ports');
}

/** Puts each server that port-relay.bash shares on this machine's loopback, for the person, until `signal` fires. */
export function publishPorts(tempDir: string, signal: AbortSignal): void {
  if (process.platform !== 'linux' || signal.aborted) return;
  const folder = portsFolder(realpathSync(tempDir));
  const published = new Map<string, Socket>();
  const look = (): void => {
    const ports = socketsIn(folder).flatMap((name) => /^([12]?\d{4}|3[0-2]\d{3})\.alive$/.exec(name)?.[1] ?? []);
    for (const [port, alive] of published) if (!ports.includes(port) || signal.aborted) alive.destroy();
    for (const port of ports) {
      if (published.has(port) || signal.aborted) continue;
      const alive = publish(folder, port).on('close', () => {
        published.delete(port);
        lookSoon();
      });
      published.set(port, alive);
    }
  };
  const lookSoon = (): void => void setTimeout(look, SETTLE_MS).unref();
  mkdirSync(folder, { recursive: true });
  watch(folder, { signal, persistent: false }, lookSoon).on('error', logError);
  signal.addEventListener('abort', look);
  look();
}

/** Serves the port until the connection that it returns closes, as it does when the seat's command ends. */
function publish(folder: string, port: string): Socket {
  const path = join(folder, port);
  const server = createServer({ allowHalfOpen: true }, (client) => {
    if (socketsIn(folder).includes(port)) pipeline(client, connect({ path, allowHalfOpen: true }), client, () => {});
    else client.destroy();
  });
  // A port that is taken on this machine stays with its owner.
  server.on('error', () => {}).unref();
  return connect(`${path}.alive`, () => server.listen(Number(port), '127.0.0.1'))
    .on('error', () => socketsIn(folder).length > 0 && rmSync(`${path}.alive`, { force: true, recursive: true }))
    .on('close', () => server.close())
    .resume()
    .unref();
}

/** The seat writes here, so a link, which could lead to a hidden socket, does not count. */
function socketsIn(folder: string): string[] {
  try {
    if (realpathSync(folder) !== folder) return [];
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => (entry.isSocket() ? entry.name : []));
  } catch {
    return [];
  }
}
