import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import { describeError } from '../../core/errors';
import { parseJson } from '../../core/json';
import type { LimitWindow } from '../../core/usage';
import type { HeadlessRequest, HeadlessResult } from '../agent';
import { requireCli, runToEnd } from '../program';
import { holdsAny, pathRules } from './confinement';
import { claude } from './descriptor';
import { withoutOverrides } from './environment';
import { modelFailure } from './failure';
import { modelArguments } from './launch';
import { tokensIn } from './records';
import { WINDOW_MINUTES } from './status-line';
import { readUserSettings } from './user-settings';

/** `--restricted` ignores every settings file, so what the user needs to reach their model is passed again. */
const ACCESS_SETTINGS =
  /^(model|modelOverrides|(apiKey|customHeaders|proxyAuth)Helper|inferenceIdpOidc|aws\w+|gcp\w+|forceLogin\w+)$/;

const Line = z.object({
  type: z.string(),
  error: z.string().optional().catch(undefined),
  is_error: z.boolean().optional(),
  result: z.string().nullish(),
  errors: z.array(z.string()).optional(),
  structured_output: z.unknown().optional(),
  usage: z.unknown().optional(),
  rate_limit_info: z
    .object({ unifiedWindows: z.record(z.string(), z.object({ utilization: z.number(), resetsAt: z.number() })) })
    .optional()
    .catch(undefined),
});

export async function runHeadless(request: HeadlessRequest): Promise<HeadlessResult> {
  const folder = await mkdtemp(join(tmpdir(), 'pair-watch-'));
  try {
    const settings = join(folder, 'settings.json');
    await writeFile(settings, JSON.stringify(await headlessSettings(request)), { mode: 0o600 });
    const instructions = join(folder, 'instructions.md');
    await writeFile(instructions, await projectInstructions(request.cwd));
    const servers = join(folder, 'mcp.json');
    const mcpServers = request.tools ? { review: { type: 'http', ...request.tools, alwaysLoad: true } } : {};
    await writeFile(servers, JSON.stringify({ mcpServers }), { mode: 0o600 });
    return await run(request, [
      '--mcp-config',
      servers,
      '--settings',
      settings,
      '--append-system-prompt-file',
      instructions,
    ]);
  } catch (error) {
    request.signal?.throwIfAborted();
    return failed(describeError(error));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function headlessSettings({ candidate, env, cwd, readable, hidden }: HeadlessRequest): Promise<object> {
  const user = await readUserSettings(env);
  const access = Object.entries(user).filter(([key]) => ACCESS_SETTINGS.test(key));
  // Reads are confined to the working folders anyway, and a deny rule on a parent would close those too.
  const denied = hidden.filter((path) => !holdsAny(path, [cwd, ...readable]));
  return {
    ...Object.fromEntries(access),
    env: withoutOverrides(user.env ?? {}, candidate),
    permissions: { allow: ['mcp__review'], deny: pathRules('Read', denied) },
  };
}

/** `--restricted` does not load these. */
async function projectInstructions(cwd: string): Promise<string> {
  const texts = await Promise.all(claude.files.rules.map((name) => readFile(join(cwd, name), 'utf8').catch(() => '')));
  return [...new Set(texts)].flatMap((text) => (text ? `Instructions from the project:\n\n${text}` : [])).join('\n\n');
}

async function run(request: HeadlessRequest, fileArguments: string[]): Promise<HeadlessResult> {
  const args = [
    ...['--print', '--output-format', 'stream-json', '--verbose', '--json-schema', JSON.stringify(request.schema)],
    ...['--restricted', '--tools', 'Read,Grep,Glob', '--strict-mcp-config', '--permission-mode', 'dontAsk'],
    ...['--no-session-persistence', ...fileArguments],
    ...request.readable.flatMap((path) => ['--add-dir', path]),
    ...modelArguments(request.candidate),
  ];
  const { cwd, prompt: input, timeoutMs, signal } = request;
  const program = requireCli('claude', withoutOverrides(request.env, request.candidate));
  const { stdout, failure = '' } = await runToEnd(program, args, { cwd, input, timeoutMs, signal });
  const lines = stdout.split('\n').flatMap((line) => parseJson(Line, line) ?? []);
  const end = lines.findLast(({ type }) => type === 'result');
  request.onUsage?.({ tokens: tokensIn(end?.usage), windows: windowsOf(lines) });
  if (!end) return failed(`Claude Code ended with no result. ${failure}`.trim());
  // Only the stream names the kind of error: the result has an HTTP status at most.
  const code = lines.findLast(({ type }) => type === 'assistant')?.error;
  if (end.is_error) return failed(end.result ?? end.errors?.join('\n'), code);
  if (end.structured_output === undefined) return { outcome: 'prose', text: end.result ?? '' };
  return { outcome: 'answered', answer: end.structured_output };
}

function windowsOf(lines: z.infer<typeof Line>[]): LimitWindow[] {
  const told = lines.findLast((line) => line.rate_limit_info)?.rate_limit_info?.unifiedWindows;
  return Object.entries(WINDOW_MINUTES).flatMap(([name, minutes]) => {
    const window = told?.[name];
    return window ? { minutes, usedPercent: window.utilization * 100, resetsAt: window.resetsAt * 1000 } : [];
  });
}

function failed(message: string | undefined, code?: string): HeadlessResult {
  return { outcome: 'failed', failure: modelFailure(code, message) };
}
