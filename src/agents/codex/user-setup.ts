import * as z from 'zod';
import type { Environment } from '../../system/environment';
import type { CliProblem } from '../agent';
import { type Connection, Refusal } from './connection';
import { policyProblem, type Requirements, readRequirements } from './policy';
import { withServer } from './temporary-server';

const table = z.record(z.string(), z.unknown());
/** What a seat's flags add to. The server's merged settings would show those flags again, so its layers are read. */
const extended = z.object({
  developer_instructions: z.string().optional(),
  projects: z.record(z.string(), z.object({ trust_level: z.string().optional() })).optional(),
});
const merged = z.object({
  mcp_servers: table.nullish(),
  features: z.object({ hooks: z.unknown().optional() }).nullish(),
});
const layer = z.object({
  name: z.object({ type: z.string() }),
  disabledReason: z.string().nullish(),
  config: extended.extend({ tui: table.optional() }).catch({}),
});
const hook = z.object({
  key: z.string(),
  source: z.string(),
  enabled: z.boolean(),
  currentHash: z.string(),
});
const account = z.object({ account: z.unknown().optional(), requiresOpenaiAuth: z.boolean() });

/** The user's Codex as it is set up for one folder. */
export interface UserSetup {
  config: z.infer<typeof merged> & z.infer<typeof extended>;
  /** The `tui` table, as the user wrote it. */
  tui: Record<string, unknown>;
  hooks: z.infer<typeof hook>[];
  requirements: Requirements;
  /** `unconfirmed`: OpenAI could not be reached, which may pass before it matters. */
  login: 'present' | 'absent' | 'expired' | 'unconfirmed';
}

export async function readUserSetup(connection: Connection, cwd: string): Promise<UserSetup> {
  const [read, listed, login, requirements] = await Promise.all([
    connection.ask(z.object({ config: merged, layers: z.array(layer) }), 'config/read', { cwd, includeLayers: true }),
    connection.ask(z.object({ data: z.array(z.object({ hooks: z.array(hook) })) }), 'hooks/list', { cwds: [cwd] }),
    readLogin(connection),
    readRequirements(connection),
  ]);
  // The first layer outranks the rest.
  const own = read.layers.filter(({ name, disabledReason }) => name.type !== 'sessionFlags' && !disabledReason);
  return {
    config: {
      ...read.config,
      developer_instructions: own.flatMap(({ config }) => config.developer_instructions ?? [])[0],
      projects: Object.assign({}, ...own.map(({ config }) => config.projects).reverse()),
    },
    tui: read.layers.find(({ name }) => name.type === 'user')?.config.tui ?? {},
    hooks: listed.data.flatMap(({ hooks }) => hooks),
    requirements,
    login,
  };
}

/** `codex login status` calls a working custom provider logged out. With a ChatGPT login, this call asks OpenAI. */
async function readLogin(connection: Connection, refused = false): Promise<UserSetup['login']> {
  try {
    const answer = await connection.ask(account, 'account/read', {});
    return answer.account || !answer.requiresOpenaiAuth ? 'present' : refused ? 'expired' : 'absent';
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // Codex drops a login that it could not refresh, and then answers that it has none.
    return refused ? 'unconfirmed' : readLogin(connection, true);
  }
}

export function hooksAreOff({ config, requirements }: UserSetup): boolean {
  return config.features?.hooks === false || Boolean(requirements.allowManagedHooksOnly);
}

/** As Codex would be with these hooks in its flags. */
export function setupWithHooks(hooks: object, cwd: string, env: Environment): Promise<UserSetup> {
  return withServer({ cwd, env, settings: { hooks, 'features.plugins': false } }, (connection) =>
    readUserSetup(connection, cwd),
  );
}

/** Codex runs a hook only if it is given the hash of its definition. */
export function trustedHooks(hooks: object, found: UserSetup): object {
  const ours = found.hooks.filter(({ source }) => source === 'sessionFlags');
  return {
    ...hooks,
    state: Object.fromEntries(ours.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }])),
  };
}

/** The user's own choice for the first of these folders that has one. */
export function trustOf({ config }: UserSetup, folders: string[]): string | undefined {
  return folders.map((folder) => config.projects?.[folder]?.trust_level).find(Boolean);
}

/** Why this Codex cannot serve, though it runs. */
export function problemOf({ login, requirements }: UserSetup): CliProblem | undefined {
  if (login !== 'absent' && login !== 'expired') return policyProblem(requirements);
  const message = login === 'expired' ? 'Your Codex login has expired.' : 'Codex is not logged in.';
  return { kind: 'logged-out', message, remedy: 'Run codex login.', command: 'codex login' };
}
