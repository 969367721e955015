import type * as vscode from 'vscode';
import type { GitContext } from '../../../system/git';
import { type AuditReference, workKey } from '../subject';

const KEY = 'viewedFiles';
const MOST_WORKS = 50;

/** For each piece of work, by path, the tree in which the person viewed that file. */
type Stored = Record<string, Record<string, string>>;

/** "Viewed" marks. Each names the version that was seen, so it lapses when the file is edited. */
export class Viewed {
  constructor(private readonly storage: vscode.Memento) {}

  set(reference: AuditReference, path: string, tree: string | undefined): Thenable<void> {
    const { [workKey(reference)]: marks, ...others } = this.storage.get<Stored>(KEY, {});
    const kept = Object.entries(marks ?? {}).filter(([other]) => other !== path);
    const works = [
      ...Object.entries(others),
      [workKey(reference), Object.fromEntries(tree ? [...kept, [path, tree]] : kept)],
    ];
    return this.storage.update(KEY, Object.fromEntries(works.slice(-MOST_WORKS)));
  }

  /** By path: true while the mark holds, and false once it has lapsed. */
  async of(
    git: GitContext,
    reference: AuditReference,
    treeNow: () => Promise<string>,
  ): Promise<Record<string, boolean>> {
    const marks = Object.entries(this.storage.get<Stored>(KEY, {})[workKey(reference)] ?? {});
    if (marks.length === 0) return {};
    const currentTree = await treeNow();
    const edited = new Map<string, Set<string>>();
    for (const seen of new Set(marks.map(([, seen]) => seen))) {
      const paths = seen === currentTree ? [] : await editedSince(git, seen, currentTree);
      // A tree that git no longer has cannot vouch for any file.
      edited.set(seen, new Set(paths ?? marks.map(([path]) => path)));
    }
    return Object.fromEntries(marks.map(([path, seen]) => [path, !edited.get(seen)?.has(path)]));
  }
}

async function editedSince(git: GitContext, seen: string, tree: string): Promise<string[] | undefined> {
  const { diffTrees } = await import('../../../system/git-diff');
  const files = await diffTrees(git, seen, tree).catch(() => undefined);
  return files?.map(({ path }) => path);
}
