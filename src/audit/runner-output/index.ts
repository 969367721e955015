import { stripVTControlCharacters } from 'node:util';
import type { TestSummary } from '../../core/verification';
import { cargoTest, goCountsPasses, goTest } from './compiled';
import { jest, mocha, nodeTest, vitest } from './javascript';
import { pytest, unittest } from './python';

const readers = [nodeTest, vitest, jest, mocha, pytest, unittest, goTest, cargoTest];
/** What pnpm and Turborepo put before each line of a package's output. */
const PACKAGE_PREFIX = /^[\w@./-]+[ :]test(?::[\w-]+)*: /;
/** No summary or test name is longer, and patterns are slow on a line of minified code. */
const LONGEST_LINE = 1000;

/**
 * What the test runners in this output said of their own runs, added up. Undefined when none printed a count or a
 * failure; the exit code is then all that is known.
 */
export function readTestSummary(output: string): TestSummary | undefined {
  const lines = output
    .split('\n')
    .map((line) => stripVTControlCharacters(line.slice(0, LONGEST_LINE)).replace(PACKAGE_PREFIX, '').trimEnd());
  const runs = readers
    .map((reader) => ({ reader, tallies: reader.tallies(lines) }))
    .filter(({ tallies }) => tallies.length > 0);
  const tallies = runs.flatMap((run) => run.tallies);
  const last = tallies.at(-1);
  if (!last) return undefined;
  const sum = (field: 'passed' | 'failed' | 'skipped'): number =>
    tallies.reduce((total, tally) => total + tally[field], 0);
  return {
    runner: runs.map(({ reader }) => reader.runner).join(' + '),
    passed: sum('passed'),
    failed: sum('failed'),
    skipped: sum('skipped'),
    failing: runs.flatMap(({ reader }) => reader.failing(lines)),
    line: (tallies.findLast(({ failed }) => failed > 0) ?? last).index + 1,
    ...(runs.some(({ reader }) => reader === goTest) && !goCountsPasses(lines) && { failuresOnly: true }),
  };
}
