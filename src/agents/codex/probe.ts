import { join } from 'node:path';
import { describeError } from '../../core/errors';
import type { Environment } from '../../system/environment';
import type { Repository } from '../../system/git';
import type { CliProbe } from '../agent';
import { broken, PROBE_LIMIT_MS, probeCli, probeKey } from '../program';
import { codexHome } from './chat';
import { withServer } from './temporary-server';
import { hooksAreOff, problemOf, readUserSetup, trustOf, type UserSetup } from './user-setup';

/** Asking takes a start of Codex's server. A stale answer does no harm, as each launch asks again. */
let lastGood: { key: string; probe: CliProbe } | undefined;

export async function probe(env: Environment, repository?: Repository): Promise<CliProbe> {
  const cwd = repository?.root ?? '/';
  const key =
    cwd + probeKey('codex', env, (own) => ['auth.json', 'config.toml'].map((name) => join(codexHome(own), name)));
  if (lastGood?.key === key) return lastGood.probe;
  let found: UserSetup | undefined;
  const probe = await probeCli('codex', env, async (program) => {
    const signal = AbortSignal.timeout(PROBE_LIMIT_MS);
    try {
      found = await withServer({ cwd, env, settings: {}, signal }, (connection) => readUserSetup(connection, cwd));
      return { problem: problemOf(found), notes: notes(found, repository) };
    } catch (error) {
      const output = signal.aborted ? `Its server gave no answer in ${PROBE_LIMIT_MS / 1000} s.` : describeError(error);
      return { problem: broken('codex', program, output), notes: [] };
    }
  });
  lastGood = probe.problem || found?.login !== 'present' ? undefined : { key, probe };
  return probe;
}

function notes(found: UserSetup, repository?: Repository): string[] {
  const servers = Object.keys(found.config.mcp_servers ?? {});
  const hooks = found.hooks.filter(({ enabled }) => enabled);
  return [
    found.login === 'unconfirmed' && 'Codex could not reach OpenAI just now, so its login was not checked.',
    'Codex seats start no sub-agents.',
    repository &&
      trustOf(found, [repository.root]) !== 'trusted' &&
      'You have not trusted this repository in Codex, so seats do not load its .codex settings.',
    servers.length > 0 && `Your Codex MCP servers run outside the sandbox: ${servers.join(', ')}.`,
    hooks.length > 0 && 'Your Codex hooks run outside the sandbox.',
    hooksAreOff(found) &&
      'Hooks are off in your Codex settings or policy, so Pair Watch cannot hold back a tool call or restart its watcher from a seat.',
  ].filter((note) => typeof note === 'string');
}
