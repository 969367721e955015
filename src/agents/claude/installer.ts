import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';
import marketplace from '../../../.claude-plugin/marketplace.json';
import manifest from '../../../skills/.claude-plugin/plugin.json';
import { readIfPresent } from '../../system/configuration';
import type { Environment } from '../../system/environment';
import { type Installer, MARKETPLACE, PLUGIN, type PluginStatus, runCli } from '../plugin/installer';
import { configFolder } from './user-settings';

const Settings = z.object({
  enabledPlugins: z.record(z.string(), z.unknown()).optional(),
  extraKnownMarketplaces: z.record(z.string(), z.object({ source: z.record(z.string(), z.unknown()) })).optional(),
});
const OUR_KEYS = Object.keys(Settings.shape);

const settingsFile = (env: Environment): string => join(configFolder(env), 'settings.json');
const plugin = (env: Environment, ...args: string[]): Promise<void> => runCli('claude', ['plugin', ...args], env);
const parse = (text = ''): Record<string, object> => JSON.parse(text.trim() || '{}');

export const installer: Installer = {
  // In the repository the plugin is the skills folder, since Claude Code would install the root's npm packages.
  manifests: (version) => ({
    '.claude-plugin/marketplace.json': {
      ...marketplace,
      plugins: marketplace.plugins.map((each) => ({ ...each, source: './' })),
    },
    '.claude-plugin/plugin.json': { ...manifest, skills: undefined, version },
  }),
  settingsFile,
  read,
  changes: (env) => [
    `Claude Code: add the plugin ${PLUGIN} (skills, an MCP server and hooks), under ${OUR_KEYS.join(' and ')} in ${settingsFile(env)}.`,
  ],

  async add(folder, env) {
    const { source, enabled } = read(readIfPresent(settingsFile(env)));
    await (source ? plugin(env, 'marketplace', 'update', MARKETPLACE) : plugin(env, 'marketplace', 'add', folder));
    await plugin(env, enabled ? 'update' : 'install', PLUGIN);
  },

  async remove(folder, env, before) {
    const file = settingsFile(env);
    if (read(readIfPresent(file)).source !== folder) return;
    // This uninstalls the marketplace's plugin too.
    await plugin(env, 'marketplace', 'remove', MARKETPLACE);
    await rm(join(configFolder(env), 'plugins', 'cache', MARKETPLACE), { recursive: true, force: true });
    const isLeftOver = ([key, value]: [string, object]): boolean =>
      OUR_KEYS.includes(key) && !(key in parse(before)) && Object.keys(value).length === 0;
    const kept = Object.entries(parse(readIfPresent(file))).filter((entry) => !isLeftOver(entry));
    await writeFileAtomic(file, `${JSON.stringify(Object.fromEntries(kept), null, 2)}\n`);
  },
};

function read(text?: string): PluginStatus {
  const { enabledPlugins, extraKnownMarketplaces } = Settings.parse(parse(text));
  const from = extraKnownMarketplaces?.[MARKETPLACE]?.source;
  return { source: from && String(from.path ?? from.repo ?? from.url), enabled: enabledPlugins?.[PLUGIN] === true };
}
