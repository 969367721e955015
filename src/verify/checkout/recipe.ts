import { createHash } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import which from 'which';
import { realTarget } from '../../system/files';
import { gitList } from '../../system/git';
import { ignoredFiles } from '../copied-files';
import { detectProject } from '../detect';
import { repositoryGit } from '../private-index';
import type { RepoContext, RunSettings } from '../repo-context';
import { compilerCaches } from './compiler-caches';
import { installReadsSources, isManifest, splitSetup } from './install';

/** A part of the set-up. What it made is used again while its stamp holds and nothing has altered it. */
export interface Stage {
  command?: string;
  stamp: string;
}

/** How a checkout of one tree is made ready. */
export interface Recipe {
  /** The copied files and the installed packages. Other trees may share it. */
  install: Stage;
  /** The rest of the set-up, which may read any file. */
  build?: Stage;
  /** Patterns for `git clean` to spare. */
  caches: string[];
}

export function digest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex');
}

/** Detection may read the candidate: it only chooses among commands of ours, and they run confined. */
export async function recipeFor(repo: RepoContext, run: RunSettings, tree: string): Promise<Recipe> {
  const context = repositoryGit(repo);
  const [project, copied, entries] = await Promise.all([
    detectProject(context, tree),
    ignoredFiles(repo, run.copy),
    gitList(context, ['ls-tree', '-r', '-z', '--full-tree', tree]),
  ]);
  const files = entries.map((entry) => entry.slice(entry.indexOf('\t') + 1));
  const { install, build } = splitSetup(run.setup ?? project.setup ?? '');
  const named = new Set([...project.manifests, ...copied, ...(install?.match(/[\w./-]+/g) ?? [])]);
  const manifests = entries.filter((_, at) => install && (named.has(files[at] ?? '') || isManifest(files[at] ?? '')));
  const inputs = install && (await installReadsSources(context, tree, files, install)) ? tree : manifests;
  const shadowed = files.filter((file) => named.has(file));
  const stamp = digest([
    install,
    inputs,
    shadowed,
    await versionsOf(repo, copied),
    run.env,
    run.confinement,
    runtimes(repo),
  ]);
  return {
    install: { command: install, stamp },
    build: build ? { command: build, stamp: digest([stamp, build, tree]) } : undefined,
    caches: await compilerCaches(context, tree, files),
  };
}

/** Native modules and virtualenvs are made for one Node or Python. */
function runtimes({ env }: RepoContext): unknown[] {
  return ['node', 'python3'].map((name) => {
    const found = which.sync(name, { path: env.PATH, nothrow: true });
    return found && realTarget(found);
  });
}

function versionsOf(repo: RepoContext, names: string[]): Promise<unknown[]> {
  const version = async (name: string): Promise<unknown> => {
    const stats = await stat(join(repo.repository.root, name)).catch(() => undefined);
    return [name, stats?.size, stats?.mtimeMs];
  };
  return Promise.all(names.map(version));
}
