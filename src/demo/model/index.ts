import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { describeError } from '../../core/errors';
import { anthropic } from './anthropic';
import type { Dialect, Reply } from './dialect';
import { openai } from './openai';
import type { ModelRequest, Script } from './script';

export { type ModelRequest, type Script, type ScriptedTurn, type Step, turns } from './script';

export interface ScriptedModel {
  url: string;
  /** Every request that the script was given, oldest first. */
  requests: ModelRequest[];
  /** Sent with every reply, as a subscription's usage is. */
  headers: Record<string, string>;
  close(): Promise<void>;
}

const dialects: Record<string, Dialect> = { '/v1/messages': anthropic, '/v1/responses': openai };

/** A loopback server that stands in for the model of both CLIs. */
export async function startScriptedModel(script: Script): Promise<ScriptedModel> {
  const requests: ModelRequest[] = [];
  const headers: Record<string, string> = {};

  async function replyTo(incoming: IncomingMessage, signal: AbortSignal): Promise<Reply> {
    const dialect = dialects[incoming.url?.split('?')[0] ?? ''];
    if (!dialect || incoming.method !== 'POST') return { status: 404, json: {} };
    const { request, sideAnswer } = dialect.read(await json(incoming), incoming.headers);
    if (sideAnswer !== undefined) return dialect.reply({ say: sideAnswer }, request);
    requests.push(request);
    return dialect.reply(await script(request, signal), request);
  }

  const server = createServer(async (incoming, response) => {
    const closed = new AbortController();
    response.once('close', () => closed.abort());
    // Neither CLI retries a 400, so a broken script shows at once.
    const reply = await replyTo(incoming, closed.signal).catch((error) => ({
      status: 400,
      json: { error: { type: 'invalid_request_error', message: `The script failed: ${describeError(error)}` } },
    }));
    send(reply, response.setHeaders(new Headers(headers)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    headers,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

function send(reply: Reply, response: ServerResponse): void {
  if ('events' in reply) {
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(reply.events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
  } else {
    response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
    response.end(JSON.stringify(reply.json));
  }
}
