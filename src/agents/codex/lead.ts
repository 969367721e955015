import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { LeadSpec } from '../chat';
import { codexHooks, codexServers } from '../plugin/folder';
import { PLUGIN } from '../plugin/installer';
import { settingFlags } from './flags';
import { TOOL_SERVER } from './hooks';
import { withServer } from './passing-server';
import { survey } from './survey';

/** Codex takes no plugin from a flag, so the plugin's parts go in one by one. */
export async function leadArguments({ plugin, goal, cwd, env }: LeadSpec): Promise<string[]> {
  const { hooks } = codexHooks;
  const found = await withServer({ cwd, env, settings: { hooks, 'features.plugins': false } }, (connection) =>
    survey(connection, cwd),
  );
  const ours = found.hooks.filter(({ source }) => source === 'sessionFlags');
  const skill = await readFile(join(plugin, 'skills', 'pair-watch', 'SKILL.md'), 'utf8');
  const instructions = `The person's first message invokes this skill:\n\n${skill}`;
  const flags = settingFlags({
    plugins: { [PLUGIN]: { enabled: false } },
    [`mcp_servers.${TOOL_SERVER}`]: { ...codexServers.mcpServers[TOOL_SERVER], required: true },
    hooks: {
      ...hooks,
      state: Object.fromEntries(ours.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }])),
    },
    developer_instructions: [found.config.developer_instructions, instructions].filter(Boolean).join('\n\n'),
  });
  return ['--no-daemon', ...flags, `$pair-watch ${goal}`.trim()];
}
