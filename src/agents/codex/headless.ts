import { describeError } from '../../core/errors';
import type { Usage } from '../../core/usage';
import type { HeadlessRequest, HeadlessResult } from '../agent';
import type { Connection } from './connection';
import { classifyFailure } from './failure';
import { assertPolicy, readingPolicy, readOnlyPermissions } from './permissions';
import { allowedPolicy } from './policy';
import { type CodexTurn, textInput } from './protocol';
import { relayOf } from './requests';
import { strictSchema, withoutAddedNulls } from './strict-schema';
import { withServer } from './temporary-server';
import { askForThread, replyOf } from './threads';
import { tokensOf, windowsOf } from './usage';
import { problemOf, readUserSetup } from './user-setup';
import { modelSettings, reachingLoopback, toolServerSettings } from './wiring';

/** Runs over the app-server, since `codex exec` gives its errors as bare text and does not show which profile holds. */
export async function runHeadless(request: HeadlessRequest): Promise<HeadlessResult> {
  const { candidate, cwd, env, readable, hidden, timeoutMs } = request;
  const settings = {
    ...modelSettings(candidate),
    ...readOnlyPermissions([cwd, ...readable], hidden),
    // All of these act outside the sandbox.
    features: { hooks: false, plugins: false, apps: false, memories: false },
    notify: [],
    web_search: 'disabled',
    'agents.enabled': false,
  };
  // Codex retries a refused connection for ever.
  const deadline = AbortSignal.timeout(timeoutMs);
  const signal = AbortSignal.any([deadline, ...(request.signal ? [request.signal] : [])]);
  const usage: Usage = { tokens: 0, windows: [] };
  try {
    return await withServer({ cwd, env: reachingLoopback(env), settings, signal }, (connection) =>
      ask(connection, request, usage),
    );
  } catch (error) {
    request.signal?.throwIfAborted();
    const message = deadline.aborted ? `Codex gave no answer in ${timeoutMs / 1000} seconds.` : describeError(error);
    return { outcome: 'failed', failure: { cause: 'other', message } };
  } finally {
    request.onUsage?.(usage);
  }
}

async function ask(
  connection: Connection,
  { cwd, prompt, schema, tools }: HeadlessRequest,
  usage: Usage,
): Promise<HeadlessResult> {
  const found = await readUserSetup(connection, cwd);
  const problem = problemOf(found);
  if (problem) {
    const cause = problem.kind === 'logged-out' ? 'authentication' : 'other';
    return { outcome: 'failed', failure: { cause, message: `${problem.message} ${problem.remedy}` } };
  }
  const mcp_servers = Object.fromEntries(
    Object.keys(found.config.mcp_servers ?? {}).map((name) => [name, { enabled: false }]),
  );
  // Not the seats' name for it, under which the person's settings may hold a server of another kind.
  const ours = tools && { review: { url: tools.url, http_headers: tools.headers, ...toolServerSettings } };
  const opened = await askForThread(connection, 'thread/start', {
    cwd,
    ...(await allowedPolicy(connection, readingPolicy)),
    ephemeral: true,
    config: { mcp_servers: { ...mcp_servers, ...ours } },
  });
  assertPolicy(opened, readingPolicy);

  const threadId = opened.thread.id;
  // A policy may let it ask for more, and nobody is there to allow that.
  connection.onRequest = (asked) => connection.reply(asked.id, relayOf(asked, new Map()).result([]));
  const completed = new Promise<CodexTurn>((resolve) => {
    connection.onNotification = ({ method, params }) => {
      if (method === 'thread/tokenUsage/updated') usage.tokens = tokensOf(params.tokenUsage.total);
      if (method === 'account/rateLimits/updated') usage.windows = windowsOf(params.rateLimits);
      if (method === 'turn/completed' && params.threadId === threadId) resolve(params.turn);
    };
  });
  await connection.call('turn/start', {
    threadId,
    input: textInput(prompt),
    outputSchema: strictSchema({ ...schema }),
  });
  const turn = await Promise.race([completed, connection.closed]);
  if (turn instanceof Error) throw turn;
  if (turn.status !== 'completed') return { outcome: 'failed', failure: classifyFailure(turn.error) };
  const text = replyOf(turn) ?? '';
  try {
    return { outcome: 'answered', answer: withoutAddedNulls(JSON.parse(text), { ...schema }) };
  } catch {
    return { outcome: 'prose', text };
  }
}
