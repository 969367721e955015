import { existsSync } from 'node:fs';
import { cp, mkdir, readdir, rename, rm, rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Task } from '../../core/state';
import { git, gitList } from '../../system/git';
import { privateGit, withScratchIndex } from '../../verify/private-index';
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
    await cp(modules, join(trash, 'modules'), { recursive: true, verbatimSymlinks: true });
  if (existsSync(files)) {
    await rm(join(files, '.git'), { force: true }).catch(() => {});
    for (const path of await redundantPaths(site, files, ref))
      await rm(join(files, path), { recursive: true, force: true });
    await removeEmptyFolders(files);
  }
  if ((await readdir(trash)).length === 0) await rmdir(trash);
}

export async function takeFromTrash(task: Task, gitDir: string, trash: string): Promise<void> {
  const back = async (name: string, to: string): Promise<void> => {
    const from = join(trash, name);
    if (existsSync(from))
      await cp(from, to, {
        recursive: true,
        verbatimSymlinks: true,
        filter: (path) => path !== join(trash, 'files', '.git'),
      });
  };
  await back('files', task.worktree);
  await back('modules', join(gitDir, 'modules'));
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
      gitList(context, ['ls-files', '-z', '--stage']),
      gitList(context, ['diff-files', '-z', '--name-only', '--ignore-submodules']),
      gitList(context, ['ls-files', '-z', '-oi', '--exclude-standard', '--directory']),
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
async function removeEmptyFolders(folder: string): Promise<void> {
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (entry.isDirectory() && entry.name !== '.git') await removeEmptyFolders(join(folder, entry.name));
  }
  if ((await readdir(folder)).length === 0) await rmdir(folder);
}
