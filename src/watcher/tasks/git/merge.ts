import { PairWatchError } from '../../../core/errors';
import { git, tryGit } from '../../../system/git';
import { diffTrees, readableName } from '../../../system/git-diff';
import { privateGit, repositoryGit, updateIndex, withScratchIndex } from '../../../verify/private-index';
import type { RepoContext } from '../../../verify/repo-context';

export type Side = 'ours' | 'theirs';

/** A conflict that leaves no markers: a binary file, a link, or a file that only one side has. */
export interface UnmarkedConflict {
  path: string;
  rawPath: string;
  /** Where the merge left its versions. */
  names: string[];
  /** The mode and id of each version. */
  versions: Partial<Record<Side | 'base', string>>;
}

export interface Merge {
  tree: string;
  /** Every conflicted path. Those that are not `unmarked` hold markers. */
  conflicts: string[];
  unmarked: UnmarkedConflict[];
}

const STAGES = ['base', 'ours', 'theirs'] as const;

/** Merges two commits, touching no checkout. */
export async function mergeCommits(repo: RepoContext, ours: string, theirs: string): Promise<Merge> {
  const context = repositoryGit(repo);
  // A folder that one side renamed takes the other's new files along, as nobody could be shown that conflict.
  const merge = ['-c', 'merge.directoryRenames=true', 'merge-tree', '--write-tree', '-z', '--no-messages'];
  const { exitCode, stdout, stderr } = await tryGit(context, [...merge, ours, theirs]);
  const [tree, ...entries] = stdout.toString('latin1').split('\0').filter(Boolean);
  if (exitCode > 1 || !tree) throw new PairWatchError('failed', `git could not merge: ${stderr}`);
  if (entries.length === 0) return { tree, conflicts: exitCode === 1 ? ['(a renamed folder)'] : [], unmarked: [] };

  const conflicts = new Map<string, UnmarkedConflict>();
  for (const entry of entries) {
    const [, version, stage, name = ''] = /^(\d+ \w+) (\d)\t(.*)$/s.exec(entry) ?? [];
    // Where a file meets a folder or a link, git puts it aside under its side's name.
    const suffix = [ours, theirs].map((side) => `~${side.replaceAll('/', '_')}`).find((end) => name.endsWith(end));
    const rawPath = suffix ? name.slice(0, -suffix.length) : name;
    const conflict = conflicts.get(rawPath) ?? { path: readableName(rawPath), rawPath, names: [], versions: {} };
    conflict.names.push(name);
    conflict.versions[STAGES[Number(stage) - 1] ?? 'base'] = version;
    conflicts.set(rawPath, conflict);
  }
  const merged = new Map((await diffTrees(context, ours, tree)).map(({ rawPath, id }) => [rawPath, id]));
  // Markers make a file that neither side has.
  const hasMarkers = ({ rawPath, versions: { ours, theirs } }: UnmarkedConflict): boolean => {
    const id = merged.get(rawPath);
    return id !== undefined && [ours, theirs].every((version) => version?.startsWith('100') && !version.endsWith(id));
  };
  const all = [...conflicts.values()];
  return { tree, conflicts: all.map(({ path }) => path), unmarked: all.filter((conflict) => !hasMarkers(conflict)) };
}

/** The merged tree, with each conflict that has no markers as its chosen side has it. */
export async function takeSides(
  repo: RepoContext,
  { tree, unmarked }: Merge,
  sides: Map<string, Side>,
): Promise<string> {
  if (unmarked.length === 0) return tree;
  return withScratchIndex(repo, async (index) => {
    const context = privateGit(repo, repo.repository.root, index);
    await git(context, ['read-tree', tree]);
    await updateIndex(
      context,
      ['--force-remove', '--stdin'],
      unmarked.flatMap(({ names }) => names),
    );
    const winners = unmarked.flatMap(({ path, rawPath, versions }) => {
      const side = sides.get(path);
      return side && versions[side] ? `${versions[side]}\t${rawPath}` : [];
    });
    await updateIndex(context, ['--index-info'], winners);
    return git(context, ['write-tree']);
  });
}
