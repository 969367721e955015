import { git } from '../../system/git';
import { diffTrees } from '../../system/git-diff';
import { privateGit, repositoryGit, updateIndex, withScratchIndex } from '../private-index';
import type { RepoContext } from '../repo-context';

/** What a path becomes: an object that git has, or new text, or with neither, nothing. */
export interface Replacement {
  path: string;
  /** Needed only for a name that is not UTF-8. */
  rawPath?: string;
  mode?: string;
  id?: string;
  text?: string;
}

/** Writes the tree that differs from `tree` in these paths. */
export function treeWith(repo: RepoContext, tree: string, replacements: Replacement[]): Promise<string> {
  return withScratchIndex(repo, async (index) => {
    const context = privateGit(repo, repo.repository.root, index);
    const entryOf = async ({ path, rawPath, mode = '0', id, text }: Replacement): Promise<string> => {
      const object = text === undefined ? id : await git(context, ['hash-object', '-w', '--stdin'], { input: text });
      return `${mode} ${object ?? '0'.repeat(tree.length)}\t${rawPath ?? Buffer.from(path).toString('latin1')}`;
    };
    const entries = await Promise.all(replacements.map(entryOf));
    await git(context, ['read-tree', tree]);
    await updateIndex(context, ['--index-info'], entries);
    return git(context, ['write-tree']);
  });
}

/** What gives `tree` these paths as `other` has them. */
export async function takenFrom(
  repo: RepoContext,
  tree: string,
  other: string,
  paths: string[],
): Promise<Replacement[]> {
  const wanted = new Set(paths);
  return (await diffTrees(repositoryGit(repo), tree, other)).filter(({ path }) => wanted.has(path));
}
