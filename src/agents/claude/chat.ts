import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import type { Environment } from '../../system/environment';
import { isAlive } from '../../system/processes';
import type { Chat, ChatRoute } from '../chat';
import { parseJson } from './json';
import { configFolder } from './user-settings';

const Running = z.object({
  pid: z.number(),
  sessionId: z.string(),
  cwd: z.string(),
  name: z.string().optional(),
  messagingSocketPath: z.string().optional(),
});
type Running = z.infer<typeof Running>;

export const claudeChats: ChatRoute = {
  find,
  // The variable keeps its first value after /clear, and the record does not.
  calling: async (_, env) =>
    (await runningChats(env)).find(({ pid }) => pid === process.ppid)?.sessionId ?? env.CLAUDE_CODE_SESSION_ID,
};

/** Claude Code's own record of each of its processes. One outlives a process that was killed. */
async function runningChats(env: Environment): Promise<Running[]> {
  const folder = join(configFolder(env), 'sessions');
  const names = (await readdir(folder).catch(() => [])).filter((name) => /^\d+\.json$/.test(name));
  const texts = await Promise.all(names.map((name) => readFile(join(folder, name), 'utf8').catch(() => '')));
  return texts.flatMap((text) => parseJson(Running, text) ?? []).filter(({ pid }) => isAlive(pid));
}

async function find(named: string, env: Environment): Promise<Chat | undefined> {
  const found = (await runningChats(env)).find(({ sessionId, name }) => sessionId === named || name === named);
  if (!found) return undefined;
  const { sessionId: session, cwd } = found;
  const projects = join(configFolder(env), 'projects');
  const fileIn = (folder: string): string => join(projects, folder, `${session}.jsonl`);
  const written = (await readdir(projects).catch(() => [])).map(fileIn).find((file) => existsSync(file));
  return { cli: 'claude', session, cwd, transcript: written ?? fileIn(cwd.replace(/[^A-Za-z0-9]/g, '-')) };
}
