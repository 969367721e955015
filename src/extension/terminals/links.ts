import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';

export interface FileLink {
  startIndex: number;
  length: number;
  file: string;
  /** From 1, as is the column. */
  line: number;
  column: number;
}

/** A path, then a place in it as `:12`, `:12:3`, `(12,3)` or `#L12`. */
const PATH = /([\p{L}\p{N}_@+~./[\]-]*[\p{L}\p{N}_])(?::(\d+)(?::(\d+))?|\((\d+), ?(\d+)\)|#L(\d+))?/gu;
const MOST_PER_LINE = 100;

/** The words of a line that name files in the worktree. The editor alone would look for them in the workspace. */
export async function findFileLinks(text: string, worktree: string): Promise<FileLink[]> {
  const links = [...text.matchAll(PATH)].slice(0, MOST_PER_LINE).map(async (match) => {
    const [whole, path = '', ...place] = match;
    const [line = 1, column = 1] = place.filter(Boolean).map(Number);
    // Diffs put a/ or b/ before a path, and prompts put @.
    for (const file of new Set([path, path.replace(/^([ab]\/|[@[])/, '')].map((name) => resolve(worktree, name)))) {
      const found = await stat(file).catch(() => undefined);
      if (found?.isFile()) return { startIndex: match.index, length: whole.length, file, line, column };
    }
    return [];
  });
  return (await Promise.all(links)).flat();
}
