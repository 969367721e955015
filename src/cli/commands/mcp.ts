import { once } from 'node:events';
import { Server, type Tool } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { agents } from '../../agents';
import type { Cli } from '../../core/candidate';
import { describeError, PairWatchError } from '../../core/errors';
import { jsonSchemaOf } from '../../core/json-schema';
import { withWatcher } from '../../protocol/client';
import { type OperationName, operations } from '../../protocol/operations';
import type { CommandResult, Invocation } from '../command';

const offered = (Object.keys(operations) as OperationName[]).filter(
  (name) => name !== 'hook' && operations[name].roles.includes('chat'),
);

/** Serves a chat the operations that its role may call. It starts no watcher until a tool is called. */
export async function run(invocation: Invocation, cli: Cli): Promise<CommandResult> {
  const server = new Server({ name: 'pair_watch', version: '1' }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/list', () => ({ tools: offered.map(describeTool) }));
  server.setRequestHandler('tools/call', async ({ params: { name: asked, arguments: input = {}, _meta = {} } }) => {
    try {
      const name = offered.find((each) => each === asked);
      if (!name) throw new PairWatchError('input', `There is no tool "${asked}".`);
      const session = await agents[cli].chats.calling(_meta, invocation.env);
      const result: unknown = await withWatcher(
        { ...invocation, role: 'chat', chat: session ? { cli, session } : undefined },
        (client) => client.call(name, input as never),
      );
      return { content: [{ type: 'text', text: typeof result === 'string' ? result : JSON.stringify(result) }] };
    } catch (error) {
      return { content: [{ type: 'text', text: describeError(error) }], isError: true };
    }
  });
  await server.connect(new StdioServerTransport());
  await once(process.stdin, 'end');
  return { value: null, text: '' };
}

function describeTool(name: OperationName): Tool {
  const { description, input } = operations[name];
  return { name, description, inputSchema: jsonSchemaOf(input, 'input') };
}
