import type { DiffLine, FileChange } from '../core/audit';
import { PairWatchError } from '../core/errors';
import { type GitContext, git, gitBytes } from '../system/git';
import { isBinary, readBlobs } from '../system/git-blobs';
import { DIFF_TREE, diffTrees, FIND_RENAMES, type TreeChange } from '../system/git-diff';

/** A larger file is listed as binary and is not read. */
const LARGEST_TEXT_BYTES = 16 * 1024 * 1024;
const ABSENT = '000000';
const SYMLINK = '120000';
const SUBMODULE = '160000';

type Lines = Pick<FileChange, 'addedLines' | 'removedLines'>;

/** Every difference between two trees. */
export async function readDiff(context: GitContext, base: string, tree: string): Promise<FileChange[]> {
  const range = ['--end-of-options', `${base}^{tree}`, `${tree}^{tree}`, '--', ':/'];
  const entries = await diffTrees(context, base, tree, { renames: true });
  if (entries.length === 0) return [];

  const ids = new Set(entries.flatMap(blobIds));
  const huge = await hugeBlobs(context, [...ids]);
  const unread = entries
    .filter((entry) => blobIds(entry).some((id) => huge.has(id)))
    .flatMap(({ path, oldPath = path }) => [path, oldPath].map((name) => `:(top,literal,exclude)${name}`));
  const links = entries.filter(({ mode }) => mode === SYMLINK).map(({ id }) => id);
  const [targets, texts, patch] = await Promise.all([
    links.length > 0 ? readTexts(context, links) : undefined,
    readTexts(
      context,
      [...ids].filter((id) => !huge.has(id)),
    ),
    // With --text, a `-diff` or `binary` attribute cannot hide a change; the content alone says what is binary.
    gitBytes(context, [...DIFF_TREE, ...FIND_RENAMES, '-p', '-U0', '--text', '--full-index', ...range, ...unread]),
  ]);
  const lines = parsePatch(patch, texts);
  return entries.map((entry) => ({
    ...describe(entry, texts, lines),
    ...(entry.mode === SYMLINK && { target: targets?.get(entry.id) }),
  }));
}

function blobIds({ oldMode, mode, oldId, id }: TreeChange): string[] {
  const isFile = (fileMode: string): boolean => fileMode.startsWith('100');
  return [...(isFile(oldMode) ? [oldId] : []), ...(isFile(mode) ? [id] : [])];
}

async function hugeBlobs(context: GitContext, ids: string[]): Promise<Set<string>> {
  const listing = await git(context, ['cat-file', '--batch-check', '--buffer'], { input: ids.join('\n') });
  const huge = new Set<string>();
  for (const [id = '', type, size] of listing.split('\n').map((line) => line.split(' '))) {
    if (type === 'missing') throw new PairWatchError('failed', `git has no object ${id}.`, 'Run git fsck.');
    if (Number(size) > LARGEST_TEXT_BYTES) huge.add(id);
  }
  return huge;
}

/** The content of the blobs that are text. */
export async function readTexts(context: GitContext, ids: string[]): Promise<Map<string, string>> {
  const decoder = new TextDecoder();
  const blobs = [...(await readBlobs(context, ids))].filter(([, content]) => !isBinary(content));
  return new Map(blobs.map(([id, content]) => [id, decoder.decode(content).replaceAll('\r\n', '\n')]));
}

/** Changed lines, keyed by `oldId..id`, so that no quoted file name has to be read. */
function parsePatch(patch: Buffer, texts: Map<string, string>): Map<string, Lines> {
  const files = new Map<string, Lines>();
  let file: Lines | undefined;
  let next: { before: number; after: number } | undefined;
  for (let at = 0, end = patch.indexOf(10); end >= 0; at = end + 1, end = patch.indexOf(10, at)) {
    const mark = String.fromCharCode(patch[at] ?? 0);
    const rest = (): string => patch.toString('utf8', at + 1, end).replace(/^\uFEFF|\r$/g, '');
    if (mark === 'd') file = next = undefined;
    else if (mark === 'i') {
      const key = rest().split(' ')[1] ?? '';
      if (!key.split('..').some((id) => texts.has(id))) continue;
      file = { addedLines: [], removedLines: [] };
      files.set(key, file);
    } else if (mark === '@') {
      const [, before, after] = /-(\d+)\S* \+(\d+)/.exec(rest()) ?? [];
      next = { before: Number(before), after: Number(after) };
    } else if (file && next) {
      if (mark === '+') file.addedLines.push({ line: next.after, text: rest() });
      if (mark === '-') file.removedLines.push({ line: next.before, text: rest() });
      if (mark === '+' || mark === ' ') next.after++;
      if (mark === '-' || mark === ' ') next.before++;
    }
  }
  return files;
}

function describe(
  { oldId, id, rawPath: _, ...entry }: TreeChange,
  texts: Map<string, string>,
  lines: Map<string, Lines>,
): FileChange {
  const [mode, shownId] = entry.mode === ABSENT ? [entry.oldMode, oldId] : [entry.mode, id];
  const kind = mode === SYMLINK ? 'symlink' : mode === SUBMODULE ? 'submodule' : texts.has(shownId) ? 'text' : 'binary';
  // A change of type, such as from a link to a file, is printed as a deletion and an addition.
  const none = '0'.repeat(id.length);
  const side = (blob: string, alone: string, which: keyof Lines): DiffLine[] =>
    (texts.has(blob) && (lines.get(`${oldId}..${id}`) ?? lines.get(alone))?.[which]) || [];
  const addedLines = side(id, `${none}..${id}`, 'addedLines');
  const removedLines = side(oldId, `${oldId}..${none}`, 'removedLines');
  return {
    ...entry,
    kind,
    added: addedLines.length,
    removed: removedLines.length,
    addedLines,
    removedLines,
    before: texts.get(oldId) ?? '',
    after: texts.get(id) ?? '',
  };
}
