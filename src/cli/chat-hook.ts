import { dirname } from 'node:path';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import type { Cli } from '../core/candidate';
import { withWatcher } from '../protocol/client';
import type { Environment } from '../system/environment';

/** Passes a chat's hook to the watcher of the repository at `root`, and gives what the hook should print. */
export async function relayChatHook(cli: Cli, root: string): Promise<string> {
  const payload = await json(process.stdin);
  const programs = dirname(fileURLToPath(import.meta.url));
  const output = await withWatcher({ cwd: root, env: process.env as Environment, programs, role: 'chat' }, (client) =>
    client.call('hook', { cli, payload }),
  );
  return output ? JSON.stringify(output) : '';
}
