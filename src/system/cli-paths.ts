import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import which from 'which';
import { type Cli, clis } from '../core/candidate';
import type { UserConfig } from '../core/settings';
import { readUserConfig } from './configuration';
import type { Environment } from './environment';
import { userPlaces } from './places';

/** An installed agent CLI, and the environment to run it in. */
export interface CliProgram {
  path: string;
  env: Environment;
}

/** The file that the user's own configuration names, or else the first on PATH. */
export function findCli(cli: Cli, env: Environment): CliProgram | undefined {
  const user = usableConfig(env);
  const path = which.sync(chosenPath(cli, env, user) ?? cli, { path: env.PATH || '/nonexistent', nothrow: true });
  return path ? { path, env: withCliFolders(env, user) } : undefined;
}

export function chosenPath(cli: Cli, env: Environment, user = usableConfig(env)): string | undefined {
  const written = user[`${cli}Path`];
  return written?.startsWith('~/') ? join(env.HOME ?? homedir(), written.slice(1)) : written;
}

/** A version manager keeps `node` beside the CLI. A folder that PATH has already keeps its place there. */
export function withCliFolders(env: Environment, user: UserConfig): Environment {
  const present = env.PATH?.split(delimiter) ?? [];
  const folders = clis.flatMap((cli) => chosenPath(cli, env, user) ?? []).map((path) => dirname(path));
  const added = [...new Set(folders)].filter((folder) => !present.includes(folder));
  return added.length > 0 ? { ...env, PATH: [...added, ...present].join(delimiter) } : env;
}

function usableConfig(env: Environment): UserConfig {
  try {
    return readUserConfig(userPlaces(env));
  } catch {
    // Doctor and the start of each task report a broken file.
    return {};
  }
}
