import { captures, type RunnerReader, summaryLines, unique } from './reader';

export const pytest: RunnerReader = {
  runner: 'pytest',
  command: /^(pytest|python[\d.]*( -\S+)* -m pytest)\b/,
  tallies: summaryLines(
    /^(?:=+ )?(?:no tests ran|\d+ (?:passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?)(?:, \d+ [a-z ]+)*) in [\d.]+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?$/,
    { failed: 'failed|errors?', skipped: 'skipped|xfailed' },
  ),
  failing: (lines) => unique(captures(lines, /^(?:FAILED|ERROR) ([^\s(][^[]*?(?:\[.*?\])?)(?: - .*)?$/)),
};

export const unittest: RunnerReader = {
  runner: 'unittest',
  command: /^(unittest|python[\d.]*( -\S+)* (-m unittest|manage\.py test))\b/,
  tallies(lines) {
    let start = 0;
    return lines.flatMap((line, index) => {
      const ran = /^Ran (\d+) tests? in [\d.]+s$/.exec(line)?.[1];
      const result = ran && lines.slice(index + 1, index + 3).find((next) => /^(OK|FAILED|NO TESTS RAN)\b/.test(next));
      if (!result) return [];
      const count = (word: string): number => Number(new RegExp(`(?:\\(|, )${word}=(\\d+)`).exec(result)?.[1] ?? 0);
      const failed = count('failures') + count('errors') + count('unexpected successes');
      const skipped = count('skipped') + count('expected failures');
      // "failures" counts each failing subtest, while "Ran" counts its test once, and a failed set-up not at all.
      const named = unittest.failing(lines.slice(start, index));
      const failedTests =
        named.length > 0 ? named.filter((name) => !/\b(setUp|tearDown)(Class|Module)$/.test(name)).length : failed;
      start = index;
      return { index, passed: Math.max(0, Number(ran) - failedTests - skipped), failed, skipped };
    });
  },
  failing: (lines) =>
    unique(
      lines.flatMap((line) => {
        const [, name, owner] = /^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+) \(([\w.]+)\)/.exec(line) ?? [];
        // Python 3.11 and later repeat the test's name inside the brackets.
        return owner ? (owner.endsWith(`.${name}`) ? owner : `${owner}.${name}`) : [];
      }),
    ),
};
