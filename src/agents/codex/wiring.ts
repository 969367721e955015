import { lstat, readFile, writeFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { quote } from 'shell-quote';
import type { Candidate } from '../../core/candidate';
import { type Environment, loopbackUnproxied } from '../../system/environment';
import type { SeatSpec } from '../agent';
import { PLUGIN } from '../plugin/installer';
import { foldersAboveStart, startFolder } from '../start-folder';
import type { Settings } from './flags';
import { hookDefinitions, TOOL_SERVER } from './hooks';
import { seatPermissions } from './permissions';
import { trustedHooks, trustOf, type UserSetup } from './user-setup';

/** Codex's own limit for project instructions. */
const RULES_BYTES = 32 * 1024;

/** Everything goes in the server's flags, so it also holds for a thread that the person opens with /new. */
export async function seatSettings(spec: SeatSpec, found: UserSetup): Promise<Settings> {
  const trust = trustOf(found, [spec.worktree, spec.repository.root]);
  const unseen = !trust;
  // Started in a subfolder of its sandbox, Codex reads the rules of that folder alone.
  const unread = [...(trust === 'untrusted' ? [] : foldersAboveStart(spec)), ...(unseen ? [startFolder(spec)] : [])];
  const rules = await Promise.all(unread.map((folder) => rulesIn(folder, startFolder(spec))));
  const instructions = [found.config.developer_instructions, spec.instructions, ...rules];
  return {
    ...modelSettings(spec.candidate),
    ...seatPermissions(spec),
    approval_policy: 'never',
    developer_instructions: instructions.filter(Boolean).join('\n\n'),
    // Left open, the question is settled by Codex itself, which writes "trusted" into the user's settings.
    projects: unseen ? { [spec.repository.root]: { trust_level: 'untrusted' } } : undefined,
    'shell_environment_policy.set': {
      // Emptied, as a list of names to leave out would replace the user's own.
      ...Object.fromEntries(spec.confinement.hiddenVariables?.map((name) => [name, '']) ?? []),
      TMPDIR: spec.tempDir,
      ...spec.commandEnv,
    },
    // A sub-agent's work would lie in a transcript of its own.
    'agents.enabled': false,
    plugins: { [PLUGIN]: { enabled: false } },
    [`mcp_servers.${TOOL_SERVER}`]: {
      url: `http://127.0.0.1:${spec.endpoint.port}/mcp`,
      http_headers_helper: quote(['/bin/cat', await writeHeaders(spec)]),
      ...toolServerSettings,
    },
    hooks: trustedHooks(hookDefinitions(spec), found),
  };
}

export function modelSettings({ model, effort }: Candidate): Settings {
  return { model, model_reasoning_effort: effort };
}

export function serverEnvironment({ env, tempDir }: SeatSpec): Environment {
  // Codex makes its own TMPDIR writable to commands.
  return { ...reachingLoopback(env), TMPDIR: tempDir };
}

export function reachingLoopback(env: Environment): Environment {
  const proxied = Object.keys(env).some((name) => /^(http|all)_proxy$/i.test(name));
  return { ...env, ...(proxied && loopbackUnproxied(env)) };
}

/** Without the last, the model is told only that the server exists, and must search for its tools. */
export const toolServerSettings = {
  required: true,
  default_tools_approval_mode: 'approve',
  omit_tools_from: ['deferred'],
};

/** From a file, the token shows neither in `ps` nor in the environment of the seat's commands. */
async function writeHeaders({ privateDir, endpoint }: SeatSpec): Promise<string> {
  const file = join(privateDir, 'codex-headers.json');
  await writeFile(file, JSON.stringify({ Authorization: `Bearer ${endpoint.token}` }), { mode: 0o600 });
  return file;
}

/** Codex reads AGENTS.md in a repository that it has not seen, but not in one marked untrusted, as ours is. */
async function rulesIn(folder: string, cwd: string): Promise<string | undefined> {
  for (const file of ['AGENTS.override.md', 'AGENTS.md'].map((name) => join(folder, name))) {
    const name = relative(cwd, file);
    const stat = await lstat(file).catch(() => undefined);
    if (!stat) continue;
    // A link may lead to a file that the sandbox hides, so the model follows it from inside.
    if (!stat.isFile() || stat.size > RULES_BYTES)
      return `Read ${name} before you start: it holds this repository's rules.`;
    return `# This repository's ${name}\n\n${await readFile(file, 'utf8')}`;
  }
  return undefined;
}
