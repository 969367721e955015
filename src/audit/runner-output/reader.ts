/** One summary that a runner printed. `index` is its place among the lines. */
export interface Tally {
  index: number;
  passed: number;
  failed: number;
  skipped: number;
}

/** One runner's conventions. Lines are free of colour codes and trailing space. */
export interface RunnerReader {
  runner: string;
  /** Matches a command that starts it. */
  command: RegExp;
  tallies(lines: string[]): Tally[];
  /** Failing tests, and files or packages that could not load. Asked only when the runner was recognised. */
  failing(lines: string[]): string[];
}

/** The first group of each line that matches. */
export function captures(lines: string[], pattern: RegExp): string[] {
  return lines.flatMap((line) => pattern.exec(line)?.[1] ?? []);
}

/** Adds up the numbers that stand before any of these words, as in "2 failed, 1 error". */
export function countOf(text: string, words: string): number {
  return [...text.matchAll(new RegExp(`\\b(\\d+) (?:${words})\\b`, 'g'))].reduce((sum, [, n]) => sum + Number(n), 0);
}

/** For runners whose summary is one line of numbers and words. */
export function summaryLines(pattern: RegExp, words: { failed: string; skipped: string }): RunnerReader['tallies'] {
  return (lines) =>
    lines.flatMap((line, index) =>
      pattern.test(line)
        ? {
            index,
            passed: countOf(line, 'passed'),
            failed: countOf(line, words.failed),
            skipped: countOf(line, words.skipped),
          }
        : [],
    );
}

/** The pattern may span lines. It names its groups: `failed`, `errors`, `skipped`, `todo`, and `passed` or `total`. */
export function countLines(pattern: RegExp): RunnerReader['tallies'] {
  return (lines) => {
    const text = lines.join('\n');
    let [index, read] = [0, 0];
    return [...text.matchAll(new RegExp(pattern, 'gm'))].map((match) => {
      for (; read < match.index; index++) read += (lines[index]?.length ?? 0) + 1;
      const count = (name: string): number => Number(match.groups?.[name] ?? 0);
      const [failed, skipped] = [count('failed') + count('errors'), count('skipped') + count('todo')];
      return { index, failed, skipped, passed: Math.max(count('passed'), count('total') - failed - skipped) };
    });
  };
}

export function unique(names: string[]): string[] {
  return [...new Set(names)];
}
