import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { describeError } from '../../core/errors';
import { LAUNCH_HEADER } from '../markers';
import type { SeatEndpoint } from './endpoint';

export type { SeatEndpoint };

export interface SeatServerOptions {
  /** Running seats know the port of the watcher that launched them. Absent for any free port. */
  port?: number;
  seatFor(token: string): SeatEndpoint | undefined;
}

export interface SeatServer {
  port: number;
  close(): Promise<void>;
}

/** Serves the seats' tools and hooks on loopback. Throws EADDRINUSE if the port is taken. */
export async function serveSeats({ port = 0, seatFor }: SeatServerOptions): Promise<SeatServer> {
  const server = createServer((request, response) => {
    route(request, response, seatFor).catch((error: unknown) => {
      if (response.headersSent) response.destroy();
      else reply(response, error instanceof SyntaxError ? 400 : 500, { error: describeError(error) });
    });
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}

async function route(
  request: IncomingMessage,
  response: ServerResponse,
  seatFor: SeatServerOptions['seatFor'],
): Promise<void> {
  if (request.url !== '/mcp' && request.url !== '/hook') return reply(response, 404, { error: 'No such path.' });
  const token = /^Bearer (.+)$/.exec(request.headers.authorization ?? '')?.[1];
  const seat = token ? seatFor(token) : undefined;
  // Not 401, which would send a CLI looking for an OAuth login.
  if (!seat) return reply(response, 403, { error: 'This credential belongs to no live seat.' });
  if (request.method !== 'POST') return reply(response, 405, { error: 'Use POST.' });

  const hungUp = new AbortController();
  response.once('close', () => {
    if (!response.writableEnded) hungUp.abort();
  });
  const body = await json(request);
  if (request.url === '/hook') return reply(response, 200, (await seat.hook(body, hungUp.signal)) ?? {});
  const { answerMcp } = await import('./mcp');
  const answer = await answerMcp(seat, body, request.headersDistinct[LAUNCH_HEADER]?.[0], hungUp.signal);
  if (answer) reply(response, 200, answer);
  else response.writeHead(202).end();
}

function reply(response: ServerResponse, status: number, body: unknown): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}
