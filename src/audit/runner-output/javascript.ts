import { captures, countOf, type RunnerReader, summaryLines, unique } from './reader';

export const nodeTest: RunnerReader = {
  runner: 'node:test',
  command: /^(node|tsx)( \S+)* --test( |$)/,
  tallies: (lines) =>
    lines.flatMap((line, index) => {
      if (!/^[#ℹ] tests \d+$/.test(line)) return [];
      const block = lines.slice(index, index + 7).join('\n');
      const count = (word: string): number => Number(new RegExp(`^[#ℹ] ${word} (\\d+)$`, 'm').exec(block)?.[1] ?? 0);
      if (!/^[#ℹ] pass \d+$/m.test(block)) return [];
      return {
        index,
        passed: count('pass'),
        failed: count('fail') + count('cancelled'),
        skipped: count('skipped') + count('todo'),
      };
    }),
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

const MOCHA_SUMMARY = /^ {1,2}\d+ passing \(\d+\w+\)$/;

export const mocha: RunnerReader = {
  runner: 'mocha',
  command: /^_?mocha\b/,
  tallies: (lines) =>
    lines.flatMap((line, index) => {
      if (!MOCHA_SUMMARY.test(line)) return [];
      const block = lines.slice(index, index + 3).join('\n');
      return {
        index,
        passed: countOf(line, 'passing'),
        failed: countOf(block, 'failing'),
        skipped: countOf(block, 'pending'),
      };
    }),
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
