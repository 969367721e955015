import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';
import { readIfPresent } from '../../system/configuration';
import type { Environment } from '../../system/environment';
import { type Installer, MARKETPLACE, PLUGIN, runCli, type Standing } from '../plugin/installer';
import { configFolder } from './user-settings';

const Settings = z.object({
  enabledPlugins: z.record(z.string(), z.unknown()).optional(),
  extraKnownMarketplaces: z.record(z.string(), z.object({ source: z.record(z.string(), z.unknown()) })).optional(),
});
const OUR_KEYS = Object.keys(Settings.shape);

const settingsFile = (env: Environment): string => join(configFolder(env), 'settings.json');
const plugin = (env: Environment, ...args: string[]): Promise<void> => runCli('claude', ['plugin', ...args], env);
const parse = (text = ''): Record<string, object> => JSON.parse(text.trim() || '{}');

export const claudeInstaller: Installer = {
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

function read(text?: string): Standing {
  const { enabledPlugins, extraKnownMarketplaces } = Settings.parse(parse(text));
  const from = extraKnownMarketplaces?.[MARKETPLACE]?.source;
  return { source: from && String(from.path ?? from.repo ?? from.url), enabled: enabledPlugins?.[PLUGIN] === true };
}
