import { statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Command } from 'commander';
import { isInsideAgent } from '../agents/markers';
import { type ErrorKind, errorData, PairWatchError } from '../core/errors';
import { inert, oneLine } from '../core/text';
import type { Environment } from '../system/environment';
import type { CommandResult, Invocation } from './command';

export const programsFolder = dirname(fileURLToPath(import.meta.url));

const EXIT_CODES: Record<ErrorKind, number> = { failed: 1, input: 2, prerequisite: 2, refused: 2, timeout: 3 };
const CLEAR_LINE = '\r\x1b[K';

type Run = (invocation: Invocation, ...parameters: never[]) => Promise<CommandResult>;

/** A commander action that loads a command's code only when it is the one that runs. */
export function action<Name extends string = 'run'>(
  load: () => Promise<Record<NoInfer<Name>, Run>>,
  name = 'run' as Name,
): (...parameters: unknown[]) => Promise<void> {
  return async (...parameters) => {
    const invocation = invocationOf(parameters.pop() as Command);
    const { value, text, exitCode } = await (await load())
      [name](invocation, ...(parameters as never[]))
      .finally(() => invocation.progress(''));
    const output = invocation.json ? JSON.stringify(value, null, 2) : text;
    if (output) process.stdout.write(`${output}\n`);
    process.exitCode = exitCode;
  };
}

export function collect(value: string, earlier: string[]): string[] {
  return [...earlier, value];
}

export function reportError(thrown: unknown, json: boolean): void {
  const error = errorData(thrown);
  if (json) process.stdout.write(`${JSON.stringify({ error })}\n`);
  process.stderr.write(`${inert([`pair-watch: ${error.message}`, error.hint].filter(Boolean).join('\n'))}\n`);
  process.exitCode = EXIT_CODES[error.kind];
}

function invocationOf(command: Command): Invocation {
  const options = command.optsWithGlobals<{ C?: string; json?: boolean; yes?: boolean }>();
  const cwd = resolve(options.C ?? '.');
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    throw new PairWatchError('input', `${cwd} is not a folder.`, 'Give -C a folder of the repository.');
  const env = process.env as Environment;
  const json = options.json === true;
  let shown = '';
  const progress = (text: string): void => {
    if (json || text === shown) return;
    shown = text;
    if (process.stderr.isTTY) process.stderr.write(CLEAR_LINE + oneLine(text, (process.stderr.columns || 80) - 1));
    else if (text) process.stderr.write(`${oneLine(text, 200)}\n`);
  };
  return {
    cwd,
    env,
    json,
    programs: programsFolder,
    role: isInsideAgent(env) ? 'chat' : 'user',
    confirmed: options.yes === true,
    progress,
  };
}
