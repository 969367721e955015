import { cp, mkdir, readdir, symlink, writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { quote } from 'shell-quote';
import type { Environment } from '../system/environment';
import type { RepoContext } from './repo-context';

/** What hook installers write. */
const COPIED = ['config', 'info'];

/**
 * Hook installers ask git where the repository is and write there, but a worktree shares it with the person's
 * checkout. With this PATH git names a stand-in in `tempDir`, so they succeed and change nothing.
 */
export async function gitStandIn({ repository, env }: RepoContext, tempDir: string): Promise<Environment> {
  const [standIn, bin] = [join(tempDir, 'git'), join(tempDir, 'bin')];
  await Promise.all([join(standIn, 'hooks'), bin].map((folder) => mkdir(folder, { recursive: true })));
  for (const name of await readdir(repository.commonDir)) {
    const [from, to] = [join(repository.commonDir, name), join(standIn, name)];
    if (COPIED.includes(name)) await cp(from, to, { recursive: true, dereference: true });
    else if (name !== 'hooks') await symlink(from, to);
  }
  // As a variable of the whole set-up, GIT_COMMON_DIR would also redirect the clone of a git dependency.
  const wrapper = `#!/bin/sh
git=$(PATH=${quote([env.PATH ?? ''])} command -v git)
[ "$1" = -C ] && cd "$2" 2>/dev/null && shift 2
case $1 in rev-parse | config)
  [ "$("$git" rev-parse --git-common-dir 2>/dev/null)" -ef ${quote([repository.commonDir])} ] &&
    export GIT_COMMON_DIR=${quote([standIn])}
esac
exec "$git" "$@"
`;
  await writeFile(join(bin, 'git'), wrapper, { mode: 0o755 });
  return { PATH: [bin, env.PATH].join(delimiter) };
}
