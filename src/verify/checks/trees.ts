import { git } from '../../system/git';
import { privateGit, withScratchIndex } from '../private-index';
import type { Site } from '../request';

/** What a path becomes: an object that git has, or new text, or with neither, nothing. */
export interface Replacement {
  path: string;
  mode?: string;
  object?: string;
  text?: string;
}

/** Writes the tree that differs from `tree` in these paths. */
export function treeWith(site: Site, tree: string, replacements: Replacement[]): Promise<string> {
  return withScratchIndex(site, async (index) => {
    const context = privateGit(site, site.repository.root, index);
    const entryOf = async ({ path, mode, object, text }: Replacement): Promise<string> => {
      const id = text === undefined ? object : await git(context, ['hash-object', '-w', '--stdin'], { input: text });
      return `${id ? `${mode} ${id}` : `0 ${'0'.repeat(tree.length)}`}\t${path}\0`;
    };
    const entries = await Promise.all(replacements.map(entryOf));
    await git(context, ['read-tree', tree]);
    await git(context, ['update-index', '-z', '--index-info'], { input: entries.join('') });
    return git(context, ['write-tree']);
  });
}

/** These paths as another tree has them. */
export async function versionsIn(site: Site, tree: string, paths: string[]): Promise<Replacement[]> {
  const listing = await git({ cwd: site.repository.root, env: site.env }, ['ls-tree', '-r', '-z', '--full-tree', tree]);
  const entries = listing.matchAll(/(\d+) \w+ (\w+)\t([^\0]+)/g);
  const found = new Map([...entries].map(([, mode, object, path]) => [path, { mode, object }]));
  return paths.map((path) => ({ path, ...found.get(path) }));
}
