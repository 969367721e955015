import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { cp, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { agentFiles } from '../core/agent-files';
import { type GitContext, gitList } from '../system/git';
import { staysInside } from '../system/sandbox/mounts';
import { copiedFiles } from './copied-files';
import { repositoryGit } from './private-index';
import type { RepoContext } from './repo-context';

/** Those that can hold a token. */
export const AGENT_SETTINGS = agentFiles.all.filter((name) => /\.(json|toml)$/.test(name));

/** In the worktree's git directory, which no seat can write. */
const RECORD = 'pair-watch-personal.json';

export function listPersonalFiles(mainCheckout: GitContext): Promise<string[]> {
  return gitList(mainCheckout, ['ls-files', '-z', '--others', '--', ...agentFiles.all]);
}

/** Copies the user's untracked agent files from the main checkout, leaving alone any that the worktree has. */
export async function copyPersonalFiles(
  repo: RepoContext,
  worktree: string,
  gitDir: string,
  but: string[],
): Promise<void> {
  const copies = await recordIn(gitDir);
  for (const name of await listPersonalFiles(repositoryGit(repo))) {
    const [from, to] = [join(repo.repository.root, name), join(worktree, name)];
    if (but.includes(name) || !existsSync(from) || !(await staysInside(dirname(to), worktree))) continue;
    // A skill is often a link to a folder, or a repository of its own.
    const filter = async (source: string, target: string): Promise<boolean> => {
      const content = await contentOf(source);
      if (content) copies[target.slice(worktree.length + 1)] = content;
      return existsSync(source) && !source.endsWith('/.git');
    };
    // One that a restore has brought back is still a copy.
    if (existsSync(to)) copies[name] ??= (await contentOf(from)) ?? '';
    else await cp(from, to, { recursive: true, dereference: true, filter });
  }
  if (Object.keys(copies).length > 0) await writeFile(join(gitDir, RECORD), JSON.stringify(copies));
}

/** Untracked files that are the person's set-up and not work. A copy stays private when it is edited. */
export async function personalFiles(repo: RepoContext, gitDir: string): Promise<Set<string>> {
  return new Set([...agentFiles.private, ...copiedFiles(repo), ...Object.keys(await recordIn(gitDir))]);
}

/** The main checkout still has what these were copied from. */
export async function removePersonalFiles(worktree: string, gitDir: string): Promise<void> {
  for (const name of await unchangedCopies(worktree, gitDir)) {
    if (await staysInside(dirname(join(worktree, name)), worktree)) await rm(join(worktree, name));
  }
}

async function unchangedCopies(worktree: string, gitDir: string): Promise<string[]> {
  const unchanged: string[] = [];
  for (const [name, content] of Object.entries(await recordIn(gitDir))) {
    if ((await contentOf(join(worktree, name))) === content) unchanged.push(name);
  }
  return unchanged;
}

function recordIn(gitDir: string): Promise<Record<string, string>> {
  return readFile(join(gitDir, RECORD), 'utf8')
    .then(JSON.parse)
    .catch(() => ({}));
}

async function contentOf(file: string): Promise<string | undefined> {
  const stats = await stat(file).catch(() => undefined);
  return stats?.isFile()
    ? createHash('sha256')
        .update(await readFile(file))
        .digest('hex')
    : undefined;
}
