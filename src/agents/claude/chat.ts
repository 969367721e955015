import { once } from 'node:events';
import { readdir, readFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';
import * as z from 'zod';
import { PairWatchError } from '../../core/errors';
import { parseJson } from '../../core/json';
import type { Environment } from '../../system/environment';
import { isAlive } from '../../system/processes';
import type { Message, SeatEvent } from '../agent';
import type { Chat, ChatId, ChatRoute, LeadSpec } from '../chat';
import { PLUGIN } from '../plugin/installer';
import { type Follower, followLines } from '../transcript/follow';
import { lastLines } from '../transcript/lines';
import { inboxLine } from './inbox';
import { asTyped, factsOf, type TimedFact } from './records';
import { toolCall } from './tool-calls';
import { subagentFiles } from './transcript';
import { configFolder, findTranscript } from './user-settings';

const Running = z.object({
  pid: z.number(),
  sessionId: z.string(),
  cwd: z.string(),
  name: z.string().optional(),
  messagingSocketPath: z.string().optional(),
});
type Running = z.infer<typeof Running>;

export const chats: ChatRoute = {
  find,
  post,
  follow,
  repliedSince,
  leadArguments,
  toolCall: ({ tool_use_id: id, tool_name: name, tool_input: input, cwd }) => toolCall({ id, name, input }, cwd),
  asksAbout: 'mcp__plugin_pair-watch_pair_watch__',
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
  const found = (await runningChats(env)).filter(({ sessionId, name }) => sessionId === named || name === named);
  if (!found[0]) return undefined;
  const { sessionId: session, cwd } = found[0];
  if (found.some(({ sessionId }) => sessionId !== session)) {
    const hint = 'Type /status in the one that you mean, and give its session id.';
    throw new PairWatchError('input', `Several open chats are named "${named}".`, hint);
  }
  const toCome = join(configFolder(env), 'projects', cwd.replace(/[^A-Za-z0-9]/g, '-'), `${session}.jsonl`);
  return { cli: 'claude', session, cwd, transcript: (await findTranscript(env, session)) ?? toCome };
}

async function post({ session }: ChatId, { id, text }: Message, env: Environment): Promise<void> {
  const socket = (await runningChats(env)).find(({ sessionId }) => sessionId === session)?.messagingSocketPath;
  if (!socket)
    throw new PairWatchError(
      'failed',
      'The Claude Code chat is not open.',
      `Reopen it with claude --resume ${session}.`,
    );
  // Claude Code drops a message that repeats the one before it.
  const line = inboxLine(id, `${text}\n\n(message ${id.slice(0, 8)})`);
  await once(connect(socket).resume().end(line), 'finish');
}

function follow({ transcript }: Chat, listener: (event: SeatEvent, at: number) => void): Follower {
  let reply: string | undefined;
  const eventOf = (fact: TimedFact): SeatEvent | undefined => {
    if (fact.kind === 'reply') reply = fact.text || reply;
    if (fact.kind === 'delivered') return { type: 'message-delivered', id: fact.id };
    if (fact.kind === 'typed') return { type: 'human-typed', id: fact.id, text: asTyped(fact) };
    if (fact.kind === 'turn-began') return { type: 'turn-started', by: fact.by };
    if (fact.kind === 'interrupted') return { type: 'turn-ended', outcome: 'interrupted' };
    if (fact.kind === 'failure') return { type: 'turn-ended', outcome: 'failed', failure: fact.failure };
    const over = fact.kind === 'turn-over' && !fact.agentsRunning;
    return over ? { type: 'turn-ended', outcome: 'completed', reply } : undefined;
  };
  return followLines(transcript, {
    onLine(line) {
      for (const fact of factsOf(line)) {
        const event = eventOf(fact);
        if (event) listener(event, fact.at);
      }
    },
  });
}

/** Each part of a reply is a record of its own, and may be written after the result of an earlier part. */
async function repliedSince(transcript: string, time: number): Promise<boolean> {
  const files = [transcript, ...(await subagentFiles(transcript))];
  const lines = (await Promise.all(files.map((file) => lastLines(file, time)))).flat();
  const parts = lines.flatMap(factsOf).filter((fact) => fact.kind === 'reply');
  const begun = new Set(parts.filter(({ at }) => at <= time).map(({ messageId }) => messageId));
  return parts.some(({ messageId }) => !begun.has(messageId));
}

async function leadArguments({ plugin, goal }: LeadSpec): Promise<string[]> {
  const settings = {
    crossSessionInbound: 'accept',
    showTurnDuration: true,
    enabledPlugins: { [PLUGIN]: false },
  };
  return [
    '--plugin-dir',
    plugin,
    '--settings',
    JSON.stringify(settings),
    '--',
    `/pair-watch:pair-watch ${goal}`.trim(),
  ];
}
