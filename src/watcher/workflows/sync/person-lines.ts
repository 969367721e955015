import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';
import type { Overwritten } from '../../../core/history';
import { readIfPresent } from '../../../system/configuration';
import type { Contents } from './contents';
import type { Change } from './queue';

const savedSchema = z.array(z.tuple([z.string(), z.array(z.string())]));
const MOST_LOST_LINES = 50;

/**
 * Keeps in `file` the lines that the person has written and not taken out again. For each changed file that has had
 * any, it returns those that are now missing.
 */
export async function followPersonLines(file: string, contents: Contents, changes: Change[]): Promise<Overwritten[]> {
  const written = new Map(savedSchema.parse(JSON.parse(readIfPresent(file) ?? '[]')));
  const earlier = new Map(written);
  const linesOf = async (id: string | undefined): Promise<Set<string>> =>
    new Set(
      (await contents.text(id))
        ?.split('\n')
        .map((line) => line.trim())
        .filter((line) => /[\p{L}\p{N}]/u.test(line)),
    );
  const deleted = new Map(changes.filter(({ after }) => !after).map((change) => [change.before, change]));
  const results: Overwritten[] = [];
  for (const change of changes) {
    const { path, author } = change;
    // To move a file is not to write its lines.
    const source = (!change.before && deleted.get(change.after)) || change;
    let lines = earlier.get(source.path) ?? [];
    if (author !== 'person' && lines.length === 0) continue;
    const [before, after] = await Promise.all([linesOf(source.before), linesOf(change.after)]);
    if (author === 'person' || author === 'watcher')
      lines = lines.filter((line) => after.has(line) || !before.has(line));
    if (author === 'person') lines = [...new Set([...lines, ...[...after].filter((line) => !before.has(line))])];
    written.set(path, lines);
    results.push({ path, lines: lines.filter((line) => !after.has(line)).slice(0, MOST_LOST_LINES) });
  }
  if (results.length > 0) await writeFileAtomic(file, JSON.stringify([...written]), { mode: 0o600 });
  return results;
}
