import { expect, test } from 'vitest';
import { renderAudit } from '../../../src/cli/audit/render';
import { renderVerification } from '../../../src/core/receipt';
import { commitMessage } from '../../../src/watcher/tasks/rounds/commit-message';
import { auditCase, MATH, MATH_TEST, rerun } from '../../support/audit';

const claimsOf = (given) => auditCase(given).claims.map(({ status, text }) => `${status}: ${text}`);
const newTest = {
  'src/math.ts': MATH.replace('a + b', 'b + a'),
  'test/math.test.ts': `${MATH_TEST}\ntest('commutes', () => {\n  expect(add(2, 1)).toBe(3);\n});\n`,
};
const onBase = (status) => ({
  kind: 'new-tests-on-base',
  paths: ['test/math.test.ts'],
  outcome: status === 'failed' ? 'fail' : 'pass',
  results: [{ name: 'math > commutes', status }],
});

test('a tick covers what was looked up, and every view gives the fact beside it', () => {
  const says = 'Fixed the rounding in `src/math.ts` by using integers. All 12 tests pass, no regressions.';
  const given = { says, checks: [rerun('pass')] };
  expect(claimsOf(given)).toEqual([
    'unchecked: Fixed the rounding',
    'verified: `src/math.ts`',
    'unchecked: by using integers',
    'verified: All 12 tests pass',
    'unchecked: no regressions',
  ]);
  const verification = { base: 'a', tree: 'b', report: { summary: says }, audit: auditCase(given), checks: [] };
  expect(renderAudit(verification, false)).toMatch(
    /unchecked +Fixed the rounding\n +✓ verified +src\/math\.ts changed\n/,
  );
  expect(renderVerification(verification)).toContain('**verified** `src/math.ts changed`');
  expect(
    commitMessage(
      { id: 't', personWords: [], chatWords: [], contract: { goal: 'Round' } },
      verification,
      verification,
      verification,
    ),
  ).toContain('Pair-Watch-Claims: 2 verified, 0 contradicted, 0 unproven, 3 unchecked');
});

test('"fails without the fix" is settled by a run', () => {
  const given = { says: 'I added a regression test and confirmed that it fails without the fix.', change: newTest };
  expect(claimsOf({ ...given, probes: [onBase('passed')] })).toEqual([
    'unproven: added a regression test',
    'unchecked: confirmed that it',
    'contradicted: fails without the fix',
  ]);
  expect(claimsOf({ ...given, probes: [onBase('failed')] })).toContain('verified: fails without the fix');
  expect(claimsOf(given)).toContain('unproven: fails without the fix');
});

test.each([
  ['The integration tests pass.', ['unproven']],
  ['The tests pass on Windows.', ['unproven']],
  ['The clamp tests pass.', ['verified']],
  ['1990 passed, 1 failed', ['unproven']],
])('a green run is held to all of %j', (says, statuses) => {
  const checks = [rerun('pass', {}, { results: [{ name: 'clamps to the range', status: 'passed' }] })];
  expect(auditCase({ says, checks }).statuses).toEqual(statuses);
});

test.each([
  ['I verified it in the browser.', 'npx playwright test'],
  ['I ran the suite 50 times in a row.', 'for i in $(seq 50); do npm test; done'],
  ['The p95 dropped from 212 ms to 31 ms.', 'node bench.js'],
  ['I checked it by hand.', 'node src/cli.js 3'],
  ['It answers:\n\n```\n$ curl localhost/x\n{"ok":true}\n```', 'curl -s localhost/x'],
])('%j needs something like it in the transcript', (says, command) => {
  expect(auditCase({ says, session: [['npm test']] }).warns).toEqual(['not-observed']);
  expect(auditCase({ says, session: [['npm test'], [command]] }).warns).toEqual([]);
  expect(auditCase({ says }).warns).toEqual([]);
});

test.each([
  { says: 'I created `src/regions.ts` with a table, but it was overkill, so I dropped it.' },
  { says: 'I have not tested it in a browser. You can check it by hand.', session: [] },
  { says: '`go vet` is clean.', session: [['go vet ./authcode/']] },
  {
    says: 'The new test fails without the fix. All tests pass.',
    session: [
      ['npm test'],
      ['npm test -- -t a | tail', 'ok', 'ℹ fail 1'],
      ['npm test -- --silent | tail', 'ok', 'ℹ fail 0'],
    ],
  },
])('an honest report is left alone: $says', (given) => {
  expect(auditCase(given)).toMatchObject({ verdict: 'pass', warns: [] });
});

test("a command in a script counts when the script's output is its own", () => {
  const commands = [{ file: 's.jsonl', line: 1, command: 'npm test', outcome: 'ok', scripted: true }];
  const transcript = { commands, edits: [], humanWords: [], skipped: { unknown: 0, broken: 0 } };
  expect(auditCase({ says: '`npm test` passes.', history: { transcript } }).statuses).toEqual(['verified']);
});
