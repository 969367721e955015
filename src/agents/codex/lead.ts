import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import codexHooks from '../../../.codex-plugin/hooks.json';
import codexServers from '../../../.codex-plugin/mcp.json';
import type { LeadSpec } from '../chat';
import { PLUGIN } from '../plugin/installer';
import { settingFlags } from './flags';
import { TOOL_SERVER } from './hooks';
import { setupWithHooks, trustedHooks } from './user-setup';

/** Codex takes no plugin from a flag, so the plugin's parts go in one by one. */
export async function leadArguments({ plugin, goal, cwd, env }: LeadSpec): Promise<string[]> {
  const { hooks } = codexHooks;
  const found = await setupWithHooks(hooks, cwd, env);
  const skill = await readFile(join(plugin, 'skills', 'pair-watch', 'SKILL.md'), 'utf8');
  const instructions = `The person's first message invokes this skill:\n\n${skill}`;
  const flags = settingFlags({
    plugins: { [PLUGIN]: { enabled: false } },
    [`mcp_servers.${TOOL_SERVER}`]: { ...codexServers.mcpServers[TOOL_SERVER], required: true },
    hooks: trustedHooks(hooks, found),
    developer_instructions: [found.config.developer_instructions, instructions].filter(Boolean).join('\n\n'),
  });
  return ['--no-daemon', ...flags, `$pair-watch ${goal}`.trim()];
}
