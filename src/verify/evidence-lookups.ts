import { baseName } from '../audit/dossier';
import type { FileLine, Found, Wanted } from '../audit/evidence';
import { isOutside } from '../audit/paths';
import { PairWatchError } from '../core/errors';
import { type GitContext, git, gitList, tryGit } from '../system/git';

/** Claims about further names stay unproven. */
const MOST_NAMES = 200;

/** Starts no process for a report that the diff alone settles. */
export async function lookUp(context: GitContext, tree: string, wanted: Wanted): Promise<Found> {
  const [entries, ignored, names, commits] = await Promise.all([
    entriesLike(context, tree, wanted.paths),
    ignoredPaths(
      context,
      wanted.paths.filter((path) => path && !isOutside(path)),
    ),
    linesWith(context, tree, wanted.names.filter(Boolean).slice(0, MOST_NAMES)),
    existingCommits(context, wanted.commits),
  ]);
  return { ...entries, ignored, names, commits };
}

async function entriesLike(
  context: GitContext,
  tree: string,
  wanted: string[],
): Promise<Pick<Found, 'paths' | 'links'>> {
  if (wanted.length === 0) return { paths: [], links: [] };
  const names = new Set(wanted.map((path) => baseName(path).toLowerCase()));
  const pathOf = (entry: string): string => entry.slice(entry.indexOf('\t') + 1);
  const entries = (await gitList(context, ['ls-tree', '-r', '-z', '--full-tree', tree])).filter((entry) =>
    pathOf(entry)
      .toLowerCase()
      .split('/')
      .some((part) => names.has(part) || names.has(part.replace(/\.\w+$/, ''))),
  );
  return { paths: entries.map(pathOf), links: entries.filter((entry) => entry.startsWith('120000')).map(pathOf) };
}

async function ignoredPaths(context: GitContext, paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  // It fails in a bare repository, where nothing is ignored.
  const { stdout } = await tryGit(context, ['check-ignore', '-z', '--stdin'], { input: paths.join('\0') });
  return stdout.toString().split('\0').filter(Boolean);
}

async function linesWith(context: GitContext, tree: string, names: string[]): Promise<Map<string, FileLine[]>> {
  if (names.length === 0) return new Map();
  const flags = ['-z', '-n', '-I', '-F', '-w', '--full-name', '--no-color', '--no-column', '--no-recurse-submodules'];
  const { exitCode, stdout, stderr } = await tryGit(context, ['grep', ...flags, '-f', '-', tree, '--', ':/'], {
    input: names.join('\n'),
  });
  if (exitCode > 1) throw new PairWatchError('failed', `git grep failed: ${stderr}`);
  const lines = [...stdout.toString().matchAll(/([^\0]*)\0(\d+)\0([^\n]*)\n/g)].map(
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
