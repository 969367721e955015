import { execa } from 'execa';
import * as z from 'zod';
import { parseJson } from '../../core/json';
import { oneLine } from '../../core/text';
import type { Environment } from '../../system/environment';
import { ForgeError } from '../forge';

export interface Reply {
  status: number;
  headers: Map<string, string>;
  body: string;
}

/** The last reply for each address. A request that names its ETag costs nothing of the rate limit if it still holds. */
export type ReplyCache = Map<string, Reply>;

export interface Connection {
  env: Environment;
  signal?: AbortSignal;
  cache?: ReplyCache;
}

const TIMEOUT_MS = 120_000;
const MOST_PAGES = 30;
const MOST_CACHED = 500;
/** gh's exit code when it has no login. */
const NEEDS_LOGIN = 4;
const ESCAPES_FLAG = '--allow-escape-sequences';

export async function get<Value>(to: Connection, host: string, path: string, schema: z.ZodType<Value>): Promise<Value> {
  return parse(host, await read(to, host, path), schema);
}

/** Every page. `schema` picks a page's items. */
export async function list<Item>(
  to: Connection,
  host: string,
  path: string,
  schema: z.ZodType<Item[]>,
): Promise<Item[]> {
  const items: Item[] = [];
  for (let page = 1; page <= MOST_PAGES; page++) {
    const reply = await read(to, host, `${path}${path.includes('?') ? '&' : '?'}per_page=100&page=${page}`);
    const found = parse(host, reply, schema);
    items.push(...found);
    // A full page that has not changed may have gained a successor, of which its cached headers know nothing.
    if (found.length < 100 && !/rel="next"/.test(reply.headers.get('link') ?? '')) return items;
  }
  throw new ForgeError(
    'bad-reply',
    `${host} has more than ${MOST_PAGES} pages for ${path}.`,
    'Read it in the browser.',
  );
}

export async function send<Value>(
  to: Connection,
  host: string,
  [method, path]: ['POST' | 'PATCH', string],
  body: object,
  schema: z.ZodType<Value>,
): Promise<Value> {
  return parse(host, await call(to, host, path, ['--method', method, '--input', '-'], JSON.stringify(body)), schema);
}

/** A newer gh prints coloured text only with a flag that an older one does not know. */
export async function getText(to: Connection, host: string, path: string): Promise<string> {
  const { stdout } = await gh(to, ['api', '--help']);
  return (await call(to, host, path, stdout.includes(ESCAPES_FLAG) ? [ESCAPES_FLAG] : [])).body;
}

/** Only the exit code is read, and never the token. */
export async function hasLogin(env: Environment, host: string): Promise<boolean> {
  const options = { cwd: '/', env, extendEnv: false, stdio: 'ignore', timeout: 10_000, reject: false } as const;
  return !(await execa('gh', ['auth', 'token', '--hostname', host], options)).failed;
}

async function read(to: Connection, host: string, path: string): Promise<Reply> {
  const { cache } = to;
  const address = `${host}/${path}`;
  const known = cache?.get(address);
  const etag = known?.headers.get('etag');
  const fresh = await call(to, host, path, etag ? ['--header', `If-None-Match: ${etag}`] : []);
  const reply = fresh.status === 304 && known ? known : fresh;
  cache?.delete(address);
  if (reply.body) cache?.set(address, reply);
  if (cache && cache.size > MOST_CACHED) cache.delete([...cache.keys()][0] ?? '');
  return reply;
}

async function gh(
  { env, signal }: Connection,
  args: string[],
  input = '',
): Promise<Record<'stdout' | 'stderr', string> & { exitCode?: number }> {
  const { GH_FORCE_TTY: _, CLICOLOR_FORCE: __, GH_DEBUG: ___, ...plain } = env;
  const result = await execa('gh', args, {
    cwd: '/',
    env: { ...plain, GH_PROMPT_DISABLED: '1', GH_NO_UPDATE_NOTIFIER: '1', NO_COLOR: '1' },
    extendEnv: false,
    input,
    stripFinalNewline: false,
    cancelSignal: signal,
    timeout: TIMEOUT_MS,
    reject: false,
  });
  signal?.throwIfAborted();
  if (result.code === 'ENOENT')
    throw new ForgeError('missing-gh', 'The GitHub CLI (gh) was not found.', 'Install it and run gh auth login.');
  return result;
}

