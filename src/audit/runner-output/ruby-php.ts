import { captures, countLines, type RunnerReader } from './reader';

export const rspec: RunnerReader = {
  runner: 'RSpec',
  command: /^rspec\b/,
  tallies: countLines(
    /^(?<total>\d+) examples?, (?<failed>\d+) failures?(?:, (?<skipped>\d+) pending)?(?:, \d+ error.*)?$/,
  ),
  failing: (lines) => captures(lines, /^rspec \S+ # (.+)/),
};

export const minitest: RunnerReader = {
  runner: 'minitest',
  command: /^((rake|rails) test$|ruby .*_test\.rb\b)/,
  tallies: countLines(
    /^(?<total>\d+) (?:runs|tests), \d+ assertions, (?<failed>\d+) failures, (?<errors>\d+) errors, (?<skipped>\d+) skips$/,
  ),
  failing: (lines) =>
    captures(
      lines.filter((_, index) => /^( +\d+\) )?(Failure|Error):$/.test(lines[index - 1] ?? '')),
      /^(\S.*?)(?: \[.*\])?:$/,
    ),
};

export const phpunit: RunnerReader = {
  runner: 'PHPUnit',
  command: /^phpunit\b/,
  tallies: countLines(
    /^(?:OK \(|Tests: )(?<total>\d+)(?: tests?, \d+ assertions?\)$|, Assertions: \d+(?:, Errors: (?<errors>\d+))?(?:, Failures: (?<failed>\d+))?(?:.*, Skipped: (?<skipped>\d+))?)/,
  ),
  failing(lines) {
    let listing = false;
    return lines.flatMap((line) => {
      if (/^There (was|were) \d+ |^\d+ tests? triggered /.test(line)) listing = /\d (error|failure)s?:$/.test(line);
      return listing ? captures([line], /^\d+\) (\S+::.+)/) : [];
    });
  },
};
