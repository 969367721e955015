import { captures, type RunnerReader, summaryLines } from './reader';

export const cargoTest: RunnerReader = {
  runner: 'cargo test',
  tallies: summaryLines(/^test result: (?:ok|FAILED)\. \d+ passed; /, { failed: 'failed', skipped: 'ignored' }),
  failing(lines) {
    let listing = false;
    return lines.flatMap((line) => {
      listing = line === 'failures:' || (listing && line.startsWith('    '));
      if (listing) return line === 'failures:' ? [] : line.trim();
      // A test binary that was killed prints no list.
      return (
        /^ +process didn't exit successfully: `(?:\S*\/)?([^\s`]+?)(?:-[0-9a-f]{16})?[ `].*\(signal/.exec(line)?.[1] ??
        []
      );
    });
  },
};

const GO_PACKAGE = /^(?:ok {2}|FAIL)\t\S+[\t ]/;

/** Go prints no totals. Its top-level tests are counted, and without `-v` it names only those that failed. */
export const goTest: RunnerReader = {
  runner: 'go test',
  tallies(lines) {
    const index = lines.findLastIndex((line) => GO_PACKAGE.test(line));
    if (index === -1) return [];
    const count = (word: string): number => lines.filter((line) => line.startsWith(`--- ${word}: `)).length;
    if (!goCountsPasses(lines) && !lines.some((line) => line.startsWith('FAIL\t'))) return [];
    return [{ index, passed: count('PASS'), failed: count('FAIL'), skipped: count('SKIP') }];
  },
  failing(lines) {
    let start = 0;
    return lines.flatMap((line, index) => {
      if (!GO_PACKAGE.test(line)) return [];
      const names = captures(lines.slice(start, index), /^ *--- FAIL: (\S+)/);
      start = index;
      if (!line.startsWith('FAIL')) return [];
      // A package that failed with no test named did not build, or crashed.
      return names.length === 0
        ? captures([line], /\t(\S+)/)
        : names.filter((name, at) => !names[at + 1]?.startsWith(`${name}/`));
    });
  },
};

export function goCountsPasses(lines: string[]): boolean {
  return lines.some((line) => line.startsWith('=== RUN '));
}
