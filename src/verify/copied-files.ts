import { appendFileSync, existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { readIfPresent } from '../system/configuration';
import { gitList } from '../system/git';
import { repositoryGit } from './private-index';
import type { RepoContext } from './repo-context';

const INCLUDE_FILE = '.worktreeinclude';

/**
 * The main checkout's ignored files that are to be copied: those that match a glob of `copy`, where a folder means all
 * in it, and those that `.worktreeinclude` names, in the syntax of `.gitignore`.
 */
export async function ignoredFiles(repo: RepoContext, globs: string[]): Promise<string[]> {
  const list = (...args: string[]): Promise<string[]> =>
    gitList(repositoryGit(repo), ['ls-files', '-z', '--others', '--ignored', ...args]);
  const patterns = globs.flatMap((glob) => [`:(glob)${glob}`, `:(glob)${glob.replace(/\/$/, '')}/**`]);
  const byGlob = globs.length > 0 ? await list('--exclude-standard', '--', ...patterns) : [];
  if (!existsSync(join(repo.repository.root, INCLUDE_FILE))) return byGlob;
  const [named, ignored] = await Promise.all([list(`--exclude-from=${INCLUDE_FILE}`), list('--exclude-standard')]);
  const isIgnored = new Set(ignored);
  return [...new Set([...byGlob, ...named.filter((name) => isIgnored.has(name))])];
}

/** The ignored files that we have ever copied out of the main checkout, and that it still has. */
export function copiedFiles(repo: RepoContext): string[] {
  const names = readIfPresent(recordOf(repo))?.split('\0') ?? [];
  return names.filter((name) => name && existsSync(join(repo.repository.root, name)));
}

/** A seat can rewrite `.gitignore`, so what is private is remembered where no seat can write. */
export function rememberCopies(repo: RepoContext, names: string[]): void {
  const known = new Set(copiedFiles(repo));
  const added = names.filter((name) => !known.has(name) && existsSync(join(repo.repository.root, name)));
  if (added.length === 0) return;
  mkdirSync(repo.places.state, { recursive: true, mode: 0o700 });
  appendFileSync(recordOf(repo), `${added.join('\0')}\0`);
}

function recordOf({ places }: RepoContext): string {
  return join(places.state, 'copied-files');
}
