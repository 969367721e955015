import * as z from 'zod';
import { byVersion } from '../../core/version';
import type { CliProbe } from '../agent';
import type { Connection } from './connection';

export const OLDEST_VERSION = '0.177.0';

const table = z.record(z.string(), z.unknown());
const config = z.object({
  developer_instructions: z.string().nullish(),
  projects: z.record(z.string(), z.object({ trust_level: z.string().nullish() })).nullish(),
  mcp_servers: table.nullish(),
  features: z.object({ hooks: z.unknown().optional() }).nullish(),
});
const layer = z.object({ name: z.object({ type: z.string() }), config: z.object({ tui: table.optional() }) });
const hook = z.object({
  key: z.string(),
  source: z.string(),
  enabled: z.boolean(),
  currentHash: z.string(),
  trustStatus: z.string(),
});
const account = z.object({ account: z.unknown().optional(), requiresOpenaiAuth: z.boolean() });

/** The user's Codex as it is set up for one folder. */
export interface Survey {
  config: z.infer<typeof config>;
  /** The `tui` table, as the user wrote it. */
  tui: Record<string, unknown>;
  hooks: z.infer<typeof hook>[];
  loggedIn: boolean;
}

export async function survey(connection: Connection, cwd: string): Promise<Survey> {
  const [read, listed, login] = await Promise.all([
    connection.ask(z.object({ config, layers: z.array(layer) }), 'config/read', { cwd, includeLayers: true }),
    connection.ask(z.object({ data: z.array(z.object({ hooks: z.array(hook) })) }), 'hooks/list', { cwds: [cwd] }),
    connection.ask(account, 'account/read', {}),
  ]);
  return {
    config: read.config,
    tui: read.layers.find(({ name }) => name.type === 'user')?.config.tui ?? {},
    hooks: listed.data.flatMap(({ hooks }) => hooks),
    // `codex login status` calls a working custom provider logged out.
    loggedIn: Boolean(login.account) || !login.requiresOpenaiAuth,
  };
}

/** The user's own choice for the first of these folders that has one. */
export function trustOf({ config }: Survey, folders: string[]): string | undefined {
  return folders.map((folder) => config.projects?.[folder]?.trust_level).find(Boolean) ?? undefined;
}

export const loggedOut: NonNullable<CliProbe['problem']> = {
  kind: 'logged-out',
  message: 'Codex is not logged in.',
  remedy: 'Run codex login.',
  command: 'codex login',
};

export const INSTALL = 'npm install -g @openai/codex@latest';

export function versionProblem(version: string): CliProbe['problem'] {
  if (byVersion(version, OLDEST_VERSION) >= 0) return undefined;
  return {
    kind: 'unsupported',
    message: `Codex ${version} is too old: Pair Watch needs ${OLDEST_VERSION} or later.`,
    remedy: `Update it with ${INSTALL}.`,
    command: INSTALL,
  };
}
