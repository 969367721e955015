import { cp, mkdir, readdir, readlink, rm, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { parse } from 'smol-toml';
import * as z from 'zod';
import marketplace from '../../../.agents/plugins/marketplace.json';
import pluginHooks from '../../../.codex-plugin/hooks.json';
import servers from '../../../.codex-plugin/mcp.json';
import manifest from '../../../.codex-plugin/plugin.json';
import { normalizeText } from '../../core/text';
import { readIfPresent } from '../../system/configuration';
import type { Environment } from '../../system/environment';
import { type Installer, MARKETPLACE, PLUGIN, runCli } from '../plugin/installer';
import { codexHome } from './chat';
import type { Connection } from './connection';
import { withServer } from './temporary-server';
import { readUserSetup } from './user-setup';

const Config = z.object({
  features: z.object({ plugins: z.unknown().optional() }).optional(),
  marketplaces: z.record(z.string(), z.object({ source: z.string().optional() })).optional(),
  plugins: z.record(z.string(), z.object({ enabled: z.boolean().optional() })).optional(),
  hooks: z.object({ state: z.record(z.string(), z.unknown()).optional() }).optional(),
});

const settingsFile = (env: Environment): string => join(codexHome(env), 'config.toml');
const skillsFolder = (env: Environment): string => join(codexHome(env), 'skills');
const isOurHook = (key: string): boolean => key.startsWith(`${PLUGIN}:`);
const plugin = (env: Environment, ...args: string[]): Promise<void> =>
  runCli('codex', ['plugin', '--enable', 'plugins', ...args], env);

export const installer: Installer = {
  manifests: (version) => ({
    '.agents/plugins/marketplace.json': marketplace,
    '.codex-plugin/hooks.json': pluginHooks,
    '.codex-plugin/mcp.json': servers,
    '.codex-plugin/plugin.json': { ...manifest, version },
  }),
  settingsFile,
  read(text) {
    const { features, marketplaces, plugins } = Config.parse(parse(text));
    return {
      source: marketplaces?.[MARKETPLACE]?.source,
      enabled: plugins?.[PLUGIN]?.enabled === true,
      warning:
        features?.plugins === false
          ? 'Codex has features.plugins switched off, and loads ours only once you switch that on. pair-watch lead works without it.'
          : undefined,
    };
  },
  changes: (env) => [
    `Codex: add the plugin ${PLUGIN} (skills, an MCP server and hooks) and trust its hooks, under marketplaces, plugins and hooks.state in ${settingsFile(env)}.`,
    `Codex: link the skills into ${skillsFolder(env)}, so that they answer to their short names.`,
  ],

  async add(folder, env) {
    await plugin(env, 'marketplace', 'add', folder);
    await plugin(env, 'add', PLUGIN);
    await withServer({ cwd: '/', env, settings: { 'features.plugins': true } }, async (connection) => {
      const ours = (await readUserSetup(connection, '/')).hooks.filter(({ key }) => isOurHook(key));
      await setHookStates(
        connection,
        ours.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]),
      );
    });
    await linkSkills(folder, env);
  },

  async remove(folder, env) {
    await unlinkSkills(folder, env);
    const { marketplaces, plugins, hooks } = Config.parse(parse(normalizeText(readIfPresent(settingsFile(env)) ?? '')));
    const source = marketplaces?.[MARKETPLACE]?.source;
    if (source && source !== folder) return;
    if (plugins?.[PLUGIN]) await plugin(env, 'remove', PLUGIN);
    if (source) await plugin(env, 'marketplace', 'remove', MARKETPLACE);
    await rm(join(codexHome(env), 'plugins', 'cache', MARKETPLACE), { recursive: true, force: true });
    const trusted = Object.keys(hooks?.state ?? {}).filter(isOurHook);
    await withServer({ cwd: '/', env, settings: { 'features.plugins': false } }, (connection) =>
      setHookStates(
        connection,
        trusted.map((key) => [key, null]),
      ),
    );
  },
};

/** Codex's own writer keeps the person's comments and layout. A null removes the entry. */
async function setHookStates(connection: Connection, states: [string, object | null][]): Promise<void> {
  const edits = states.map(([key, value]) => ({ keyPath: `hooks.state."${key}"`, value, mergeStrategy: 'replace' }));
  if (edits.length > 0) await connection.call('config/batchWrite', { edits });
}

/** Under a plugin's manifest a skill answers only to `$pair-watch:NAME`, so the links lead to a copy beside it. */
const plainCopy = (folder: string): string => `${folder}-skills`;

async function linkSkills(folder: string, env: Environment): Promise<void> {
  await unlinkSkills(folder, env);
  await cp(join(folder, 'skills'), plainCopy(folder), { recursive: true });
  await mkdir(skillsFolder(env), { recursive: true });
  const taken = await readdir(skillsFolder(env));
  for (const name of await readdir(plainCopy(folder))) {
    if (!taken.includes(name)) await symlink(join(plainCopy(folder), name), join(skillsFolder(env), name));
  }
}

async function unlinkSkills(folder: string, env: Environment): Promise<void> {
  for (const name of await readdir(skillsFolder(env)).catch(() => [])) {
    const link = join(skillsFolder(env), name);
    if (dirname(await readlink(link).catch(() => '')) === plainCopy(folder)) await rm(link);
  }
  await rm(plainCopy(folder), { recursive: true, force: true });
}
