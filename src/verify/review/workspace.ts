import { cp, mkdir, realpath, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { agentFiles, isAgentFile } from '../../core/agent-files';
import { removeFolder } from '../../system/folders';
import { type GitContext, git, tryGit } from '../../system/git';
import { switchTree } from '../checkout/files';
import { reviewSlot } from '../checkout/pool';
import { rawNames, updateIndex } from '../private-index';
import type { RepoContext } from '../repo-context';

/** Two copies of the project, which no seat or check can write. They hold their trees and nothing else. */
export interface Workspace {
  /** The base. The reviewer runs here, so its CLI loads the base's instructions and settings. */
  before: string;
  /** The candidate, less every file that a CLI might load by itself. */
  after: string;
  /** The base's instructions for agents. A CLI loads only its own file, and a locked-down Claude Code loads none. */
  rules: string;
  /** Sees the repository's objects, and none of its configuration, attributes or filters. */
  git: GitContext;
  /** Also aborts if another process takes the copies over. */
  signal: AbortSignal;
}

/** The copies are kept, so a later review rewrites only the files that differ. */
export async function withWorkspace<T>(
  { repo, base, tree, signal }: { repo: RepoContext; base: string; tree: string; signal?: AbortSignal },
  use: (workspace: Workspace) => Promise<T>,
): Promise<T> {
  const slot = await reviewSlot(repo, signal);
  try {
    const workspace = await fill(slot.folder, repo, base, tree).catch(async () => {
      await removeFolder(slot.folder);
      return fill(slot.folder, repo, base, tree);
    });
    return await use({ ...workspace, signal: slot.signal });
  } finally {
    await slot.release();
  }
}

async function fill(
  slotFolder: string,
  repo: RepoContext,
  base: string,
  tree: string,
): Promise<Omit<Workspace, 'signal'>> {
  await Promise.all(['before', 'after'].map((name) => mkdir(join(slotFolder, name), { recursive: true })));
  const folder = await realpath(slotFolder);
  const [before, after, store] = [join(folder, 'before'), join(folder, 'after'), join(folder, 'store')];
  const env = { PATH: repo.env.PATH ?? '', HOME: folder, GIT_CONFIG_NOSYSTEM: '1', GIT_ATTR_NOSYSTEM: '1' };
  const init = async (gitDir: string, ...args: string[]): Promise<void> => {
    const format = `--object-format=${tree.length === 64 ? 'sha256' : 'sha1'}`;
    await rm(gitDir, { recursive: true, force: true });
    await git({ cwd: folder, env }, ['init', '-q', '--template=', format, ...args]);
    await writeFile(join(gitDir, 'objects/info/alternates'), `${join(repo.repository.commonDir, 'objects')}\n`);
  };
  const copyIn = (cwd: string): GitContext => ({
    cwd,
    env: { ...env, GIT_DIR: store, GIT_WORK_TREE: cwd, GIT_INDEX_FILE: `${cwd}.index` },
  });

  async function fillBefore(): Promise<void> {
    await switchTree(copyIn(before), `${before}.index`, base);
    await git(copyIn(before), ['clean', '-ffdxq']);
    await init(join(before, '.git'), before);
    await cp(`${before}.index`, join(before, '.git/index'), { preserveTimestamps: true });
    await git({ cwd: before, env }, ['update-ref', 'HEAD', base]);
  }

  async function fillAfter(): Promise<void> {
    const context = copyIn(after);
    // A link becomes a file that holds its target, so that it cannot lead the reviewer out of the project.
    Object.assign(context.env, {
      GIT_CONFIG_COUNT: '1',
      GIT_CONFIG_KEY_0: 'core.symlinks',
      GIT_CONFIG_VALUE_0: 'false',
    });
    await switchTree(context, `${after}.index`, tree);
    const steering = (await rawNames(context, ['ls-files', '-z'])).filter(isAgentFile);
    await updateIndex(context, ['--force-remove', '--stdin'], steering);
    await git(context, ['clean', '-ffdxq']);
  }

  await init(store, '--bare', store);
  const context = { cwd: store, env };
  const filling = [fillBefore(), fillAfter()];
  // If one fails the folder is removed, which must not happen under the other.
  await Promise.allSettled(filling);
  await Promise.all(filling);
  return { before, after, rules: await readRules(context, base), git: context };
}

async function readRules(context: GitContext, base: string): Promise<string> {
  const blobs = await Promise.all(
    agentFiles.rules.map((name) => tryGit(context, ['cat-file', 'blob', `${base}:${name}`])),
  );
  return [...new Set(blobs.map(({ stdout }) => stdout.toString().trim()))].filter(Boolean).join('\n\n');
}
