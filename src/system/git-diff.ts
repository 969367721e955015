import { isAgentFile } from '../core/agent-files';
import type { FileChange } from '../core/audit';
import { type GitContext, gitBytes, gitList } from './git';

/** One file that differs between two trees. A side that lacks it has a mode and an id of zeros. */
export interface TreeChange extends Pick<FileChange, 'path' | 'oldPath' | 'status'> {
  /** The path as one character per byte, for git and the disk, since a name need not be UTF-8. */
  rawPath: string;
  oldMode: string;
  mode: string;
  oldId: string;
  id: string;
}

/** Plumbing ignores most diff settings; the flags overrule the rest. */
export const DIFF_TREE = ['diff-tree', '-r', '--ignore-submodules=none', '--no-ext-diff', '--no-textconv'];
export const FIND_RENAMES = ['-M', '-l1000'];

const STATUSES: Record<string, TreeChange['status']> = { A: 'added', D: 'deleted', R: 'renamed' };

/** What differs between two trees or commits, in git's order. No content is read. */
export async function diffTrees(
  context: GitContext,
  from: string,
  to: string,
  { renames = false } = {},
): Promise<TreeChange[]> {
  const flags = [...(renames ? FIND_RENAMES : ['--no-renames']), '-z', '--raw', '--no-abbrev'];
  const range = ['--end-of-options', `${from}^{tree}`, `${to}^{tree}`, '--', ':/'];
  const output = await gitBytes(context, [...DIFF_TREE, ...flags, ...range]);
  const fields = output.toString('latin1').split('\0').filter(Boolean).values();
  const changes: TreeChange[] = [];
  for (const header of fields) {
    const [oldMode = '', mode = '', oldId = '', id = '', letters = ''] = header.slice(1).split(' ');
    const status = STATUSES[letters.charAt(0)] ?? 'modified';
    const renamed = status === 'renamed' ? { oldPath: readableName(fields.next().value ?? '') } : {};
    const rawPath = fields.next().value ?? '';
    changes.push({ path: readableName(rawPath), rawPath, ...renamed, status, oldMode, mode, oldId, id });
  }
  return changes;
}

/** A name that is held as one character per byte, as people read it. */
export function readableName(raw: string): string {
  return Buffer.from(raw, 'latin1').toString();
}

/** A CLI runs the hooks and servers that these name outside its sandbox, so the person must see others' changes to them. */
export async function changedAgentSettings(context: GitContext, range: string): Promise<string[]> {
  const changed = await gitList(context, ['diff', '-z', '--name-only', '--no-renames', '--diff-filter=d', range]);
  return changed.filter((path) => isAgentFile(path.replace(/\.md$/i, '')));
}
