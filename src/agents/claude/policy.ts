import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import type { CliProblem } from '../agent';
import { forbidden } from '../program';
import { readSettings, type Settings } from './user-settings';

const FOLDER = process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code';

const Servers = z.array(z.object({ serverName: z.string().optional(), serverUrl: z.string().optional() })).catch([]);

/** What in an organisation's policy files would stop every seat. A policy sent from a server shows only at a start. */
export async function policyProblem(user: Settings): Promise<CliProblem | undefined> {
  const servers = join(FOLDER, 'managed-mcp.json');
  if (existsSync(servers)) return forbidden('claude', `${servers} allows no MCP server but its own`);
  const parts = (await readdir(join(FOLDER, 'managed-settings.d')).catch(() => [])).sort();
  const names = ['managed-settings.json', ...parts.map((name) => join('managed-settings.d', name))];
  const files = names.filter((name) => name.endsWith('.json')).map((name) => join(FOLDER, name));
  const managed = await Promise.all(files.map(readSettings));
  const isSet = (key: string): boolean => managed.findLast((each) => key in each)?.[key] === true;

  const noHooks = ['allowManagedHooksOnly', 'disableAllHooks'].find(isSet);
  if (noHooks) return forbidden('claude', `${noHooks} in ${FOLDER} switches off Pair Watch's hooks`);
  const lists = isSet('allowManagedMcpServersOnly') ? managed : [...managed, user];
  const allowed = lists.flatMap(({ allowedMcpServers }) => Servers.parse(allowedMcpServers));
  const mayBeOurs = allowed.some(
    ({ serverName, serverUrl = '' }) =>
      serverName === 'pair_watch' || /^(\*|http:\/\/(\*[:/]|\*$|127\.))/.test(serverUrl),
  );
  if (mayBeOurs || !managed.some(({ allowedMcpServers }) => allowedMcpServers)) return undefined;
  return forbidden('claude', `allowedMcpServers in ${FOLDER} lacks pair_watch, at http://127.0.0.1:*/mcp`);
}
