import { join } from 'node:path';
import * as z from 'zod';
import { parseJson } from '../../core/json';
import type { Environment } from '../../system/environment';
import type { Repository } from '../../system/git';
import type { CliProbe, CliProblem } from '../agent';
import { probeCli, probeKey, runToEnd } from '../program';
import { policyProblem } from './policy';
import { configFolder, readAllSettings, readServerNames, readUserSettings } from './user-settings';

const WEAKENING = ['allowNestedUserNamespaces', 'enableWeakerNestedSandbox', 'allowAppleEvents'];

const loggedOut: CliProblem = {
  kind: 'logged-out',
  message: 'Claude Code is not logged in.',
  remedy: 'Run claude auth login.',
  command: 'claude auth login',
};

/** Asking takes a start of Claude Code. A login in the keychain has no file that shows a logout, so it is asked again. */
const LOGIN_KNOWN_MS = 60 * 60_000;
let lastLogin: { key: string; at: number } | undefined;

export function probe(env: Environment, repository?: Repository): Promise<CliProbe> {
  const key = probeKey('claude', env, (own) =>
    ['.credentials.json', 'settings.json'].map((name) => join(configFolder(own), name)),
  );
  const isKnown = lastLogin?.key === key && Date.now() - lastLogin.at < LOGIN_KNOWN_MS;
  return probeCli('claude', env, async (program) => {
    const [login, notes, policy] = await Promise.all([
      isKnown ? undefined : runToEnd(program, ['auth', 'status']),
      settingsNotes(env, repository),
      readUserSettings(env).then(policyProblem),
    ]);
    if (login?.timedOut) notes.unshift('Claude Code did not say in time whether it is logged in.');
    const loggedIn = login && parseJson(z.object({ loggedIn: z.boolean() }), login.stdout)?.loggedIn;
    if (loggedIn) lastLogin = { key, at: Date.now() };
    return { notes, problem: policy ?? (loggedIn === false ? loggedOut : undefined) };
  });
}

async function settingsNotes(env: Environment, repository: Repository | undefined): Promise<string[]> {
  const checkouts = repository ? [repository.root] : [];
  const all = await readAllSettings(env, checkouts);
  // Once our settings require the sandbox, only the user's own can open it in these ways.
  const own = all[0]?.sandbox ?? {};
  const excluded = own.excludedCommands ?? [];
  const writable = all.flatMap(({ sandbox, permissions }) => [
    ...(sandbox?.filesystem?.allowWrite ?? []),
    ...(permissions?.additionalDirectories ?? []),
    ...(permissions?.allow ?? []).flatMap((rule) => /^Edit\((?:\/(?=\/)|(?=~))(.*)\)$/.exec(rule)?.[1] ?? []),
  ]);
  const note = (text: string, items: string[]): string[] => (items.length > 0 ? [`${text}: ${items.join(', ')}.`] : []);
  return [
    ...note("Your Claude Code setting sandbox.excludedCommands runs these outside a seat's sandbox", excluded),
    ...note("Your Claude Code settings also let a seat's commands write to", writable),
    ...note(
      "These Claude Code settings of yours weaken a seat's sandbox",
      WEAKENING.filter((key) => own[key] === true),
    ),
    ...note('Your Claude Code MCP servers run outside the sandbox', await readServerNames(env, checkouts)),
    ...note('Your Claude Code hooks run outside the sandbox', [
      ...new Set(all.flatMap(({ hooks = {} }) => Object.keys(hooks))),
    ]),
  ];
}
