import { captures, countLines, countOf, type RunnerReader } from './reader';

/** For runners that print one count to a line. A run of such lines is one summary, if it has a line like `required`. */
function countBlocks(
  pattern: RegExp,
  required: RegExp,
  words: { passed: string; failed: string; skipped: string },
): RunnerReader['tallies'] {
  return (lines) =>
    lines.flatMap((line, index) => {
      if (!pattern.test(line) || pattern.test(lines[index - 1] ?? '')) return [];
      const next = lines.slice(index, index + 10);
      const block = next
        .slice(
          0,
          [...next, ''].findIndex((each) => !pattern.test(each)),
        )
        .join('\n');
      if (!required.test(block)) return [];
      const { passed, failed, skipped } = words;
      return {
        index,
        passed: countOf(block, passed),
        failed: countOf(block, failed),
        skipped: countOf(block, skipped),
      };
    });
}

const avaCounts = countBlocks(
  /^ {2}\d+ (tests? (passed|failed|skipped|todo)|known failures?|hooks? failed|uncaught exceptions?|unhandled rejections?)$/,
  /failed|passed|uncaught/,
  { passed: 'tests? passed', failed: '(?:tests?|hooks?) failed', skipped: 'tests? (?:skipped|todo)|known failures?' },
);

export const ava: RunnerReader = {
  runner: 'ava',
  command: /^ava\b/,
  // Its summary leaves the passes out when a test fails.
  tallies: (lines) =>
    avaCounts(lines).map((tally, at, all) => ({
      ...tally,
      passed:
        tally.passed || captures(lines.slice(all[at - 1]?.index, tally.index), /^ {2}✔ (?!\[expected)(.+)/).length,
    })),
  failing(lines) {
    // The line that marks a failure runs on into its message. The title stands alone further down.
    const titles = captures(lines, /^ {2}(\S.*)/);
    return captures(lines, /^ {2}[✘✖] \[fail\]: (.+)/).map(
      (line) =>
        titles
          .filter((title) => `${line} `.startsWith(`${title} `))
          .reduce((a, b) => (b.length > a.length ? b : a), '') || line,
    );
  },
};

export const bun: RunnerReader = {
  runner: 'bun test',
  command: /^bun test\b/,
  tallies: countBlocks(/^ +\d+ (pass|fail|skip|todo|errors?|filtered out)$/, /\d pass\n(.*\n)* +\d+ fail/, {
    passed: 'pass',
    failed: 'fail',
    skipped: 'skip|todo',
  }),
  failing(lines) {
    // It repeats its failures at the end of a long run.
    const end = lines.findIndex((line) => /^\d+ tests? failed:$/.test(line));
    return captures(lines.slice(0, end < 0 ? undefined : end), /^\(fail\) (.+?)(?: \[[\d.]+m?s\])?$/);
  },
};

export const uvu: RunnerReader = {
  runner: 'uvu',
  command: /^uvu\b/,
  tallies: (lines) =>
    lines.flatMap((line, index) => {
      if (!line.startsWith('  Total: ')) return [];
      const block = lines.slice(index, index + 3).join('\n');
      const [, total, passed, skipped] = /^ +Total: +(\d+)\n +Passed: +(\d+)\n +Skipped: +(\d+)$/.exec(block) ?? [];
      if (!total) return [];
      const failed = Math.max(0, Number(total) - Number(passed));
      return { index, passed: Number(passed), failed, skipped: Number(skipped) };
    }),
  failing: (lines) =>
    captures(lines, /^ {3}FAIL {2}(.*")$/).map((name) => name.replace(/ {2}"/, ' > ').replace(/^"|"$/g, '')),
};

export const tap: RunnerReader = {
  runner: 'tap',
  command: /^tap( |$)/,
  tallies: countLines(
    /^# \{ total: \d+, pass: (?<passed>\d+)(?:, fail: (?<failed>\d+))?(?:, todo: \d+)?(?:, skip: (?<skipped>\d+))?.* \}$/,
  ),
  failing: (lines) => captures(lines, /^ *not ok \d+ - (?!.* # (?:TODO|SKIP))(.*?)(?: # time=.*)?$/),
};

export const tape: RunnerReader = {
  runner: 'tape',
  command: /^tape\b/,
  tallies: countLines(
    /^# tests \d+\n# pass {2}(?<passed>\d+)(?:\n# skip {2}(?<skipped>\d+))?(?:\n# fail {2}(?<failed>\d+))?(?:\n# skip {2}(?<todo>\d+))?$/,
  ),
  failing(lines) {
    let test = '';
    return lines.flatMap((line) => {
      test = /^# (.+)/.exec(line)?.[1] ?? test;
      return captures([line], /^not ok \d+ (?!.* # TODO)(.*)/).map((name) => `${test} > ${name}`);
    });
  },
};
