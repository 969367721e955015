import { existsSync } from 'node:fs';
import { mkdir, readdir, realpath, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { git, resolveRevision, submodulesIn, tryGit } from '../../../system/git';
import { privateGit, repositoryGit, withScratchIndex } from '../../../verify/private-index';
import type { RepoContext } from '../../../verify/repo-context';

/** A checkout that may have submodules, and the user's own checkout of the same repository. */
interface Parent {
  directory: string;
  gitDir: string;
  source: string;
}

interface Submodule extends Parent {
  path: string;
  commit: string;
}

/** Fills empty submodules from the main checkout's objects, with no network. Returns those that stay empty. */
export async function populateSubmodules(repo: RepoContext, parent: Parent, treeish: string): Promise<string[]> {
  const empty: string[] = [];
  for (const module of await submodulesOf(repo, parent, treeish)) {
    const { directory, gitDir, source, path, commit } = module;
    if (!(await isPlainFolder(directory)) || (await readdir(directory)).length > 0 || existsSync(gitDir)) continue;
    if (
      !existsSync(join(source, '.git')) ||
      !(await resolveRevision({ cwd: source, env: repo.env }, `${commit}^{commit}`))
    ) {
      empty.push(path);
      continue;
    }
    await mkdir(dirname(gitDir), { recursive: true });
    const clone = ['clone', '-q', '--shared', '--no-checkout', '--separate-git-dir', gitDir, source, directory];
    await git(repositoryGit(repo), clone);
    await git(privateGit(repo, directory, join(gitDir, 'index'), gitDir), ['checkout', '-qf', '--detach', commit]);
    empty.push(...(await populateSubmodules(repo, module, commit)).map((inner) => `${path}/${inner}`));
  }
  return empty;
}

/** Empties the submodules that hold nothing but what the main checkout has. Says whether all are then empty. */
export async function releaseSubmodules(repo: RepoContext, parent: Parent, treeish: string): Promise<boolean> {
  let allEmpty = true;
  for (const module of await submodulesOf(repo, parent, treeish)) {
    const { directory, gitDir } = module;
    if (!(await isPlainFolder(directory)) || (await readdir(directory)).length === 0) continue;
    if (
      existsSync(gitDir) &&
      (await isPristine(repo, module)) &&
      (await releaseSubmodules(repo, module, module.commit))
    ) {
      await rm(gitDir, { recursive: true });
      await rm(directory, { recursive: true });
      await mkdir(directory);
    } else allEmpty = false;
  }
  return allEmpty;
}

function isPristine(repo: RepoContext, { directory, gitDir, commit }: Submodule): Promise<boolean> {
  return withScratchIndex(repo, async (index) => {
    const context = privateGit(repo, directory, index, gitDir);
    // Its objects are borrowed, so any of its own are someone's commits, stashes or staged files.
    const hasObjects = /^(count|packs): [1-9]/m.test(await git(context, ['count-objects', '-v']));
    if (hasObjects || (await resolveRevision(context, 'HEAD')) !== commit) return false;
    await git(context, ['read-tree', commit]);
    const differs = await tryGit(context, ['update-index', '--ignore-submodules', '--refresh']);
    return differs.exitCode === 0 && (await git(context, ['ls-files', '--others'])) === '';
  });
}

async function submodulesOf(repo: RepoContext, parent: Parent, treeish: string): Promise<Submodule[]> {
  return (await submodulesIn({ cwd: parent.source, env: repo.env }, treeish)).map(({ path, commit }) => {
    const [directory, source] = [join(parent.directory, path), join(parent.source, path)];
    return { path, commit, directory, source, gitDir: join(parent.gitDir, 'modules', path) };
  });
}

/** A seat may have put a link in its place. */
async function isPlainFolder(path: string): Promise<boolean> {
  return existsSync(`${path}/`) && (await realpath(path)) === path;
}
