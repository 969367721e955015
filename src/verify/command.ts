import { mkdir, realpath, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { readTestSummary, reportsFailure } from '../audit/runner-output';
import type { CheckResult, Obstacle, Outcome } from '../core/verification';
import type { Environment } from '../system/environment';
import { type CommandEnd, runConfined } from '../system/sandbox';
import { hangWatch } from './checks/hang';
import type { TestPlan } from './checks/plan';
import type { CommandContext } from './confinement';
import { findDenial } from './denial';
import { loggable } from './outgoing';
import type { RepoContext } from './repo-context';
import { askForResults, readResults } from './results/collect';

const DEFAULT_TIMEOUT_SECONDS = 20 * 60;
const TAIL_LINES = 60;
const TAIL_CHARACTERS = 6000;

export type CommandRun = CheckResult & {
  outcome: Outcome;
  /** It left something in the checkout that a later check might need. */
  builds?: boolean;
};

export interface LoggedCommand {
  command: string;
  /** What is run, where `command` is only a name for it, as it is for a hook. */
  script?: string;
  cwd: string;
  /** The surroundings' own variables are added to these. */
  env: Environment;
  commandContext: CommandContext;
  logFile: string;
  /** Put at the top of the log. */
  notes?: string[];
  scratch?: string[];
  timeoutSeconds?: number;
  /** How the command runs its tests, where that is known. */
  plan?: TestPlan;
  /** A folder that the command can write. With it, the runner is asked for each test's result. */
  resultsFolder?: string;
  signal?: AbortSignal;
  /** Is told the newest whole line of output about once a second, without secrets. */
  onLine?(line: string): void;
}

/** Runs one command confined, logs it without secrets, and tells a failure from a run that was stopped. */
export async function runLogged(repo: RepoContext, request: LoggedCommand): Promise<CommandRun> {
  const { command, cwd, commandContext, logFile, scratch, signal, plan, resultsFolder, onLine, notes = [] } = request;
  const seconds = request.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS;
  const isFree = commandContext.confinement.grants.some(
    (grant) => grant.kind === 'unconfined' && grant.command === command,
  );
  const confinement = isFree ? { ...commandContext.confinement, mode: 'off' as const } : commandContext.confinement;
  const env = { ...request.env, ...commandContext.commandEnv };
  const hang = hangWatch(plan, request.timeoutSeconds !== undefined);
  const plain = { command: request.script ?? command, env };
  const end = await runConfined({
    ...(resultsFolder ? await askForResults(resultsFolder, plain.command, env, plan) : plain),
    cwd,
    confinement,
    scratch,
    timeoutMs: seconds * 1000,
    hasHung: hang.hasHung,
    onOutput: onLine && ((text) => onLine(lastLine(loggable(repo, stripVTControlCharacters(text), env)))),
    signal,
  });

  const output = loggable(repo, stripVTControlCharacters([...notes, end.output].join('\n')), env);
  await mkdir(dirname(logFile), { recursive: true });
  await writeFile(logFile, output);
  const outputTail = output.slice(-TAIL_CHARACTERS).trimEnd().split('\n').slice(-TAIL_LINES).join('\n');
  // A test is called the same in every checkout.
  const folders = [await realpath(cwd).catch(() => cwd), cwd];
  const relative = (text: string): string => folders.reduce((rest, folder) => rest.replaceAll(`${folder}/`, ''), text);
  const tests = readTestSummary(relative(output));
  const clean = (text: string): string => relative(loggable(repo, text, env));
  const results = resultsFolder ? await readResults(resultsFolder, relative(output), tests, clean) : undefined;
  const result = { command, durationMs: end.durationMs, logFile, outputTail, results };
  const hasFailed = reportsFailure(output, tests) || (!tests && !!results?.some(({ status }) => status === 'failed'));
  if (end.kind === 'timeout' && hang.isSettled(output))
    return { ...result, outcome: hasFailed ? 'fail' : 'pass', tests, hung: true };
  if (end.kind !== 'exited') return { ...result, outcome: 'did-not-run', obstacle: interruption(end, seconds) };

  const { exitCode } = end;
  if (exitCode === 0) return { ...result, outcome: hasFailed ? 'fail' : 'pass', exitCode, tests };
  const obstacle =
    findDenial(repo, { command, output, confinement, failedTests: tests?.failed }) ??
    (tests?.failed ? undefined : missingCommand(exitCode, outputTail));
  return { ...result, outcome: obstacle ? 'did-not-run' : 'fail', exitCode, tests, obstacle };
}

/** A line that is still being written could end in half a secret. */
function lastLine(output: string): string {
  const lines = output.slice(-TAIL_CHARACTERS).split(/[\r\n]/);
  return lines.slice(0, -1).findLast((line) => line.trim()) ?? '';
}

function interruption(end: CommandEnd, limit: number): Obstacle {
  if (end.kind === 'no-sandbox') return { kind: 'no-sandbox', message: end.message };
  const seconds = Math.min(limit, Math.ceil(end.durationMs / 1000));
  return { kind: 'timeout', message: `It was stopped after ${seconds} seconds.`, seconds };
}

function missingCommand(exitCode: number, outputTail: string): Obstacle | undefined {
  const complaint =
    exitCode === 127
      ? /^.*(not found|No such file or directory).*$/m
      : /^(\S*python[\d.]*: No module named \S+|error: no such command: .*|make.*: \S+: (No such file or directory|Command not found))$/m;
  const line = complaint.exec(outputTail)?.[0];
  return line === undefined
    ? undefined
    : { kind: 'command-missing', message: `A command is missing: ${line.trim().replace(/\.?$/, '.')}` };
}
