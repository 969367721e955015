import { execa } from 'execa';
import * as z from 'zod';
import { oneLine } from '../../core/text';
import { byVersion } from '../../core/version';
import type { Environment } from '../../system/environment';
import type { Repository } from '../../system/git';
import type { CliProbe } from '../agent';
import { parseJson } from './json';
import { findClaude, INSTALL_COMMAND } from './launch';
import { readAllSettings, readServerNames, readUserSettings } from './user-settings';

/** The version that the tests run. An older one may ignore a sandbox setting and say nothing. */
const OLDEST_VERSION = '2.1.358';

export async function probe(env: Environment, repository?: Repository): Promise<CliProbe> {
  const path = await findClaude(env);
  const reinstall = { remedy: 'Install Claude Code.', command: INSTALL_COMMAND };
  if (!path) return { problem: { kind: 'missing', message: 'Claude Code is not on PATH.', ...reinstall }, notes: [] };

  const options = { cwd: '/', env, extendEnv: false, stdin: 'ignore', timeout: 30_000, reject: false } as const;
  const [about, login, notes] = await Promise.all([
    execa(path, ['--version'], options),
    execa(path, ['auth', 'status'], options),
    settingsNotes(env, repository),
  ]);
  const version = about.failed ? undefined : /\d+\.\d+\.\d+/.exec(about.stdout)?.[0];
  const found = { path, version, notes };
  if (!version) {
    const message = `${path} did not start: ${oneLine(about.stderr || about.shortMessage || about.stdout, 300)}`;
    return { ...found, problem: { kind: 'broken', message, ...reinstall } };
  }
  if (byVersion(version, OLDEST_VERSION) < 0) {
    const message = `Claude Code ${version} is too old: a seat needs ${OLDEST_VERSION} or later.`;
    return { ...found, problem: { kind: 'unsupported', message, remedy: 'Update it.', command: 'claude update' } };
  }
  if (parseJson(z.object({ loggedIn: z.boolean() }), login.stdout)?.loggedIn === false) {
    const message = 'Claude Code is not logged in.';
    return { ...found, problem: { kind: 'logged-out', message, remedy: 'Log in.', command: 'claude auth login' } };
  }
  return found;
}

async function settingsNotes(env: Environment, repository: Repository | undefined): Promise<string[]> {
  const excluded = (await readUserSettings(env)).sandbox?.excludedCommands ?? [];
  const checkouts = repository ? [repository.root] : [];
  const all = await readAllSettings(env, checkouts);
  const writable = all.flatMap(({ sandbox, permissions }) => [
    ...(sandbox?.filesystem?.allowWrite ?? []),
    ...(permissions?.additionalDirectories ?? []),
  ]);
  const note = (text: string, items: string[]): string[] => (items.length > 0 ? [`${text}: ${items.join(', ')}.`] : []);
  return [
    ...note("Your Claude Code setting sandbox.excludedCommands runs these outside a seat's sandbox", excluded),
    ...note("Your Claude Code settings also let a seat's commands write to", writable),
    ...note('Your Claude Code MCP servers run outside the sandbox', await readServerNames(env, checkouts)),
    ...note('Your Claude Code hooks run outside the sandbox', [
      ...new Set(all.flatMap(({ hooks = {} }) => Object.keys(hooks))),
    ]),
  ];
}
