import { type SimpleGit, simpleGit } from 'simple-git';
import type { GitContext } from './git';

/** What a read needs in order to find git and the user's configuration. */
const VARIABLES = ['PATH', 'HOME', 'XDG_CONFIG_HOME', 'GIT_CONFIG_GLOBAL', 'GIT_CONFIG_SYSTEM', 'GIT_CONFIG_NOSYSTEM'];

function reader({ cwd, env }: GitContext): SimpleGit {
  const variables = Object.entries(env).filter(([name]) => VARIABLES.includes(name));
  return simpleGit({ baseDir: cwd, allowEnvironment: VARIABLES }).env(Object.fromEntries(variables));
}

/** Local and remote branches, most recently changed first. `current` is absent on a detached HEAD. */
export async function listBranches(
  context: GitContext,
  filter = ['-a'],
): Promise<{ names: string[]; current?: string }> {
  const { all, current, detached } = await reader(context).branch([...filter, '--no-color', '--sort=-committerdate']);
  const names = all
    .filter((name) => !(detached && name === current) && !name.endsWith('/HEAD'))
    .map((name) => name.replace(/^remotes\//, ''));
  return { names, current: detached ? undefined : current };
}

export async function listRemotes(context: GitContext): Promise<string[]> {
  return (await reader(context).getRemotes()).map(({ name }) => name);
}

/** The commits that `git log` gives for these arguments, newest first. */
export async function readLog(context: GitContext, args: string[]): Promise<{ hash: string; message: string }[]> {
  const options = Object.fromEntries(['--no-show-signature', ...args].map((word) => [word, null]));
  const { all } = await reader(context).log({ format: { hash: '%H', message: '%B' }, ...options });
  return all.map(({ hash, message }) => ({ hash, message: message.trim() }));
}
