import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import type { Cli } from '../../src/core/candidate';
import type { Started } from '../../src/protocol/operations';
import { watcherFiles } from '../../src/protocol/wire';
import { Credentials } from '../../src/watcher/kernel/credentials';
import type { Stage } from './stage';

/** Sends the watcher the hooks that a seat's CLI sends around one shell command, so that the CLI's own time is left out. */
export async function hooksOfOneCall(
  stage: Stage,
  cli: Cli,
  { seat, worktree }: Started,
  id: string,
): Promise<() => Promise<void>> {
  const credentials = new Credentials(watcherFiles(stage.places).credentials);
  const post = async (path: string, body: object): Promise<void> => {
    const headers = {
      authorization: `Bearer ${credentials.seatToken(seat)}`,
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
    };
    const sent = request({ host: '127.0.0.1', port: credentials.port, path, method: 'POST', headers });
    const [response] = await once(sent.end(JSON.stringify(body)), 'response');
    const answer = await text(response);
    if (response.statusCode !== 200 || /error|deny/i.test(answer)) throw new Error(`The hook was refused: ${answer}`);
  };
  const session_id = JSON.parse(
    stage
      .journal()
      .split('\n')
      .findLast((line) => line.includes('"seat.bound"') && line.includes(`"seat":"${seat}"`)),
  ).events.find(({ type }) => type === 'seat.bound').session;
  const call = {
    session_id,
    cwd: worktree,
    tool_name: 'Bash',
    tool_use_id: id,
    tool_input: { command: `npm test -- ${id}` },
  };
  const before = { ...call, hook_event_name: 'PreToolUse' };
  if (cli === 'codex')
    return () =>
      post('/mcp', { jsonrpc: '2.0', id, method: 'tools/call', params: { name: 'hook', arguments: before } });
  return async () => {
    await post('/hook', before);
    await post('/hook', { ...call, hook_event_name: 'PostToolUse', tool_response: { stdout: 'src' } });
  };
}
