import { createReadStream } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import * as z from 'zod';
import type { Environment } from '../../system/environment';
import type { Chat, ChatRoute } from '../chat';
import { parseJson } from '../claude/json';

const Opening = z.object({ payload: z.object({ cwd: z.string() }) });

export const codexChats: ChatRoute = { find, calling: async ({ threadId }) => z.string().safeParse(threadId).data };

export function codexHome(env: Environment): string {
  return env.CODEX_HOME || join(env.HOME ?? homedir(), '.codex');
}

async function find(session: string, env: Environment): Promise<Chat | undefined> {
  if (!z.uuid().safeParse(session).success) return undefined;
  const folder = join(codexHome(env), 'sessions');
  const names = await readdir(folder, { recursive: true }).catch(() => []);
  const name = names.find((each) => each.endsWith(`-${session}.jsonl`));
  if (!name) return undefined;
  const transcript = join(folder, name);
  const input = createReadStream(transcript);
  const first = await createInterface({ input })[Symbol.asyncIterator]().next();
  input.destroy();
  const cwd = parseJson(Opening, first.value ?? '')?.payload.cwd;
  return cwd ? { cli: 'codex', session, transcript, cwd } : undefined;
}
