import { accessSync, constants, existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import { quote } from 'shell-quote';
import { removeFolder } from '../../system/folders';
import { git, resolveRevision } from '../../system/git';
import { isWithin } from '../../system/sandbox/mounts';
import type { CheckoutRunner } from '../checkout/checkout-runner';
import { privateGit, repositoryGit, withScratchIndex } from '../private-index';

const HUSKY = '.husky';

/**
 * The shell command that runs one of the repository's hooks: the user's own, or else the base's, never the seat's.
 * The base's stands in where set-up has not made the hooks folder in the user's checkout.
 */
export async function hookCommand(
  checkouts: CheckoutRunner,
  name: 'pre-commit' | 'commit-msg',
): Promise<string | undefined> {
  const { repo, base } = checkouts.options;
  const { root, commonDir } = repo.repository;
  const context = repositoryGit(repo);
  const folder = resolve(root, await git(context, ['rev-parse', '--git-path', 'hooks']));
  const isHusky = folder === join(root, HUSKY, '_');
  // Husky installs a wrapper for every hook, which does nothing unless there is a script beside its folder.
  const hasScript = !isHusky || existsSync(join(root, HUSKY, name));
  if (hasScript && isExecutable(join(folder, name))) return quote([join(folder, name)]);

  const isDefault = folder === join(commonDir, 'hooks');
  const tracked = isHusky || isDefault ? HUSKY : isWithin(folder, root) && relative(root, folder);
  if (!tracked || (tracked === HUSKY && repo.env.HUSKY === '0')) return undefined;
  if (!(await resolveRevision(context, `${base}:${tracked}/${name}`))) return undefined;
  const hook = join(await extractFolder(checkouts, tracked), name);
  if (tracked !== HUSKY) return isExecutable(hook) ? quote([hook]) : undefined;
  // Scripts written for older versions of Husky load this file, which only adds logging.
  await removeFolder(join(dirname(hook), '_'));
  await mkdir(join(dirname(hook), '_'));
  await writeFile(join(dirname(hook), '_', 'husky.sh'), '');
  return `PATH="$PWD/node_modules/.bin:$PATH" sh -e ${quote([hook])}`;
}

/** Puts a folder of the base beside the checkout, where a hook can read it and nothing confined can write it. */
async function extractFolder(checkouts: CheckoutRunner, folder: string): Promise<string> {
  const { repo, base } = checkouts.options;
  const destination = join((await checkouts.checkout()).slot.folder, 'hooks');
  await removeFolder(destination);
  await mkdir(destination, { recursive: true });
  const readTree = ['read-tree', '--reset', '-u', `${base}:${folder}`];
  await withScratchIndex(repo, (index) => git(privateGit(repo, destination, index), readTree));
  return destination;
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
