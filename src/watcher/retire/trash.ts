import { existsSync } from 'node:fs';
import { mkdir, readdir, rename, rm, rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Task } from '../../core/state';
import { copyFolder } from '../../system/folders';
import { git } from '../../system/git';
import { privateGit, rawNames, rawPath, withScratchIndex } from '../../verify/private-index';
import type { Site } from '../../verify/request';

/** Ignored folders that set-up or a build makes again. */
const REBUILDABLE = [
  'node_modules',
  '.venv',
  'venv',
  'target',
  '__pycache__',
  '.pytest_cache',
  '.mypy_cache',
  '.next',
  '.turbo',
  '.gradle',
];

/**
 * Moves the whole worktree to the trash, and only there deletes what the recovery ref holds. What stays is then
 * exactly what git could not keep: ignored files, nested repositories and submodules' own commits.
 */
export async function moveToTrash(site: Site, task: Task, { ref, trash }: NonNullable<Task['saved']>): Promise<void> {
  const files = join(trash, 'files');
  const modules = join(task.gitDir ?? '', 'modules');
  await mkdir(trash, { recursive: true, mode: 0o700 });
  if (existsSync(task.worktree)) await rename(task.worktree, files);
  if (task.gitDir && existsSync(modules) && (await holdsFiles(modules)))
    await copyFolder(modules, join(trash, 'modules'));
  if (existsSync(files)) {
    // A repository that a seat made in place of the link is kept, where Restore cannot put it over the new link.
    await rm(join(files, '.git'), { force: true }).catch(() => rename(join(files, '.git'), join(trash, 'git')));
    for (const path of await redundantPaths(site, files, ref))
      await rm(rawPath(files, path), { recursive: true, force: true });
    await removeEmptyFolders(files, '');
  }
  if ((await readdir(trash)).length === 0) await rmdir(trash);
}

export async function takeFromTrash(task: Task, gitDir: string, trash: string): Promise<void> {
  const [files, modules] = [join(trash, 'files'), join(trash, 'modules')];
  if (existsSync(files)) await copyFolder(files, task.worktree);
  if (existsSync(modules)) await copyFolder(modules, join(gitDir, 'modules'));
}

async function holdsFiles(folder: string): Promise<boolean> {
  return (await readdir(folder, { recursive: true, withFileTypes: true })).some((entry) => entry.isFile());
}

function redundantPaths(site: Site, folder: string, ref: string): Promise<string[]> {
  return withScratchIndex(site, async (index) => {
    const context = privateGit(site, folder, index);
    await git(context, ['read-tree', ref]);
    await git(context, ['update-index', '-q', '--ignore-submodules', '--refresh']);
    const [entries, differing, ignored] = await Promise.all([
      rawNames(context, ['ls-files', '-z', '--stage']),
      rawNames(context, ['diff-files', '-z', '--name-only', '--ignore-submodules']),
      rawNames(context, ['ls-files', '-z', '-oi', '--exclude-standard', '--directory']),
    ]);
    const kept = new Set(differing);
    const held = entries
      .filter((entry) => !entry.startsWith('160000'))
      .map((entry) => entry.slice(entry.indexOf('\t') + 1));
    return [
      ...ignored.filter((path) => REBUILDABLE.some((name) => `/${path}`.endsWith(`/${name}/`))),
      ...held.filter((path) => !kept.has(path)),
    ];
  });
}

/** Folders inside a nested `.git` stay, as git needs some of them even when empty. */
async function removeEmptyFolders(root: string, name: string): Promise<void> {
  const folder = rawPath(root, name);
  for (const entry of await readdir(folder, { withFileTypes: true, encoding: 'latin1' })) {
    if (entry.isDirectory() && entry.name !== '.git') await removeEmptyFolders(root, join(name, entry.name));
  }
  if ((await readdir(folder)).length === 0) await rmdir(folder);
}
