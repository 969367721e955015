import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { type GitContext, gitBytes } from '../system/git';
import { anchoredFilters } from './filters';
import type { RepoContext } from './repo-context';

/** Nothing may run a hook from the folder, vouch for a file unseen, or write beside the repository's own index. */
const OVERRIDES = Object.entries({
  'core.bare': 'false',
  'core.hooksPath': '/dev/null',
  'core.fsmonitor': 'false',
  'core.untrackedCache': 'false',
  'core.ignoreStat': 'false',
  'core.trustctime': 'true',
  'core.checkStat': 'default',
  'core.sparseCheckout': 'false',
  'core.splitIndex': 'false',
  'core.safecrlf': 'false',
  'index.sparse': 'false',
  'submodule.recurse': 'false',
});

export function repositoryGit({ repository, env }: RepoContext): GitContext {
  return { cwd: repository.root, env };
}

/** Git on a folder that others write, with the user's configuration and our index. The folder's `.git` is not read. */
export function privateGit(
  repo: RepoContext,
  folder: string,
  index: string,
  gitDir = repo.repository.commonDir,
): GitContext {
  const first = Number(repo.env.GIT_CONFIG_COUNT ?? 0);
  const overrides = [...OVERRIDES, ...anchoredFilters(repo)];
  const settings = overrides.flatMap(([key, value], offset) => [
    [`GIT_CONFIG_KEY_${first + offset}`, key],
    [`GIT_CONFIG_VALUE_${first + offset}`, value],
  ]);
  const env = {
    ...repo.env,
    ...Object.fromEntries(settings),
    GIT_CONFIG_COUNT: String(first + overrides.length),
    GIT_DIR: gitDir,
    GIT_WORK_TREE: folder,
    GIT_INDEX_FILE: index,
  };
  return { cwd: folder, env };
}

/** Hidden from seats and checks, like all state. */
export function indexesFolder({ places }: RepoContext): string {
  return join(places.state, 'indexes');
}

export async function withScratchIndex<T>(repo: RepoContext, use: (index: string) => Promise<T>): Promise<T> {
  await mkdir(indexesFolder(repo), { recursive: true, mode: 0o700 });
  const folder = await mkdtemp(join(indexesFolder(repo), 'scratch-'));
  try {
    return await use(join(folder, 'index'));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** A file name need not be UTF-8, so names that go back to git or to the disk are held as one character per byte. */
export async function rawNames(context: GitContext, args: string[]): Promise<string[]> {
  return (await gitBytes(context, args)).toString('latin1').split('\0').filter(Boolean);
}

export function rawPath(folder: string, name: string): Buffer {
  return Buffer.concat([Buffer.from(`${folder}/`), Buffer.from(name, 'latin1')]);
}

export async function updateIndex(context: GitContext, flags: string[], names: string[]): Promise<void> {
  if (names.length === 0) return;
  await gitBytes(context, ['update-index', '-z', ...flags], { input: Buffer.from(`${names.join('\0')}\0`, 'latin1') });
}
