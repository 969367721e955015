import { structuredPatch } from 'diff';
import { fenced, inert, oneLine, plural } from '../../../core/text';
import type { Contents } from './contents';
import type { Change } from './queue';

const MOST_FILES = 40;
const LONGEST_LINE = 400;
/** Two unrelated texts can take minutes to compare. */
const DIFF_TIMEOUT_MS = 500;

export const AT_PROMPT = '[Pair Watch] Files have changed since you last saw them. Keep these changes.';
export const AT_WRITE =
  '[Pair Watch] This call was not run, because files have changed since you last saw them. Keep these changes, then make your call again, adjusted if need be.';
export const AT_LATER_WRITE =
  '[Pair Watch] This call was not run either, because files have changed since you last saw them. The result of an earlier call shows how.';

/** The files come first and the diffs after, since a CLI may show the model only the start of a long text. */
export async function describeChanges(changes: Change[], contents: Contents, maxLines: number): Promise<string> {
  const lines: string[] = [];
  const diffs: string[] = [];
  const movedFrom = pairRenames(changes);
  const sources = new Set(movedFrom.values());
  const listed = changes.filter((change) => !sources.has(change));
  let room = maxLines;
  for (const change of listed.slice(0, MOST_FILES)) {
    const { before, after, unsaved } = change;
    const name = nameOf(change);
    const source = movedFrom.get(change);
    const who = change.author === 'person' ? 'The person' : 'The person, or a task that they landed,';
    if (source || !after) {
      lines.push(source ? `${who} renamed ${nameOf(source)} to ${name}.` : `${who} deleted ${name}.`);
      continue;
    }
    const diff = await diffOf(change, contents);
    const shown = diff?.slice(0, room) ?? [];
    const cut = (diff?.length ?? 0) - shown.length;
    room -= shown.length;
    const remarks = [
      unsaved && 'This is in their editor and not saved yet, so the file on disk is older.',
      !diff && 'It is binary or too large to show.',
      cut > 0 && `The diff is truncated: ${plural(cut, 'more line')}. Read the file.`,
    ];
    lines.push([`${who} ${before ? 'edited' : 'created'} ${name}.`, ...remarks].filter(Boolean).join(' '));
    if (shown.length > 0) diffs.push([`--- a/${name}`, `+++ b/${name}`, ...shown].join('\n'));
  }
  if (listed.length > MOST_FILES) lines.push(`And ${plural(listed.length - MOST_FILES, 'more file')}; see git status.`);
  const list = lines.map((line) => `- ${line}`).join('\n');
  return diffs.length > 0 ? `${list}\n\n${fenced(diffs.join('\n'))}` : list;
}

function nameOf({ path }: Change): string {
  return oneLine(path, LONGEST_LINE);
}

/** For each new file, the deleted one that had the same content. */
function pairRenames(changes: Change[]): Map<Change, Change> {
  const keyOf = (author: string, id?: string): string => `${author} ${id}`;
  const deleted = new Map(changes.filter(({ after }) => !after).map((each) => [keyOf(each.author, each.before), each]));
  const pairs = new Map<Change, Change>();
  for (const change of changes.filter(({ before }) => !before)) {
    const source = deleted.get(keyOf(change.author, change.after));
    if (source && deleted.delete(keyOf(change.author, change.after))) pairs.set(change, source);
  }
  return pairs;
}

async function diffOf({ before, after }: Change, contents: Contents): Promise<string[] | undefined> {
  const [old, now] = await Promise.all([contents.text(before), contents.text(after)]);
  if (old === undefined || now === undefined) return undefined;
  return structuredPatch('', '', old, now, '', '', { context: 3, timeout: DIFF_TIMEOUT_MS })?.hunks.flatMap((hunk) => [
    `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
    ...hunk.lines.map((line) => inert(line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}… (cut)` : line)),
  ]);
}
