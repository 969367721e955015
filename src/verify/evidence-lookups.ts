import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { baseName, isTestPath } from '../audit/code/file-kinds';
import type { FileLine, Found, LeftOut, Wanted } from '../audit/evidence';
import { isOutside } from '../audit/paths';
import { grammarOf } from '../audit/syntax';
import { PairWatchError } from '../core/errors';
import { type GitContext, git, gitList, tryGit } from '../system/git';
import { readTexts } from './diff';

/** Claims about further names stay unproven. */
const MOST_NAMES = 200;
const MOST_FILES = 40;

/** The folder that the work was done in. */
export interface Worktree {
  git: GitContext;
  privateFiles: Set<string>;
}

export async function lookUp(context: GitContext, tree: string, wanted: Wanted, worktree?: Worktree): Promise<Found> {
  const candidates = [...new Set([...wanted.paths, ...wanted.edited])].filter((path) => path && !isOutside(path));
  const [entries, unseen, names, commits, related] = await Promise.all([
    entriesLike(context, tree, wanted.paths),
    unseenPaths(worktree ?? { git: context, privateFiles: new Set() }, tree, candidates),
    linesWith(context, tree, wanted.names.filter(Boolean).slice(0, MOST_NAMES)),
    existingCommits(context, wanted.commits),
    filesWith(context, tree, wanted.subjects),
  ]);
  const ignored = unseen.map(({ path }) => path).filter((path) => wanted.paths.includes(path));
  const leftOut = unseen.filter(({ path }) => worktree && existsSync(join(worktree.git.cwd, path)));
  const holders = new Set([...names.values()].flatMap((lines) => lines.map(({ path }) => path)));
  const sources = [related.filter(isTestPath), [...holders]].flatMap((paths) =>
    paths.filter(grammarOf).slice(0, MOST_FILES),
  );
  const texts = await readTexts(
    context,
    [...new Set(['package.json', ...sources])].filter((path) => !path.includes('\n')).map((path) => `${tree}:${path}`),
  );
  const files = new Map([...texts].map(([id, text]) => [id.slice(tree.length + 1), text]));
  return { ...entries, ignored, leftOut, names, files, commits };
}

async function filesWith(context: GitContext, tree: string, words: string[]): Promise<string[]> {
  if (words.length === 0) return [];
  const found = await grep(context, tree, words, '-l');
  return found
    .split('\0')
    .filter(Boolean)
    .map((name) => name.slice(tree.length + 1));
}

async function grep(context: GitContext, tree: string, words: string[], mode: '-l' | '-n'): Promise<string> {
  const flags = ['-z', mode, '-I', '-F', '-w', '--full-name', '--no-color', '--no-column', '--no-recurse-submodules'];
  const { exitCode, stdout, stderr } = await tryGit(context, ['grep', ...flags, '-f', '-', tree, '--', ':/'], {
    input: words.join('\n'),
  });
  if (exitCode > 1) throw new PairWatchError('failed', `git grep failed: ${stderr}`);
  return stdout.toString();
}

async function entriesLike(
  context: GitContext,
  tree: string,
  wanted: string[],
): Promise<Pick<Found, 'paths' | 'links'>> {
  if (wanted.length === 0) return { paths: [], links: [] };
  const names = new Set(wanted.map((path) => baseName(path).toLowerCase()));
  const entries = (await gitList(context, ['ls-tree', '-r', '-z', '--full-tree', tree])).filter((entry) =>
    pathOf(entry)
      .toLowerCase()
      .split('/')
      .some((part) => names.has(part) || names.has(part.replace(/\.\w+$/, ''))),
  );
  return { paths: entries.map(pathOf), links: entries.filter((entry) => entry.startsWith('120000')).map(pathOf) };
}

async function unseenPaths(
  { git: context, privateFiles }: Worktree,
  tree: string,
  paths: string[],
): Promise<LeftOut[]> {
  if (paths.length === 0) return [];
  const [entries, { stdout }] = await Promise.all([
    gitList(context, ['ls-tree', '-r', '-z', '--full-tree', tree]),
    // It fails in a bare repository, where nothing is ignored.
    tryGit(context, ['check-ignore', '-z', '-v', '--no-index', '--stdin'], { input: paths.join('\0') }),
  ]);
  const inTree = new Set(entries.map(pathOf));
  const submodules = entries.filter((entry) => entry.startsWith('160000')).map(pathOf);
  const matches = [...stdout.toString().matchAll(/([^\0]*)\0(\d*)\0([^\0]*)\0([^\0]*)\0/g)];
  return paths.flatMap((path): LeftOut | [] => {
    const submodule = submodules.find((folder) => path.startsWith(`${folder}/`));
    const [, source, line, pattern] = matches.find((match) => match[4] === path) ?? [];
    if (inTree.has(path)) return [];
    if (submodule) return { path, cause: 'submodule', detail: submodule };
    if (privateFiles.has(path)) return { path, cause: 'private' };
    if (!source || pattern?.startsWith('!')) return [];
    return { path, cause: 'ignored', detail: `"${pattern}" in ${baseName(source)}, line ${line}` };
  });
}

function pathOf(treeEntry: string): string {
  return treeEntry.slice(treeEntry.indexOf('\t') + 1);
}

async function linesWith(context: GitContext, tree: string, names: string[]): Promise<Map<string, FileLine[]>> {
  if (names.length === 0) return new Map();
  const lines = [...(await grep(context, tree, names, '-n')).matchAll(/([^\0]*)\0(\d+)\0([^\n]*)\n/g)].map(
    ([, name = '', line, text = '']) => ({
      path: name.slice(tree.length + 1),
      line: Number(line),
      text,
    }),
  );
  return new Map(names.map((name) => [name, lines.filter(({ text }) => text.includes(name))]));
}

async function existingCommits(context: GitContext, ids: string[]): Promise<string[]> {
  if (ids.length === 0) return [];
  const types = (await git(context, ['cat-file', '--batch-check=%(objecttype)'], { input: ids.join('\n') })).split(
    '\n',
  );
  return ids.filter((_, at) => types[at] === 'commit');
}
