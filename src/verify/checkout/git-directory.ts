import { existsSync } from 'node:fs';
import { cp, mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { removeFolder } from '../../system/folders';
import { git, tryGit } from '../../system/git';
import { linkKeys } from '../git-crypt';
import { repositoryGit } from '../private-index';
import type { RepoContext } from '../repo-context';
import type { TrackedFolder } from './files';

const SHARED_SETTINGS = '^(user\\.(name|email)|core\\.(autocrlf|eol|filemode|symlinks|ignorecase)|filter\\..*)$';
const SHARED_FILES = ['shallow', 'info/exclude', 'info/attributes'];
const SHA256_LENGTH = 64;

/**
 * Gives a checkout a repository of its own, as a hook would find it: HEAD at the base and the tree staged. It borrows
 * the real one's objects. Checks may write it, so it is made anew each time and we never run git on it.
 */
export async function writeGitDirectory(
  repo: RepoContext,
  { directory, index }: TrackedFolder,
  base: string,
): Promise<void> {
  const { commonDir } = repo.repository;
  const gitDir = join(directory, '.git');
  const context = repositoryGit(repo);
  const [refs, settings] = await Promise.all([
    git(context, ['for-each-ref', '--format=%(objectname) %(refname)', 'refs/heads', 'refs/remotes', 'refs/tags']),
    tryGit(context, ['config', '--local', '--includes', '-z', '--get-regexp', SHARED_SETTINGS]),
    removeFolder(gitDir),
  ]);
  const format =
    base.length === SHA256_LENGTH ? ['core.repositoryformatversion\n1', 'extensions.objectformat\nsha256'] : [];
  const config = [...format, ...settings.stdout.toString().split('\0').filter(Boolean)].map(configSection).join('');
  const folders = ['objects/info', 'refs', 'info', 'hooks'];
  await Promise.all(folders.map((folder) => mkdir(join(gitDir, folder), { recursive: true })));
  const shared = SHARED_FILES.filter((name) => existsSync(join(commonDir, name)));
  await Promise.all([
    writeFile(join(gitDir, 'HEAD'), `${base}\n`),
    writeFile(join(gitDir, 'config'), config),
    writeFile(join(gitDir, 'packed-refs'), refs && `${refs}\n`),
    writeFile(join(gitDir, 'objects/info/alternates'), `${join(commonDir, 'objects')}\n`),
    cp(index, join(gitDir, 'index'), { preserveTimestamps: true }),
    linkKeys(repo, gitDir),
    ...shared.map((name) => cp(join(commonDir, name), join(gitDir, name), { dereference: true })),
  ]);
}

function configSection(entry: string): string {
  const [, section, subsection, name, value = 'true'] =
    /^(\w+)\.(?:([^\n]*)\.)?([\w-]+)(?:\n(.*))?$/s.exec(entry) ?? [];
  return `[${section}${subsection ? ` ${JSON.stringify(subsection)}` : ''}]\n\t${name} = ${JSON.stringify(value)}\n`;
}
