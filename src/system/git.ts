import { realpath } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { execa } from 'execa';
import { PairWatchError } from '../core/errors';
import type { Environment } from './environment';

export interface Repository {
  /** The main checkout. */
  root: string;
  commonDir: string;
}

/** Where git runs, and the whole environment that it gets. */
export interface GitContext {
  cwd: string;
  env: Environment;
}

export interface GitOptions {
  input?: string | Uint8Array;
  signal?: AbortSignal;
  timeoutMs?: number;
}

export interface GitResult {
  exitCode: number;
  stdout: Buffer;
  stderr: string;
}

/** For commands whose exit code is an answer. Throws only when git did not run to an end. */
export async function tryGit({ cwd, env }: GitContext, args: string[], options: GitOptions = {}): Promise<GitResult> {
  const result = await execa('git', ['--no-optional-locks', '-C', cwd, ...args], {
    cwd: '/',
    env: { ...env, GIT_TERMINAL_PROMPT: '0' },
    extendEnv: false,
    input: options.input ?? '',
    encoding: 'buffer',
    stripFinalNewline: false,
    maxBuffer: 2 ** 30,
    cancelSignal: options.signal,
    timeout: options.timeoutMs,
    reject: false,
  });
  options.signal?.throwIfAborted();
  if (result.code === 'ENOENT')
    throw new PairWatchError('prerequisite', 'git was not found.', 'Install git 2.38 or later.');
  if (result.timedOut) throw new PairWatchError('timeout', `${nameOf(args)} gave no answer in time.`);
  if (result.exitCode === undefined)
    throw new PairWatchError('failed', result.shortMessage ?? `${nameOf(args)} was killed.`);
  const { buffer, byteOffset, byteLength } = result.stdout;
  return {
    exitCode: result.exitCode,
    stdout: Buffer.from(buffer, byteOffset, byteLength),
    stderr: Buffer.from(result.stderr).toString().trim(),
  };
}

/** The subcommand, which may follow options of git's own. */
function nameOf(args: string[]): string {
  return `git ${args.find((word, at) => !word.startsWith('-') && !/^-[cC]$/.test(args[at - 1] ?? ''))}`;
}

export async function gitBytes(context: GitContext, args: string[], options?: GitOptions): Promise<Buffer> {
  const { exitCode, stdout, stderr } = await tryGit(context, args, options);
  if (exitCode !== 0)
    throw new PairWatchError('failed', `${nameOf(args)} failed: ${stderr || stdout.toString().trim()}`);
  return stdout;
}

/** Standard output, less its final newline. */
export async function git(context: GitContext, args: string[], options?: GitOptions): Promise<string> {
  return (await gitBytes(context, args, options)).toString().replace(/\n$/, '');
}

/** The entries that a command run with `-z` prints. */
export async function gitList(context: GitContext, args: string[], options?: GitOptions): Promise<string[]> {
  return (await git(context, args, options)).split('\0').filter(Boolean);
}

export async function resolveRevision(context: GitContext, revision: string): Promise<string | undefined> {
  const { exitCode, stdout } = await tryGit(context, ['rev-parse', '--verify', '-q', '--end-of-options', revision]);
  return exitCode === 0 ? stdout.toString().trim() : undefined;
}

export async function isAncestor(context: GitContext, ancestor: string, descendant: string): Promise<boolean> {
  return (await tryGit(context, ['merge-base', '--is-ancestor', ancestor, descendant])).exitCode === 0;
}

export async function submodulesIn(context: GitContext, treeish: string): Promise<{ path: string; commit: string }[]> {
  if (!(await resolveRevision(context, `${treeish}:.gitmodules`))) return [];
  return (await gitList(context, ['ls-tree', '-r', '-d', '-z', treeish])).flatMap((entry) => {
    const [, commit, path] = /^160000 commit (\w+)\t(.*)$/s.exec(entry) ?? [];
    return commit && path ? [{ path, commit }] : [];
  });
}

/** The repository around a folder, and the checkout (main or linked) that holds the folder. */
export async function findRepository(context: GitContext): Promise<{ repository: Repository; checkout: string }> {
  const found = await tryGit(context, ['rev-parse', '--path-format=absolute', '--git-common-dir', '--show-toplevel']);
  const [gitDir, checkout] = found.stdout.toString().split('\n');
  if (found.exitCode !== 0 || !gitDir || !checkout) {
    const cause = /not a git repository/i.test(found.stderr) ? '' : ` (${found.stderr})`;
    throw new PairWatchError(
      'input',
      `${context.cwd} is not in a git repository${cause}.`,
      'Run this inside a repository, name one with -C, or make one with git init and a first commit.',
    );
  }
  const commonDir = await realpath(gitDir);
  // A submodule's or a bare repository's git directory does not lie in a checkout.
  return { repository: { root: basename(commonDir) === '.git' ? dirname(commonDir) : checkout, commonDir }, checkout };
}

export const NETWORK_TIMEOUT_MS = 300_000;

/** Brings objects, and neither tags nor a FETCH_HEAD. */
export function fetchObjects(context: GitContext, ...args: string[]): ReturnType<typeof tryGit> {
  const flags = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules'];
  return tryGit(context, ['fetch', ...flags, ...args], { timeoutMs: NETWORK_TIMEOUT_MS });
}
