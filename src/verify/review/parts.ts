import { PairWatchError } from '../../core/errors';
import { type GitContext, git } from '../../system/git';
import { DIFF_TREE, diffTrees, FIND_RENAMES } from '../../system/git-diff';

/** As much of the diff as one run of the reviewer is given. */
export interface DiffPart {
  text: string;
  /** A pass must have read each file that is `required`. */
  files: { path: string; required: boolean }[];
}

/** About 50,000 tokens, which leaves any current model room to read other files. */
const PART_CHARACTERS = 200_000;
const MOST_PARTS = 20;
const LONGEST_SHOWN_GENERATED = 10_000;
/** Not so for a deletion, a bare rename, a change of mode or a binary. */
const HAS_NEW_TEXT = /\n\+\+\+ (?!\/dev\/null)/;
const GENERATED =
  /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum|[^/]+\.lock)$|\.(min\.(js|css)|(js|css)\.map|pb\.go)$|_pb2\.py$/;

/** The whole diff, in parts. `context` must have no attributes, which could mark a text file as not to be shown. */
export async function diffParts(context: GitContext, base: string, tree: string): Promise<DiffPart[]> {
  const [changes, patch] = await Promise.all([
    diffTrees(context, base, tree, { renames: true }),
    git(context, ['-c', 'core.quotePath=false', ...DIFF_TREE, ...FIND_RENAMES, '-p', '-U5', base, tree]),
  ]);
  const patches = filePatches(`${patch}\n`);

  const parts: DiffPart[] = [];
  for (const [index, { path }] of changes.entries()) {
    const text = patches[index] ?? '';
    const bodyStart = text.indexOf('\n@@ ') + 1;
    const header = text.slice(0, bodyStart || undefined);
    const generated = GENERATED.test(path);
    const required = !generated && HAS_NEW_TEXT.test(text);
    const listed = generated && text.length > LONGEST_SHOWN_GENERATED;
    for (const piece of listed
      ? [`${header}[A long lock or generated file: its changes are not shown.]\n`]
      : split(text, header)) {
      const last = parts.at(-1);
      if (last && last.text.length + piece.length <= PART_CHARACTERS) {
        last.text += piece;
        last.files.push({ path, required });
      } else parts.push({ text: piece, files: [{ path, required }] });
      if (parts.length > MOST_PARTS) throw tooLarge();
    }
  }
  return parts;
}

function tooLarge(): PairWatchError {
  return new PairWatchError(
    'refused',
    `The diff is too large to review: it needs more than ${MOST_PARTS} parts of ${PART_CHARACTERS.toLocaleString('en')} characters.`,
    'Split the task, or have git ignore the files that a build makes.',
  );
}

/** One patch for each file. git prints two, under the same first line, for a file that changed type. */
function filePatches(patch: string): string[] {
  const patches: string[] = [];
  for (const section of patch.split(/(?<=\n)(?=diff --git )/)) {
    const sameFile = patches.at(-1)?.startsWith(section.slice(0, section.indexOf('\n') + 1));
    patches.push(sameFile ? patches.pop() + section : section);
  }
  return patches;
}

/** Pieces of one file's patch that each fit a part, ending at a hunk or a line where there is one. */
function* split(text: string, header: string): Generator<string> {
  let lead = '';
  let start = 0;
  while (lead.length + text.length - start > PART_CHARACTERS) {
    const room = text.slice(start, start + PART_CHARACTERS - lead.length);
    const ends = [room.lastIndexOf('\n@@ ') + 1, room.lastIndexOf('\n') + 1];
    const length = ends.find((end) => end > room.length / 2) ?? room.length;
    yield lead + room.slice(0, length);
    start += length;
    lead = `${header}[Continued from the part before.]\n`;
  }
  yield lead + text.slice(start);
}