async function call(to: Connection, host: string, path: string, flags: string[], input?: string): Promise<Reply> {
  const { stdout, stderr, exitCode } = await gh(to, ['api', '--hostname', host, '--include', ...flags, path], input);
  if (exitCode === NEEDS_LOGIN) throw loggedOut(host);
  const [head, status, lines = ''] = /^HTTP\/\S+ (\d{3}).*\r?\n((?:.+\r?\n)*)\r?\n/.exec(stdout) ?? [];
  // A success with another exit code is a reply that broke off.
  if (!head || (Number(status) < 300 && exitCode !== 0))
    throw new ForgeError(
      'no-network',
      `gh could not reach ${host}: ${oneLine(stderr, 300) || 'no answer in time'}`,
      'Check the network and try again.',
    );
  const headers = [...lines.matchAll(/^([^:]+): (.*)\r?\n/gm)].map(
    ([, name = '', value = '']) => [name.toLowerCase(), value] as const,
  );
  const reply = { status: Number(status), headers: new Map(headers), body: stdout.slice(head.length) };
  if (reply.status >= 400) throw failureOf(host, path.split('?')[0] ?? path, reply);
  return reply;
}

function loggedOut(host: string): ForgeError {
  return new ForgeError('logged-out', `gh is not logged in to ${host}.`, `Run gh auth login --hostname ${host}.`);
}

const complaintSchema = z.object({
  message: z.string(),
  errors: z
    .array(
      z.union([
        z.string(),
        z.object({ message: z.string().optional(), field: z.string().optional(), code: z.string().optional() }),
      ]),
    )
    .optional(),
});

function failureOf(host: string, path: string, { status, headers, body }: Reply): ForgeError {
  if (status === 401) return loggedOut(host);
  const spent = headers.get('x-ratelimit-remaining') === '0';
  if (status === 429 || (status === 403 && (spent || headers.has('retry-after')))) {
    const wait = Number(headers.get('retry-after')) * 1000;
    const reset = spent ? Number(headers.get('x-ratelimit-reset')) * 1000 : 0;
    const retryAt = wait ? Date.now() + wait : reset || Date.now() + 60_000;
    const hint = `Try again after ${new Date(retryAt).toLocaleTimeString()}.`;
    return new ForgeError('rate-limit', `The rate limit of ${host} is used up.`, hint, retryAt);
  }
  const { message = '', errors = [] } = parseJson(complaintSchema, body) ?? {};
  const details = errors.map((each) =>
    typeof each === 'string' ? each : (each.message ?? `${each.field} ${each.code}`),
  );
  const said = oneLine([`HTTP ${status}`, message, ...details].filter(Boolean).join(': '), 400);
  if (status >= 500) return new ForgeError('no-network', `${host} is not working (${said}).`, 'Try again later.');
  const access = 'See with gh auth status that you are logged in with access to it.';
  if (status === 404 || status === 410) return new ForgeError('not-found', `${host} has no ${path}.`, access);
  if (status === 403) return new ForgeError('forbidden', `${host} refused ${path} (${said}).`, access);
  return new ForgeError('rejected', `${host} rejected the request (${said}).`, 'Put that right and try again.');
}

function parse<Value>(host: string, { body }: Reply, schema: z.ZodType<Value>): Value {
  const parsed = parseJson(schema, body);
  if (parsed !== undefined) return parsed;
  const what = body.trim() ? 'a reply that is not from the GitHub API' : 'an empty reply';
  throw new ForgeError('bad-reply', `${host} gave ${what}.`, 'Check any proxy in between, and try again.');
}
