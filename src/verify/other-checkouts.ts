import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Environment } from '../system/environment';
import { realTarget } from '../system/files';
import { git, gitList } from '../system/git';
import { isWithin } from '../system/sandbox/mounts';
import { homeOf } from './credentials';
import { repositoryGit } from './private-index';
import type { RepoContext } from './repo-context';

/** What marks a folder as installed packages, and not as the project's sources. */
const ENVIRONMENT_MARKS = ['pyvenv.cfg', 'conda-meta'];

/**
 * The repository's other checkouts are hidden from a check, so that an editable install, a linked package or a search
 * path cannot put their code in place of the work. Its git directory, hooks and tools that merely live there stay `open`.
 */
export async function otherCheckouts(repo: RepoContext): Promise<{ hidden: string[]; open: string[] }> {
  const { root, commonDir } = repo.repository;
  const context = repositoryGit(repo);
  const [fields, hooks] = await Promise.all([
    gitList(context, ['worktree', 'list', '--porcelain', '-z']),
    git(context, ['rev-parse', '--git-path', 'hooks']),
  ]);
  const worktrees = fields.flatMap((field) => /^worktree (.+)/s.exec(field)?.[1] ?? []);
  const hidden = [root, repo.places.worktrees, ...worktrees].filter(
    (folder) => folder !== commonDir && !isWithin(homeOf(repo), folder),
  );
  const onPath = searchPath(repo).map(dirname);
  const environments = [...onPath, ...namesIn(root).map((name) => join(root, name))].filter((folder) =>
    ENVIRONMENT_MARKS.some((mark) => existsSync(join(folder, mark))),
  );
  const tools = [...environments, ...onPath.filter((folder) => folder.endsWith('/node_modules'))];
  const open = [...tools, ...hookPaths(root, resolve(root, hooks))].filter(
    (path) => isWithin(path, root) && path !== root,
  );
  return { hidden, open: [commonDir, ...open] };
}

/**
 * Node looks for a package in every folder above the checkout, where a stray `npm install` in the home folder would
 * supply what the project does not declare. One whose programs are on PATH is there on purpose.
 */
export function packagesAbove(repo: RepoContext, folder: string): string[] {
  const parent = dirname(folder);
  if (parent === folder) return [];
  const packages = realTarget(join(parent, 'node_modules'));
  const isStray = existsSync(packages) && !searchPath(repo).includes(join(packages, '.bin'));
  return [...(isStray ? [packages] : []), ...packagesAbove(repo, parent)];
}

/** A Python on PATH that has the main checkout installed imports the work under test instead. */
export function redirectedImports(repo: RepoContext, checkout: string): Environment {
  const { root } = repo.repository;
  const installed = searchPath(repo)
    .map((bin) => join(dirname(bin), 'lib'))
    .flatMap((lib) => pathsIn(lib, /^python3/))
    .flatMap((python) => pathsIn(join(python, 'site-packages'), /\.(dist-info|egg-link)$/))
    .flatMap(installedFrom)
    .filter((project) => isWithin(project, root))
    .map((project) => join(checkout, relative(root, project), existsSync(join(project, 'src')) ? 'src' : ''));
  return installed.length > 0 ? { PYTHONPATH: [...new Set(installed)].join(delimiter) } : {};
}

function installedFrom(entry: string): string[] {
  if (entry.endsWith('.egg-link')) return readFileSync(entry, 'utf8').match(/^\/.+/)?.map(realTarget) ?? [];
  const record = join(entry, 'direct_url.json');
  const url = existsSync(record) && /"url":\s*"(file:\/\/\/[^"]+)"/.exec(readFileSync(record, 'utf8'))?.[1];
  return url ? [realTarget(fileURLToPath(url))] : [];
}

/** Husky's hooks call scripts beside their folder, and a hook may be a link to a tracked script. */
function hookPaths(root: string, folder: string): string[] {
  const scripts = ['pre-commit', 'commit-msg'].map((name) => realTarget(join(folder, name)));
  return [join(root, '.husky'), folder, ...scripts.flatMap((script) => [script, dirname(script)])];
}

function searchPath({ env }: RepoContext): string[] {
  return (env.PATH ?? '').split(delimiter).filter(isAbsolute).map(realTarget);
}

function pathsIn(folder: string, pattern: RegExp): string[] {
  return namesIn(folder).flatMap((name) => (pattern.test(name) ? join(folder, name) : []));
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
