import { captures, countLines, countOf, type RunnerReader, summaryLines, unique } from './reader';

export const nodeTest: RunnerReader = {
  runner: 'node:test',
  command: /^(node|tsx)( \S+)* --test( |$)/,
  tallies: countLines(
    /^[#ℹ] tests \d+(?:\n. suites \d+)?\n. pass (?<passed>\d+)(?:\n. fail (?<failed>\d+))?(?:\n. cancelled (?<errors>\d+))?(?:\n. skipped (?<skipped>\d+))?(?:\n. todo (?<todo>\d+))?$/,
  ),
  failing: (lines) => [...tapFailures(lines), ...specFailures(lines)],
};

function tapFailures(lines: string[]): string[] {
  return lines.flatMap((line, index) => {
    const name = /^ *not ok \d+ - (.*)/.exec(line)?.[1];
    // A parent that failed only through its children is no failure of its own.
    const parent =
      name && lines.slice(index + 1, index + 6).some((next) => next.endsWith("failureType: 'subtestsFailed'"));
    return !name || parent || / # (TODO|SKIP)\b/.test(name) ? [] : name.replace(/\\([#\\])/g, '$1');
  });
}

function specFailures(lines: string[]): string[] {
  let listing = false;
  return lines.flatMap((line) => {
    if (line === '✖ failing tests:') listing = true;
    else if (/^(?:[▶✔>] |ℹ tests )/.test(line)) listing = false;
    else if (listing && !/ms\) # /.test(line)) return /^✖ (.*?)(?: \([\d.]+ms\))?$/.exec(line)?.[1] ?? [];
    return [];
  });
}

export const vitest: RunnerReader = {
  runner: 'vitest',
  command: /^vitest\b/,
  tallies: summaryLines(/^ *Tests {2}(?:\d+ [a-z].* \(\d+\)|no tests)$/, { failed: 'failed', skipped: 'skipped|todo' }),
  failing: (lines) =>
    unique(captures(lines, /^ ?FAIL {2}(?=.* > |.* \]$)(.+?)(?: \[ .* \])?$/).map((name) => name.trim())),
};

export const jest: RunnerReader = {
  runner: 'jest',
  command: /^(jest|react-scripts test|node( \S+)* \S*jest(\.js)?)( |$)/,
  tallies: summaryLines(/^Tests: +(?:\d+ \w+, )*\d+ total$/, { failed: 'failed', skipped: 'skipped|todo' }),
  failing(lines) {
    let file = '';
    // Jest repeats its failures at the end of a long run, so they are told apart by file and name.
    const found = new Map<string, string>();
    for (const line of lines) {
      file = /^ ?(?:FAIL|PASS) +(?:\.\/)?(\S.*?)(?: \([\d.]+ m?s\))?$/.exec(line)?.[1] ?? file;
      const name = /^ {2}● (.+)/.exec(line)?.[1];
      if (name && name !== 'Console') found.set(`${file}\n${name}`, name === 'Test suite failed to run' ? file : name);
    }
    return [...found.values()];
  },
};

export const mocha: RunnerReader = {
  runner: 'mocha',
  command: /^_?mocha\b/,
  tallies: countLines(
    /^ {1,2}(?<passed>\d+) passing \(\d+\w+\)(?:\n +(?<skipped>\d+) pending)?(?:(?:\n.*)?\n +(?<failed>\d+) failing)?$/,
  ),
  failing(lines) {
    let next = 0;
    let total = 0;
    return lines.flatMap((line, index) => {
      if (/^ {1,2}\d+ failing$/.test(line)) [next, total] = [1, countOf(line, 'failing')];
      if (next > total || !line.startsWith(`  ${next}) `)) return [];
      next++;
      // The title runs over one line for each suite, and ends with a colon.
      const title = [line.replace(/^ +\d+\)/, ''), ...lines.slice(index + 1, index + 20)];
      const parts = title.slice(0, title.findIndex((part) => part.endsWith(':')) + 1 || 1);
      return parts
        .map((part) => part.trim())
        .join(' > ')
        .replace(/:$/, '');
    });
  },
};
