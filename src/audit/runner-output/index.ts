import { stripVTControlCharacters } from 'node:util';
import type { TestSummary } from '../../core/verification';
import { cargoTest, ctest, dotnet, goCountsPasses, goTest, gradle, maven } from './compiled';
import { jest, mocha, nodeTest, vitest } from './javascript';
import { pytest, unittest } from './python';
import { minitest, phpunit, rspec } from './ruby-php';
import { ava, bun, tap, tape, uvu } from './small-javascript';

const readers = [
  ...[nodeTest, vitest, jest, mocha, ava, bun, uvu, tap, tape],
  ...[pytest, unittest, rspec, minitest, phpunit],
  ...[goTest, cargoTest, ctest, maven, gradle, dotnet],
];
/** A failure that a runner reports apart from any test, or its word that it stopped early. */
const BEYOND_TESTS = [
  /^ +Errors {2}\d+ errors?$|^ {2}\d+ (uncaught exception|unhandled rejection)s?$|^ {2}`--fail-fast` is on|^Bail out!/,
  /^(Jest|ERROR): .*(threshold .* not met|does not meet .*threshold)|^FAIL Required test coverage/,
  /^!+ (Interrupted: |stopping after )|^\d+ examples?, .* errors? occurred outside of examples$/,
  /^error: could not compile `|^\[(INFO|ERROR)\] COMPILATION ERROR/,
];
/** A file or package that failed, which it also does when it cannot load and no test is counted. */
const FAILED_FILE =
  /^(Test Suites:| *Test Files) +[1-9]\d* failed|^FAIL\t\S+[\t ]|^error: test failed, to rerun|^BUILD FAILED in \d|^\[INFO\] BUILD FAILURE$/;
/** What pnpm and Turborepo put before each line of a package's output. */
const PACKAGE_PREFIX = /^[\w@./-]+[ :]test(?::[\w-]+)*: /;
/** No summary or test name is longer, and patterns are slow on a line of minified code. */
const LONGEST_LINE = 1000;

/**
 * What the test runners in this output said of their own runs, added up. Undefined when none printed a count or a
 * failure; the exit code is then all that is known.
 */
export function readTestSummary(output: string): TestSummary | undefined {
  const lines = linesOf(output);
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

/** Whether a runner says that the run failed. A pipe or `|| true` can hide that from the exit code. */
export function reportsFailure(output: string, tests: TestSummary | undefined): boolean {
  return (tests?.failed ?? 0) > 0 || failsBeyondTests(output) || linesOf(output).some((line) => FAILED_FILE.test(line));
}

/** Whether more went wrong than the failing tests' names tell. */
export function failsBeyondTests(output: string): boolean {
  return linesOf(output).some((line) => BEYOND_TESTS.some((pattern) => pattern.test(line)));
}

/** Whether this runner may print its counts only when a test fails. */
export function mayPassInSilence({ runner, failuresOnly }: TestSummary): boolean {
  return !!failuresOnly || [gradle, maven].some((reader) => runner.includes(reader.runner));
}

/** The runner that a command starts. Its program is given without a folder. */
export function runnerOf(command: string): string | undefined {
  return readers.find((reader) => reader.command.test(command))?.runner;
}

export function linesOf(output: string): string[] {
  return output
    .split('\n')
    .map((line) => stripVTControlCharacters(line.slice(0, LONGEST_LINE)).replace(PACKAGE_PREFIX, '').trimEnd());
}
