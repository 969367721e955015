import { once } from 'node:events';
import { expect, onTestFinished, test, vi } from 'vitest';
import * as z from 'zod';
import { serveSeats } from '../../src/agents/tool-server';
import { PairWatchError } from '../../src/core/errors';

async function rig() {
  const seat = {
    tools: [{ name: 'ask', description: 'Asks.', input: z.object({ question: z.string() }) }],
    callTool: vi.fn(async () => 'asked'),
    toolsListed: vi.fn(),
    hook: vi.fn(async (payload) => ({ saw: payload })),
  };
  const server = await serveSeats({ seatFor: (token) => (token === 'right' ? seat : undefined) });
  onTestFinished(() => server.close());
  const post = (path, body, { token = 'right', signal = undefined } = {}) =>
    fetch(`http://127.0.0.1:${server.port}${path}`, {
      method: 'POST',
      headers: {
        authorization: `Bearer ${token}`,
        'content-type': 'application/json',
        accept: 'application/json, text/event-stream',
      },
      body: JSON.stringify(body),
      signal,
    });
  const rpc = async (method, params) =>
    (await (await post('/mcp', { jsonrpc: '2.0', id: 1, method, params })).json()).result;
  return { seat, server, post, rpc };
}

test("lists and calls a seat's tools, with either CLI's call id", async () => {
  const { seat, rpc } = await rig();
  const inputSchema = { type: 'object', properties: { question: { type: 'string' } }, required: ['question'] };
  expect(await rpc('tools/list')).toEqual({ tools: [{ name: 'ask', description: 'Asks.', inputSchema }] });
  expect(seat.toolsListed).toHaveBeenCalledOnce();

  const ask = (_meta) => rpc('tools/call', { name: 'ask', arguments: { question: 'Why?' }, _meta });
  expect(await ask({ 'claudecode/toolUseId': 'a' })).toEqual({ content: [{ type: 'text', text: 'asked' }] });
  await ask({ callId: 'b' });
  expect(seat.callTool.mock.calls).toEqual(['a', 'b'].map((id) => ['ask', { question: 'Why?' }, id]));

  seat.callTool.mockRejectedValue(new PairWatchError('input', 'Too long.', 'Shorten it.'));
  expect(await ask({})).toEqual({ content: [{ type: 'text', text: 'Too long. Shorten it.' }], isError: true });
});

test('takes hooks by both routes, but not from the model or a stranger', async () => {
  const { seat, post, rpc } = await rig();
  expect(await (await post('/hook', { a: 1 })).json()).toEqual({ saw: { a: 1 } });
  expect((await rpc('tools/call', { name: 'hook', arguments: { a: 2 } })).content[0].text).toBe('{"saw":{"a":2}}');
  expect(await rpc('tools/call', { name: 'hook', _meta: { callId: 'c' } })).toMatchObject({ isError: true });
  expect((await post('/hook', {}, { token: 'wrong' })).status).toBe(403);
  expect(seat.hook).toHaveBeenCalledTimes(2);
});

test('tells a waiting hook that its caller has gone', async () => {
  const { seat, post } = await rig();
  const caller = new AbortController();
  const noticed = new Promise((resolve) =>
    seat.hook.mockImplementation((_payload, signal) => {
      caller.abort();
      return once(signal, 'abort').then(resolve);
    }),
  );
  await expect(post('/hook', {}, { signal: caller.signal })).rejects.toThrow();
  await noticed;
});

test('refuses a port that is taken', async () => {
  const { server } = await rig();
  await expect(serveSeats({ port: server.port, seatFor: () => undefined })).rejects.toMatchObject({
    code: 'EADDRINUSE',
  });
});
