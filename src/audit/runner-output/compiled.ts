import { captures, countLines, type RunnerReader, summaryLines, unique } from './reader';

export const cargoTest: RunnerReader = {
  runner: 'cargo test',
  command: /^cargo test\b/,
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
  command: /^go test\b/,
  tallies(lines) {
    const index = lines.findLastIndex((line) => GO_PACKAGE.test(line));
    if (index === -1) return [];
    const count = (word: string): number => lines.filter((line) => line.startsWith(`--- ${word}: `)).length;
    // A test of a test library may print a failure in a package that passes.
    const hasFailed = lines.some((line) => line.startsWith('FAIL\t'));
    if (!goCountsPasses(lines) && !hasFailed) return [];
    return [{ index, passed: count('PASS'), failed: hasFailed ? count('FAIL') : 0, skipped: count('SKIP') }];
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

export const ctest: RunnerReader = {
  runner: 'CTest',
  command: /^ctest\b/,
  tallies(lines) {
    let start = 0;
    return lines.flatMap((line, index) => {
      const [, failed = 0, total] = /^\d+% tests passed(?:, (\d+) tests? failed)? out of (\d+)$/.exec(line) ?? [];
      if (!total) return [];
      const count = (mark: string): number => lines.slice(start, index).filter((each) => each.includes(mark)).length;
      // Its total counts a skipped test, but not a disabled one.
      const [skipped, disabled] = [count('***Skipped'), count('***Not Run (Disabled)')];
      start = index;
      const passed = Math.max(0, Number(total) - Number(failed) - skipped);
      return { index, passed, failed: Number(failed), skipped: skipped + disabled };
    });
  },
  failing: (lines) => captures(lines, /^\t *\d+ - (.+) \((?!Skipped|Disabled)[^()]+\)(?: +\S.*)?$/),
};

export const maven: RunnerReader = {
  runner: 'Maven',
  command: /^mvnw?\b/,
  tallies: countLines(
    /^(?:\[\w+\] )?Tests run: (?<total>\d+), Failures: (?<failed>\d+), Errors: (?<errors>\d+), Skipped: (?<skipped>\d+)(?:, Flakes: \d+)?$/,
  ),
  failing: (lines) =>
    unique(captures(lines, /^(?:\[ERROR\] )?(?!Tests run|\[)(\S.*?)(?: --)? +Time elapsed: .*<<< (?:FAILURE|ERROR)!$/)),
};

/** Gradle prints its counts only when a test fails. */
export const gradle: RunnerReader = {
  runner: 'Gradle',
  command: /^gradlew?\b/,
  tallies: countLines(/^(?<total>\d+) tests? completed, (?<failed>\d+) failed(?:, (?<skipped>\d+) skipped)?$/),
  failing: (lines) => captures(lines, /^([^\s>].* > .+) FAILED$/),
};

export const dotnet: RunnerReader = {
  runner: 'dotnet test',
  command: /^dotnet test\b/,
  tallies: countLines(/^\w+! +- Failed: +(?<failed>\d+), Passed: +(?<passed>\d+), Skipped: +(?<skipped>\d+), Total:/),
  failing: (lines) => captures(lines, /^ {2}Failed (.+) \[[^[\]]+\]$/),
};
