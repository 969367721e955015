import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readTestSummary, reportsFailure } from '../../../src/audit/runner-output';

// Captured from the real runners.
const output = (name) => readFileSync(`test/fixtures/runner-output/${name}.txt`, 'utf8');

const cases = [
  ['node-tap', 'node:test', 3, 2, 1, ['subtracts', 'rounds #1 (half)']],
  ['node-spec', 'node:test', 3, 2, 1, ['subtracts', 'rounds #1 (half)']],
  ['vitest', 'vitest', 3, 2, 1, ['a.test.js > math > subtracts', 'a.test.js > math > deep > rounds #1 (half)']],
  ['vitest-load-error', 'vitest', 0, 0, 0, ['b.test.js']],
  ['jest', 'jest', 3, 2, 1, ['math › subtracts', 'math › deep › rounds #1 (half)']],
  ['jest-load-error', 'jest', 0, 0, 0, ['b.test.js']],
  ['mocha', 'mocha', 3, 2, 1, ['math > subtracts', 'math > deep > rounds #1 (half)']],
  ['mocha-pass', 'mocha', 1, 0, 0, []],
  ['pytest', 'pytest', 2, 3, 2, ['test_a.py::test_sub', 'test_a.py::test_p[a - b]', 'test_a.py::TestK::test_e']],
  ['pytest-quiet', 'pytest', 1, 0, 0, []],
  ['pytest-none', 'pytest', 0, 0, 0, []],
  ['unittest', 'unittest', 1, 4, 1, ['test_a.T.test_err', 'test_a.T.test_many', 'test_a.T.test_sub']],
  ['unittest-pass', 'unittest', 1, 0, 1, []],
  ['go-verbose', 'go test', 2, 2, 1, ['TestSub', 'TestTable/two_words']],
  ['go-build-error', 'go test', 1, 0, 0, ['example.com/m/d']],
  ['cargo-workspace', 'cargo test', 3, 2, 1, ['tests::subtracts', 'one/src/lib.rs - f (line 1)']],
  ['cargo-quiet', 'cargo test', 1, 1, 1, ['tests::subtracts']],
  ['cargo-pass', 'cargo test', 1, 0, 0, []],
  ['ava', 'ava', 2, 2, 1, ['subtracts', 'throws']],
  ['bun', 'bun test', 1, 1, 1, ['math > subtracts']],
  ['uvu', 'uvu', 1, 1, 1, ['math > subtracts']],
  ['tap', 'tap', 1, 1, 1, ['two less one', 'subtracts', 's/tap.test.js']],
  ['tape', 'tape', 2, 1, 1, ['subtracts > two less one']],
  ['ctest', 'CTest', 1, 1, 2, ['subtracts']],
  ['rspec', 'RSpec', 1, 1, 1, ['math subtracts']],
  ['minitest', 'minitest', 1, 2, 1, ['MathTest#test_raises', 'MathTest#test_subtracts']],
  ['phpunit', 'PHPUnit', 1, 2, 1, ['MathTest::testRaises', 'MathTest::testSubtracts']],
];

test.each(cases)('reads %s, with either line ending', (name, runner, passed, failed, skipped, failing) => {
  const summary = readTestSummary(output(name));
  expect(summary).toEqual({ runner, passed, failed, skipped, failing, line: expect.any(Number) });
  expect(readTestSummary(output(name).replaceAll('\n', '\r\n'))).toEqual(summary);
});

// Written after these runners' published output, not captured.
test.each([
  [
    'Maven',
    'shop.CartTest.adds',
    '[ERROR] Tests run: 4, Failures: 1, Errors: 0, Skipped: 1, Time elapsed: 0.05 s <<< FAILURE! -- in shop.CartTest\n[ERROR] shop.CartTest.adds -- Time elapsed: 0.01 s <<< FAILURE!\n[ERROR] Tests run: 4, Failures: 1, Errors: 0, Skipped: 1',
  ],
  [
    'Gradle',
    'CartTest > adds()',
    'CartTest > adds() FAILED\n\n4 tests completed, 1 failed, 1 skipped\n> Task :test FAILED',
  ],
  [
    'dotnet test',
    'Shop.CartTests.Adds',
    '  Failed Shop.CartTests.Adds [< 1 ms]\nFailed!  - Failed:     1, Passed:     2, Skipped:     1, Total:     4, Duration: 9 ms',
  ],
])('reads %s', (runner, name, text) => {
  expect(readTestSummary(text)).toMatchObject({ runner, passed: 2, failed: 1, skipped: 1, failing: [name] });
});

test.each(cases)('whether %s reports a failure is read from its output', (name, _, __, ___, ____, failing) => {
  expect(reportsFailure(output(name), readTestSummary(output(name)))).toBe(failing.length > 0);
});

test('go test without -v gives its failures and no count of passes', () => {
  expect(readTestSummary(output('go-pass'))).toBeUndefined();
  expect(readTestSummary(output('go-fail'))).toMatchObject({
    failed: 2,
    failing: ['TestSub', 'TestTable/two_words'],
    failuresOnly: true,
  });
});

test('points at the line that holds the counts', () => {
  const text = output('mocha');
  expect(text.split('\n')[readTestSummary(text).line - 1]).toContain('3 passing');
});

test("adds up a workspace's runs, behind their prefixes and across runners", () => {
  const prefixed = output('jest').replace(/^/gm, 'packages/web test: ');
  expect(readTestSummary(`${prefixed}\n${output('pytest-quiet')}`)).toMatchObject({
    runner: 'jest + pytest',
    passed: 4,
    failing: ['math › subtracts', 'math › deep › rounds #1 (half)'],
  });
});

test('prose about tests is not a summary', () => {
  expect(readTestSummary('All 12 tests passed in 3s\n3 passing cars\nok\nFAILED to connect\n')).toBeUndefined();
});

test("any mix of the runners' lines gives whole, non-negative counts", () => {
  const lines = cases.flatMap(([name]) => output(name).split('\n'));
  fc.assert(
    fc.property(fc.array(fc.oneof(fc.constantFrom(...lines), fc.string()), { size: 'large' }), (mixed) => {
      const { passed = 0, failed = 0, skipped = 0 } = readTestSummary(mixed.join('\n')) ?? {};
      return [passed, failed, skipped].every((count) => Number.isInteger(count) && count >= 0);
    }),
    { seed: 7 },
  );
});
