import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { linesOf, readTestSummary } from '../../../src/audit/runner-output';
import { listings } from '../../../src/audit/runner-output/listings';
import { isAskedToMend } from '../../../src/core/mending';
import { splitSetup } from '../../../src/verify/checkout/install';
import { hangWatch } from '../../../src/verify/checks/hang';
import { isCheckSetting, withOldSettings } from '../../../src/verify/checks/test-settings';
import { splitIntoHunks } from '../../../src/verify/hunks/split';
import { holdupOf } from '../../../src/watcher/tasks/rounds/holdup';

test.each([
  ['node-tap', 'math > deep > rounds #1 (half)', 'math > divides', 6],
  ['node-spec', 'math > deep > rounds #1 (half)', 'math > divides', 8],
  ['go-verbose', 'TestTable/two_words', 'TestSkip', 7],
  ['cargo-workspace', 'one/src/lib.rs - f', 'tests::slow', 6],
  ['bun', 'math > subtracts', 'math > divides', 3],
  ['ctest', 'subtracts', 'off', 4],
])('lists each test of %s', (name, failed, skipped, count) => {
  const output = readFileSync(`test/fixtures/runner-output/${name}.txt`, 'utf8');
  const summary = readTestSummary(output);
  const results = listings[summary.runner](linesOf(output), summary);
  expect(results).toHaveLength(count);
  expect(results).toContainEqual({ name: failed, status: 'failed' });
  expect(results).toContainEqual({ name: skipped, status: 'skipped' });
});

test.each([
  ['npm ci', 'npm ci', undefined],
  ['pnpm install --frozen-lockfile && pnpm build', 'pnpm install --frozen-lockfile', 'pnpm build'],
  ['(cd web && npm ci) && go mod download', '(cd web && npm ci) && go mod download', undefined],
  ['yarn build', undefined, 'yarn build'],
  ['./bootstrap && npm ci', undefined, './bootstrap && npm ci'],
])('only the installs that %s begins with can serve another tree', (setup, install, build) => {
  expect(splitSetup(setup)).toEqual({ install, build });
});

test('a green summary settles a hung run only if nothing follows the runner', () => {
  const [green, red] = ['  3 passing (2ms)\n', '  3 passing (2ms)\n  1 failing\n'];
  const [alone, chained] = ['', 'tsc'].map((rest) => hangWatch({ runner: 'mocha', rest }, false));
  expect([alone.hasHung(green, 2000), alone.hasHung(green, 10_000), alone.hasHung('', 999_000)]).toEqual([
    false,
    true,
    false,
  ]);
  expect([chained.hasHung(green, 10_000), chained.hasHung(green, 180_000)]).toEqual([false, true]);
  expect([alone.isSettled(green), chained.isSettled(green), chained.isSettled(red)]).toEqual([true, false, true]);
});

test("a manifest gets the base's scripts and keeps the work's dependencies", () => {
  const change = (after) => ({
    path: 'package.json',
    status: 'modified',
    before: '{"scripts":{"test":"jest"}}',
    after,
  });
  expect(withOldSettings(change('{"scripts":{"test":"jest","new":"x"},"version":"2"}'))).toBeUndefined();
  expect(JSON.parse(withOldSettings(change('{"scripts":{"test":"true"},"jest":{},"dependencies":{"a":"1"}}')))).toEqual(
    {
      scripts: { test: 'jest' },
      dependencies: { a: '1' },
    },
  );
});

test.each([
  ['a.py', 'def f(a):\n    """Words."""\n    if a: return 1\n', 'if not (a): return 1'],
  ['a.go', 'package a\nfunc F(a int) bool { return a < 1 }\n', 'a >= 1'],
  [
    'a.rs',
    'fn f(a: u8) -> u8 { a + 2 }\n#[cfg(test)]\nmod tests {\n  #[test]\n  fn t() { assert!(true) }\n}\n',
    'a - 2',
  ],
])('a new function in %s is mutated', async (path, after, mutated) => {
  const hunks = await splitIntoHunks([{ path, kind: 'text', status: 'added', before: '', after }], []);
  expect(hunks.map((hunk) => hunk.variants()[0])).toEqual([
    expect.objectContaining({ text: expect.stringContaining(mutated) }),
  ]);
});

test('a failure that the base has goes to the person once, unless mending it is the task', () => {
  const evidence = [{ kind: 'log', file: 'log' }];
  const verification = {
    checks: [{ command: 'make', outcome: 'fail', logFile: 'log', outputTail: '', asOnBase: { acceptable: false } }],
    audit: { claims: [{ status: 'contradicted', evidence }], findings: [{ severity: 'block', evidence }] },
  };
  const task = (goal, rounds = []) => ({ contract: { goal, acceptance: [] }, rounds });
  const holdup = holdupOf(task('Fix the tax and add tests'), verification);
  expect(holdup).toMatchObject({ kind: 'check', command: 'make' });
  expect(holdupOf(task('Fix the tax', [{ closed: 'returned', judgement: { holdup } }]), verification)).toBeUndefined();
  for (const goal of ['Fix the build', 'Make the tests pass', 'CI is red'])
    expect(holdupOf(task(goal), verification)).toBeUndefined();
  expect(isAskedToMend('Look into test_rounding', { tests: { failing: ['a.py::test_rounding'] } })).toBe(true);
});

test('.npmrc is a setting of the checks, since it can preload code or replace the shell of every script', () => {
  expect(isCheckSetting('.npmrc', [])).toBe(true);
});
