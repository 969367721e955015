import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { CheckResult, Grant } from '../core/verification';
import { resolveRevision } from '../system/git';
import { staysInside } from '../system/sandbox/mounts';
import { runLogged } from './command';
import { seatCommandContext } from './confinement';
import { ignoredFiles, rememberCopies } from './copied-files';
import { detectProject } from './detect';
import { gitStandIn } from './git-stand-in';
import { linkOwnDownloads } from './packages/own-caches';
import { repositoryGit } from './private-index';
import type { RepoContext, RunSettings } from './repo-context';
import { gitDirOf } from './snapshot';

export interface SetupRequest {
  /** A seat's worktree. */
  directory: string;
  id: string;
  run: RunSettings;
  logFile: string;
  signal?: AbortSignal;
  onLine?(line: string): void;
  /** Set if the packages are there already. */
  provided?: { rest?: string };
}

export type SetupResult =
  { ok: true } | { ok: false; command: string; message: string; outputTail: string; grant?: Grant };

/** Hook installers write to the repository, which a worktree shares with the user's checkout. */
const NO_HOOK_INSTALL = { HUSKY: '0', LEFTHOOK: '0', SKIP_INSTALL_SIMPLE_GIT_HOOKS: '1' };

/** Returns the files that it copied. A link is copied as its content, so that no write reaches the original. */
export async function copyIgnoredFiles(repo: RepoContext, globs: string[], destination: string): Promise<string[]> {
  const copied: string[] = [];
  const names = await ignoredFiles(repo, globs);
  rememberCopies(repo, names);
  for (const name of names) {
    const [from, to] = [join(repo.repository.root, name), join(destination, name)];
    if (!existsSync(from) || !(await staysInside(dirname(to), destination))) continue;
    await rm(to, { recursive: true, force: true });
    await cp(from, to, { recursive: true, dereference: true, preserveTimestamps: true });
    copied.push(name);
  }
  return copied;
}

export async function runSetup(repo: RepoContext, request: SetupRequest): Promise<SetupResult> {
  const { run, directory, provided } = request;
  const links = linkOwnDownloads(repo, run, 'seats', directory);
  if (provided && !provided.rest) return links.then(() => ({ ok: true }));
  const [command] = await Promise.all([run.setup ?? detectSetup(repo, directory), links]);
  return runForSeat(repo, request, 'Set-up', command);
}

export function runTeardown(repo: RepoContext, request: SetupRequest): Promise<SetupResult> {
  return runForSeat(repo, request, 'Teardown', request.run.teardown);
}

export function describeFailure(step: string, { command, obstacle, exitCode }: CheckResult): string {
  return `${step} (${command}) ${obstacle ? `did not finish. ${obstacle.message}` : `failed with exit code ${exitCode}.`}`;
}

async function detectSetup(repo: RepoContext, worktree: string): Promise<string | undefined> {
  const head = await resolveRevision({ cwd: await gitDirOf(repo, worktree), env: repo.env }, 'HEAD');
  return head && (await detectProject(repositoryGit(repo), head)).setup;
}

async function runForSeat(
  repo: RepoContext,
  request: SetupRequest,
  step: string,
  command?: string,
): Promise<SetupResult> {
  if (!command) return { ok: true };
  const { directory, id, run, logFile, signal, onLine } = request;
  const { commonDir } = repo.repository;
  await mkdir(repo.places.temp, { recursive: true, mode: 0o700 });
  const tempDir = await mkdtemp(join(repo.places.temp, 'setup-'));
  try {
    const commandContext = await seatCommandContext(repo, { worktree: directory, tempDir, id, run }, 'setup');
    const env = Object.entries(repo.env).filter(
      ([name]) => !commandContext.confinement.hiddenVariables?.includes(name),
    );
    const result = await runLogged(repo, {
      command,
      script: request.provided?.rest,
      cwd: directory,
      env: { ...Object.fromEntries(env), ...NO_HOOK_INSTALL, ...(await gitStandIn(repo, tempDir)) },
      commandContext,
      // For an installer that finds the folder without asking git.
      scratch: [join(commonDir, 'hooks')],
      logFile,
      signal,
      onLine,
    });
    if (result.outcome === 'pass') return { ok: true };
    const grant = result.obstacle?.kind === 'denied' ? result.obstacle.grant : undefined;
    return { ok: false, command, message: describeFailure(step, result), outputTail: result.outputTail, grant };
  } finally {
    await rm(tempDir, { recursive: true, force: true });
  }
}
