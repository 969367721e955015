import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import * as z from 'zod';
import type { HeadlessRequest, HeadlessResult } from '../agent';
import { holdsAny, pathRules } from './confinement';
import { modelFailure } from './failure';
import { parseJson } from './json';
import { modelArguments } from './launch';
import { readUserSettings } from './user-settings';

/** `--restricted` ignores every settings file, so what the user needs to reach their model is passed again. */
const ACCESS_SETTINGS = /^(env|model|modelOverrides|apiKeyHelper|aws\w+|gcp\w+|forceLogin\w+)$/;

/** Nor does it load these. */
const INSTRUCTION_FILES = ['CLAUDE.md', '.claude/CLAUDE.md', 'AGENTS.md'];

const Line = z.object({
  type: z.string(),
  error: z.string().optional().catch(undefined),
  is_error: z.boolean().optional(),
  result: z.string().nullish(),
  errors: z.array(z.string()).optional(),
  structured_output: z.unknown().optional(),
});

export async function runHeadless(request: HeadlessRequest): Promise<HeadlessResult> {
  const folder = await mkdtemp(join(tmpdir(), 'pair-watch-'));
  try {
    const settings = join(folder, 'settings.json');
    await writeFile(settings, JSON.stringify(await headlessSettings(request)), { mode: 0o600 });
    const instructions = join(folder, 'instructions.md');
    await writeFile(instructions, await projectInstructions(request.cwd));
    return await run(request, ['--settings', settings, '--append-system-prompt-file', instructions]);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function headlessSettings({ env, cwd, readable, hidden }: HeadlessRequest): Promise<object> {
  const access = Object.entries(await readUserSettings(env)).filter(([key]) => ACCESS_SETTINGS.test(key));
  // Reads are confined to the working folders anyway, and a deny rule on a parent would close those too.
  const denied = hidden.filter((path) => !holdsAny(path, [cwd, ...readable]));
  return { ...Object.fromEntries(access), permissions: { deny: pathRules('Read', denied) } };
}

async function projectInstructions(cwd: string): Promise<string> {
  const texts = await Promise.all(INSTRUCTION_FILES.map((name) => readFile(join(cwd, name), 'utf8').catch(() => '')));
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
  const finished = await execa('claude', args, {
    cwd: request.cwd,
    env: request.env,
    extendEnv: false,
    input: request.prompt,
    lines: { stdout: true },
    timeout: request.timeoutMs,
    cancelSignal: request.signal,
    reject: false,
  });
  request.signal?.throwIfAborted();
  if (finished.timedOut) return failed(`Claude Code gave no answer in ${Math.round(request.timeoutMs / 1000)} s.`);
  if (finished.code) return failed(`Claude Code could not start: ${finished.originalMessage}`);

  const lines = finished.stdout.flatMap((line) => parseJson(Line, line) ?? []);
  const end = lines.findLast(({ type }) => type === 'result');
  if (!end) return failed(`Claude Code ended with no result. ${finished.stderr.slice(-2000)}`.trim());
  // Only the stream names the kind of error: the result has an HTTP status at most.
  const code = lines.findLast(({ type }) => type === 'assistant')?.error;
  if (end.is_error) return failed(end.result ?? end.errors?.join('\n'), code);
  if (end.structured_output === undefined) return { outcome: 'prose', text: end.result ?? '' };
  return { outcome: 'answered', answer: end.structured_output };
}

function failed(message: string | undefined, code?: string): HeadlessResult {
  return { outcome: 'failed', failure: modelFailure(code, message) };
}
