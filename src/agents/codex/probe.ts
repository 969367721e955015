import { execa } from 'execa';
import which from 'which';
import { describeError } from '../../core/errors';
import type { Environment } from '../../system/environment';
import type { Repository } from '../../system/git';
import type { CliProbe } from '../agent';
import { withServer } from './passing-server';
import { INSTALL, loggedOut, type Survey, survey, trustOf, versionProblem } from './survey';

const LIMIT_MS = 30_000;

export async function probe(env: Environment, repository?: Repository): Promise<CliProbe> {
  const path = env.PATH ? await which('codex', { path: env.PATH, nothrow: true }) : null;
  if (!path) {
    const remedy = `Install it with ${INSTALL}.`;
    return { notes: [], problem: { kind: 'missing', message: 'Codex is not on PATH.', remedy, command: INSTALL } };
  }
  const cwd = repository?.root ?? '/';
  let version: string | undefined;
  try {
    const { stdout } = await execa(path, ['--version'], { env, extendEnv: false, stdin: 'ignore', timeout: LIMIT_MS });
    version = /\d+\.\d+\.\d+\S*/.exec(stdout)?.[0];
    if (!version) throw new Error(`It printed no version: ${stdout}`);
    const problem = versionProblem(version);
    if (problem) return { path, version, problem, notes: [] };
    const signal = AbortSignal.timeout(LIMIT_MS);
    const found = await withServer({ cwd, env, settings: {}, signal }, (connection) => survey(connection, cwd));
    return { path, version, problem: found.loggedIn ? undefined : loggedOut, notes: notes(found, repository) };
  } catch (error) {
    const message = `${path} did not start. ${describeError(error)}`;
    const remedy = 'Run codex in a terminal, and mend what it reports.';
    return { path, version, problem: { kind: 'broken', message, remedy }, notes: [] };
  }
}

function notes(found: Survey, repository?: Repository): string[] {
  const servers = Object.keys(found.config.mcp_servers ?? {});
  const hooks = found.hooks.filter(({ enabled }) => enabled);
  return [
    'Codex seats start no sub-agents.',
    repository &&
      trustOf(found, [repository.root]) !== 'trusted' &&
      'You have not trusted this repository in Codex, so seats do not load its .codex settings.',
    servers.length > 0 && `Your Codex MCP servers run outside the sandbox: ${servers.join(', ')}.`,
    hooks.length > 0 && 'Your Codex hooks run outside the sandbox.',
    found.config.features?.hooks === false &&
      'Hooks are off in your Codex settings, so Pair Watch cannot hold back a tool call or restart its watcher from a seat.',
  ].filter((note) => typeof note === 'string');
}
