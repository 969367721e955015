import { existsSync, statSync } from 'node:fs';
import { execa } from 'execa';
import { type Cli, cliTitles, descriptors } from '../core/candidate';
import { PairWatchError } from '../core/errors';
import { oneLine } from '../core/text';
import { byVersion } from '../core/version';
import { type CliProgram, chosenPath, findCli } from '../system/cli-paths';
import type { Environment } from '../system/environment';
import { userPlaces } from '../system/places';
import { endProcessTree } from '../system/processes';
import type { Pane } from '../system/tmux';
import type { CliProbe, CliProblem } from './agent';

const installCommand = (cli: Cli): string => `npm install -g ${descriptors[cli].release.package}@latest`;
export const PROBE_LIMIT_MS = 30_000;

export function requireCli(cli: Cli, env: Environment): CliProgram {
  const program = findCli(cli, env);
  if (!program) throw refusal(missing(cli, env));
  return program;
}

export function refusal({ message, remedy }: CliProblem): PairWatchError {
  return new PairWatchError('prerequisite', message, remedy);
}

/** Finds the CLI and asks its version. `further` looks at one that is there; an old or broken one outranks its answer. */
export async function probeCli(
  cli: Cli,
  env: Environment,
  further: (program: CliProgram) => Promise<Pick<CliProbe, 'problem' | 'notes'>>,
): Promise<CliProbe> {
  const program = findCli(cli, env);
  if (!program) return { problem: missing(cli, env), notes: [] };
  const { path } = program;
  const [{ stdout, failure }, found] = await Promise.all([runToEnd(program, ['--version']), further(program)]);
  const version = failure ? undefined : /\d+\.\d+\.\d+\S*/.exec(stdout)?.[0];
  const problem = version
    ? tooOld(cli, program, version)
    : broken(cli, program, failure ?? `It printed no version: ${stdout}`);
  return problem ? { path, version, problem, notes: [] } : { path, version, ...found };
}

/** For remembering a probe. It changes with an update of the CLI, its environment, or an edit of one of its `files`. */
export function probeKey(cli: Cli, given: Environment, files: (env: Environment) => string[]): string {
  const { path, env = given } = findCli(cli, given) ?? {};
  const changed = [path ?? '', ...files(env)].map((file) => existsSync(file) && statSync(file).ctimeMs);
  return JSON.stringify([path, changed, Object.entries(env).sort()]);
}

function tooOld(cli: Cli, { path, env }: CliProgram, version: string): CliProblem | undefined {
  const { oldest, updateCommand: update = installCommand(cli) } = descriptors[cli].release;
  if (byVersion(version, oldest) >= 0) return undefined;
  return {
    kind: 'unsupported',
    message: `${cliTitles[cli]} ${version} at ${path} is too old: a seat needs ${oldest} or later.`,
    remedy: `Update it with ${update}. If you have a newer one, ${setPath(cli, env)}`,
    command: update,
  };
}

export function broken(cli: Cli, { path, env }: CliProgram, output: string): CliProblem {
  return {
    kind: 'broken',
    message: `${cliTitles[cli]} at ${path} did not start. ${oneLine(output, 1000)}`,
    remedy: `Mend it, or install it again with ${installCommand(cli)}. If it runs in your terminal, ${setPath(cli, env)}`,
  };
}

export function forbidden(cli: Cli, cause: string): CliProblem {
  return {
    kind: 'forbidden',
    message: `Your organisation's policy keeps ${cliTitles[cli]} from being a seat: ${cause}.`,
    remedy: 'Ask your administrator to change that, or use another CLI.',
  };
}

function missing(cli: Cli, env: Environment): CliProblem {
  const chosen = chosenPath(cli, env);
  if (chosen) {
    const message = `${cliTitles[cli]} is not at ${chosen}, or that file cannot be run.`;
    return { kind: 'missing', message, remedy: `Remove the setting, or ${setPath(cli, env)}` };
  }
  const install = installCommand(cli);
  return {
    kind: 'missing',
    message: `${cliTitles[cli]} is not on PATH.`,
    remedy: `Install it with ${install}. If it runs in your terminal, ${setPath(cli, env)}`,
    command: install,
  };
}

function setPath(cli: Cli, env: Environment): string {
  return `set "${cli}Path" in ${userPlaces(env).configFile} to its full path, which \`command -v ${cli}\` prints.`;
}

export function describeExit(cli: Cli, pane: Pane | undefined): string {
  if (!pane) return `${cliTitles[cli]}'s tmux session has ended.`;
  if (pane.exitSignal) return `${cliTitles[cli]} was killed by signal ${pane.exitSignal}.`;
  return `${cliTitles[cli]} exited${pane.exitStatus ? ` with status ${pane.exitStatus}` : ''}.`;
}

interface Run {
  cwd?: string;
  input?: string;
  timeoutMs?: number;
  signal?: AbortSignal;
}

/**
 * `failure` holds what a run that went wrong had to say. Throws only when aborted. The whole process tree is ended,
 * because the child of a wrapper script would otherwise keep the output open for ever.
 */
export async function runToEnd(
  { path, env }: CliProgram,
  args: string[],
  { cwd = '/', input = '', timeoutMs = PROBE_LIMIT_MS, signal }: Run = {},
): Promise<{ stdout: string; failure?: string; timedOut: boolean }> {
  signal?.throwIfAborted();
  const child = execa(path, args, { cwd, env, extendEnv: false, input, reject: false });
  let timedOut = false;
  const end = async (): Promise<void> => {
    await endProcessTree(child.pid ?? 0);
    for (const stream of [child.stdout, child.stderr]) stream.destroy();
  };
  const timer = setTimeout(() => {
    timedOut = true;
    void end();
  }, timeoutMs);
  signal?.addEventListener('abort', end);
  const { stdout = '', stderr, failed, shortMessage } = await child;
  clearTimeout(timer);
  signal?.removeEventListener('abort', end);
  signal?.throwIfAborted();
  const said = stderr?.slice(-2000);
  if (timedOut) return { stdout, timedOut, failure: `It gave no answer in ${timeoutMs / 1000} s. ${said}`.trim() };
  return { stdout, timedOut, failure: failed ? said || stdout.slice(-2000) || shortMessage : undefined };
}
