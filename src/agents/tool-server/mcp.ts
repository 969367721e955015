import {
  type CallToolRequestParams,
  InMemoryTransport,
  isJSONRPCRequest,
  type JSONRPCMessage,
  Server,
} from '@modelcontextprotocol/server';
import { ofAllClis } from '../../core/candidate';
import { describeError, PairWatchError } from '../../core/errors';
import { jsonSchemaOf } from '../../core/json-schema';
import type { SeatEndpoint } from './endpoint';

/**
 * The response to a request; any other message has none. Each request gets a server of its own, so a restart of the
 * watcher loses no session. The SDK's HTTP transport would add only streams, and the memory of a whole `fetch`.
 */
export async function answerMcp(
  seat: SeatEndpoint,
  message: unknown,
  launch: string | undefined,
  signal: AbortSignal,
): Promise<JSONRPCMessage | undefined> {
  if (!isJSONRPCRequest(message)) return undefined;
  const server = new Server({ name: 'pair_watch', version: '1' }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/list', () => {
    // Once the list is on its way.
    setImmediate(() => seat.toolsListed(launch));
    return {
      tools: seat.tools.map(({ name, description, input }) => ({
        name,
        description,
        inputSchema: jsonSchemaOf(input, 'input'),
      })),
    };
  });
  server.setRequestHandler('tools/call', async ({ params }) => {
    try {
      return { content: [{ type: 'text', text: await call(seat, params, signal) }] };
    } catch (error) {
      return { content: [{ type: 'text', text: describeError(error) }], isError: true };
    }
  });
  const [ours, servers] = InMemoryTransport.createLinkedPair();
  const response = new Promise<JSONRPCMessage>((resolve) => {
    ours.onmessage = resolve;
  });
  await server.connect(servers);
  await ours.send(message);
  return response.finally(() => server.close());
}

async function call(seat: SeatEndpoint, params: CallToolRequestParams, signal: AbortSignal): Promise<string> {
  const { name, arguments: input = {}, _meta } = params;
  const callId = ofAllClis(({ callIdKey }) => _meta?.[callIdKey]).find((id) => typeof id === 'string');
  // `hook` is not listed, and each CLI puts an id on every call that the model makes.
  if (name === 'hook' && !callId) return JSON.stringify((await seat.hook(input, signal)) ?? {});
  if (!seat.tools.some((tool) => tool.name === name)) throw new PairWatchError('input', `There is no tool "${name}".`);
  return seat.callTool(name, input, callId);
}
