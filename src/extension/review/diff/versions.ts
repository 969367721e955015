import pLimit from 'p-limit';
import { PairWatchError } from '../../../core/errors';
import { type GitContext, gitList } from '../../../system/git';
import { isBinary, readBlobs } from '../../../system/git-blobs';

const LARGEST_FILE_BYTES = 16 * 1024 * 1024;

/** A multi-file diff asks for all of its files at once. Those that ask while git is busy share its next run. */
const inTurn = pLimit(1);
const waiting = new Map<string, { paths: string[]; contents: Promise<Map<string, string>> }>();

/** A file's text, or a line that says what stands in its place. */
export async function fileContent(context: GitContext, revision: string, path: string): Promise<string> {
  const key = `${revision} ${context.cwd}`;
  let batch = waiting.get(key);
  if (!batch) {
    const paths: string[] = [];
    const contents = inTurn(() => {
      waiting.delete(key);
      return readContents(context, revision, paths);
    });
    batch = { paths, contents };
    waiting.set(key, batch);
  }
  batch.paths.push(path);
  const content = (await batch.contents).get(path);
  if (content === undefined) throw new PairWatchError('input', `${path} is not a file in this version.`);
  return content;
}

async function readContents(context: GitContext, revision: string, paths: string[]): Promise<Map<string, string>> {
  const wanted = paths.map((path) => `:(literal)${path}`);
  const listing = await gitList(context, ['ls-tree', '-l', '-z', '--full-tree', revision, '--', ...wanted]);
  const entries = listing.map((entry) => {
    const [mode, type, id = '', size] = entry.split(/\s+/, 4);
    return { mode, type, id, size: Number(size), path: entry.slice(entry.indexOf('\t') + 1) };
  });
  const facts = ({ size, id }: { size: number; id: string }): string =>
    `${size.toLocaleString('en')} bytes, object ${id.slice(0, 12)}`;
  const contents = new Map<string, string>();
  for (const entry of entries) {
    if (entry.type === 'commit') contents.set(entry.path, `Submodule at commit ${entry.id}\n`);
    else if (entry.size > LARGEST_FILE_BYTES) contents.set(entry.path, `Too large to show: ${facts(entry)}\n`);
  }

  const blobs = entries.filter(({ type, path }) => type === 'blob' && !contents.has(path));
  const read = await readBlobs(
    context,
    blobs.map(({ id }) => id),
  );
  for (const blob of blobs) {
    const bytes = read.get(blob.id);
    if (!bytes) continue;
    if (blob.mode === '120000') contents.set(blob.path, `Symbolic link to ${bytes}\n`);
    else if (isBinary(bytes)) contents.set(blob.path, `Binary file: ${facts(blob)}\n`);
    else contents.set(blob.path, new TextDecoder().decode(bytes));
  }
  return contents;
}
