import { createHash } from 'node:crypto';
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import codexMarketplace from '../../../.agents/plugins/marketplace.json';
import claudeMarketplace from '../../../.claude-plugin/marketplace.json';
import codexHooks from '../../../.codex-plugin/hooks.json';
import codexServers from '../../../.codex-plugin/mcp.json';
import codexManifest from '../../../.codex-plugin/plugin.json';
import claudeManifest from '../../../skills/.claude-plugin/plugin.json';
import { readIfPresent } from '../../system/configuration';
import type { UserPlaces } from '../../system/places';
import { installPrograms, readBuild } from '../../system/programs';

export { codexHooks, codexServers };

/** A marketplace and a plugin in one. It lies outside the extension's folder, which an update deletes. */
export const pluginFolder = ({ dataRoot }: UserPlaces): string => join(dataRoot, 'plugin');

/** Writes this build's plugin unless it is there, and gives its version, which changes with its content. */
export async function writePlugin(programs: string, places: UserPlaces): Promise<string> {
  await installPrograms(programs, places);
  const folder = pluginFolder(places);
  // In the repository Claude Code's plugin is the skills folder, since it would install the root's npm packages.
  const plugins = claudeMarketplace.plugins.map((plugin) => ({ ...plugin, source: './' }));
  const files = new Map<string, Buffer | string>([
    ...(await skillFiles(programs)),
    ['.agents/plugins/marketplace.json', JSON.stringify(codexMarketplace)],
    ['.claude-plugin/marketplace.json', JSON.stringify({ ...claudeMarketplace, plugins })],
    ['.codex-plugin/hooks.json', JSON.stringify(codexHooks)],
    ['.codex-plugin/mcp.json', JSON.stringify(codexServers)],
  ]);
  const digest = createHash('sha256').update(JSON.stringify([[...files], claudeManifest, codexManifest]));
  const version = `${(await readBuild(programs)).version}-b${digest.digest('hex').slice(0, 8)}`;
  files.set('.codex-plugin/plugin.json', JSON.stringify({ ...codexManifest, version }));
  // Last, so that a folder which has it is whole.
  const manifest = JSON.stringify({ ...claudeManifest, skills: undefined, version });
  files.set('.claude-plugin/plugin.json', manifest);
  if (readIfPresent(join(folder, '.claude-plugin/plugin.json')) === manifest) return version;
  await rm(folder, { recursive: true, force: true });
  for (const [path, content] of files) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), content);
  }
  return version;
}

async function skillFiles(programs: string): Promise<[string, Buffer][]> {
  const entries = await readdir(join(programs, 'skills'), { recursive: true, withFileTypes: true });
  const paths = entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
  return Promise.all(paths.sort().map(async (path) => [relative(programs, path), await readFile(path)]));
}
