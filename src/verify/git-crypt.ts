import { existsSync } from 'node:fs';
import { symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { PairWatchError } from '../core/errors';
import { someOf } from '../core/text';
import { git, gitBytes, tryGit } from '../system/git';
import { diffTrees } from '../system/git-diff';
import { privateGit, repositoryGit, withScratchIndex } from './private-index';
import type { RepoContext } from './repo-context';

const HEADER = '\0GITCRYPT\0';

/** git-crypt looks for its keys in each checkout's own git directory. `target` is the way from there to the common one. */
export async function linkKeys(
  { repository }: RepoContext,
  gitDir: string,
  target = repository.commonDir,
): Promise<void> {
  if (existsSync(join(repository.commonDir, 'git-crypt')))
    await symlink(join(target, 'git-crypt'), join(gitDir, 'git-crypt'));
}

/** Work that drops a rule from `.gitattributes`, or is done in a locked repository, would commit secrets in the clear. */
export async function assertStillEncrypted(repo: RepoContext, base: string, tree: string): Promise<void> {
  const uses = await tryGit(repositoryGit(repo), ['grep', '-q', 'filter=git-crypt', base, '--', '*.gitattributes']);
  if (uses.exitCode !== 0) return;
  const exposed = await withScratchIndex(repo, async (index) => {
    const context = privateGit(repo, repo.repository.root, index);
    const files = (await diffTrees(context, base, tree)).filter(({ mode }) => mode.startsWith('100'));
    await git(context, ['read-tree', base]);
    const input = Buffer.from(files.map(({ rawPath }) => `${rawPath}\0`).join(''), 'latin1');
    // Three fields to a file: its name, the attribute and the value.
    const fields = (await git(context, ['check-attr', '--cached', '-z', '--stdin', 'filter'], { input })).split('\0');
    const paths: string[] = [];
    for (const { id, path } of files.filter((_, at) => fields[at * 3 + 2]?.startsWith('git-crypt'))) {
      const content = await gitBytes(context, ['cat-file', 'blob', id]);
      if (content.length > 0 && content.toString('latin1', 0, HEADER.length) !== HEADER) paths.push(path);
    }
    return paths;
  });
  if (exposed.length === 0) return;
  throw new PairWatchError(
    'refused',
    `${someOf(exposed)} would be committed unencrypted, though the base has git-crypt encrypt it.`,
    'Put its rule in .gitattributes back. If the repository is locked, the person must run git-crypt unlock.',
  );
}
