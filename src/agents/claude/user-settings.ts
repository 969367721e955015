import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import { normalizeText } from '../../core/text';
import type { Environment } from '../../system/environment';

const names = z.array(z.string()).optional().catch(undefined);
const table = z.record(z.string(), z.unknown()).optional().catch(undefined);
const Settings = z.looseObject({
  permissions: z.object({ allow: names, additionalDirectories: names }).optional(),
  env: z.record(z.string(), z.coerce.string()).optional().catch(undefined),
  hooks: table,
  allowedHttpHookUrls: names,
  mcpServers: table,
  sandbox: z
    .looseObject({ excludedCommands: names, filesystem: z.object({ allowWrite: names }).optional() })
    .optional(),
});
export type Settings = z.infer<typeof Settings>;

export function configFolder(env: Environment): string {
  return env.CLAUDE_CONFIG_DIR || join(env.HOME ?? homedir(), '.claude');
}

/** The file of a conversation, whichever folder it was held in. */
export async function findTranscript(env: Environment, session: string): Promise<string | undefined> {
  const projects = join(configFolder(env), 'projects');
  const folders = await readdir(projects).catch(() => []);
  return folders.map((folder) => join(projects, folder, `${session}.jsonl`)).find((file) => existsSync(file));
}

export function readUserSettings(env: Environment): Promise<Settings> {
  return readSettings(join(configFolder(env), 'settings.json'));
}

/** The user's settings and those of each checkout. We only ever read them. */
export function readAllSettings(env: Environment, checkouts: string[]): Promise<Settings[]> {
  const inCheckouts = checkouts.flatMap((folder) =>
    ['settings.json', 'settings.local.json'].map((name) => readSettings(join(folder, '.claude', name))),
  );
  return Promise.all([readUserSettings(env), ...inCheckouts]);
}

/** The MCP servers that the user has everywhere, and those that each checkout brings. */
export async function readServerNames(env: Environment, checkouts: string[]): Promise<string[]> {
  const own = join(env.CLAUDE_CONFIG_DIR || (env.HOME ?? homedir()), '.claude.json');
  const files = await Promise.all([own, ...checkouts.map((folder) => join(folder, '.mcp.json'))].map(readSettings));
  return [...new Set(files.flatMap(({ mcpServers = {} }) => Object.keys(mcpServers)))];
}

/** Whether Claude Code might edit a file outside its folder without asking. */
export function approvesEdits({ permissions }: Settings): boolean {
  const byRule = permissions?.allow?.some((rule) => /^(\*|Edit|Write|MultiEdit|NotebookEdit)(\(|$)/.test(rule));
  return Boolean(byRule || permissions?.additionalDirectories?.length);
}

export async function readSettings(file: string): Promise<Settings> {
  try {
    return Settings.parse(JSON.parse(normalizeText(await readFile(file, 'utf8'))));
  } catch {
    // Claude Code reports a broken file itself.
    return {};
  }
}
