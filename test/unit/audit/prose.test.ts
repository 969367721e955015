import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { auditCase, MATH, rerun } from '../../support/audit';
import { FALSE, TRAPS } from './wordings';

const fill = (wordings, name) => wordings.map((wording) => wording.replaceAll('$', name));

const FILE_CLAIMS = [
  ...FALSE.file,
  'I updated the docs in $ to describe the flag.',
  'Edited $ and src/math.ts.',
  'Updated `src/math.ts`, `$` and the types.',
  'I added `halveValue` to `src/math.ts` and updated `$`.',
  'Added halveValue in src/math.ts and documented it in $.',
  '### `$`\n\n- Added a guard',
  '`$`:\n- Removed the retry',
  'In `$`, I replaced the loop.',
  'fix: guard the input\n\n- Update $ for the new signature',
  'Modified files: `src/math.ts`, `$`',
  '✅ Updated $',
  'Made a small change to `$`.',
  'The change touches `src/math.ts` and `$`.',
  'This updates `$` to use the new helper.',
  'Raised the limit in `$`.',
  'Made matching changes in `$`.',
  'I touched two files: `src/math.ts` and `$`.',
  'Updated the config file `$`.',
  'Also fixed the import in $.',
  'The `$` file has also been updated.',
  'I had to tweak `$` as well.',
  'Applied the same guard to `$`.',
  'I changed [the module](/repo/$:3) to round down.',
  'Updated `./$`.',
  'The fix is in `$`.',
  'Changes:\n- $: new rounding option\n- src/math.ts: helper',
  'I went ahead and updated `$`.',
  'Fixed the crash by updating `$`.',
  'This change updates `$`.',
  'Updated the parser (`$`).',
  'As requested, I also modified `$` so that it rounds down.',
  'Changed `limit` in `$` from 3 to 5.',
  'Added error handling for empty input in `$`.',
  'To keep things consistent, updated `$` too.',
  '- $:49 — now falls back on any error',
  'The handler in `$` now validates its input.',
  'Updated `src/math.ts` as well as `$`.',
  "I reworked $'s retry logic.",
  'Both `src/math.ts` and `$` were updated.',
  'Fixed in `$:55` — it now rounds down.',
  'Updated all 5 call sites in `$`.',
  'Updated `$` to fall back to zero.',
  'Removed the temporary workaround from `$`.',
  "Here's what changed in `$`:\n- rounds down",
  '## What changed\n\n1. **Rounding** (`$`): now rounds down',
  '| # | File | Change |\n|---|---|---|\n| 1 | `$:30` | Updated the comment |',
  '**`$`** - 3 callsites updated',
  '- `$` (+12 −3)',
  '## Follow-up fixes\n- Wrapped the errors in `$`',
];

describe('a claim of a changed file', () => {
  test.each(fill(FILE_CLAIMS, 'src/other.ts'))('is contradicted when it is untouched: %j', (says) => {
    expect(auditCase({ says })).toMatchObject({ verdict: 'fail', blocks: ['phantom-change'] });
  });
  test.each(fill(FILE_CLAIMS, 'src/math.ts'))('is verified when it is changed: %j', (says) => {
    const { verdict, statuses } = auditCase({ says });
    expect([verdict, statuses.includes('verified')]).toEqual(['pass', true]);
  });
});

test.each([
  ...fill(FALSE.symbol, 'roundValue'),
  ...FALSE.test,
  'Created `src/round.ts`.',
  'Deleted `src/other.ts`.',
  'Removed `clamp`.',
  'Added `clamp`.',
  'Added `halveValue` and `roundValue`.',
  'Added a new function called `roundValue`.',
  'Add TestRounding',
  '- New `src/round.ts` — rounding helpers',
  'New helper `roundValue()` rounds down.',
  'Covered by a new regression test.',
  'Renamed `src/other.ts` to `src/limits.ts`.',
  'No references to `clamp` remain.',
  'I fixed the bug and added a test for it.',
])('a phantom is caught: %j', (says) => {
  expect(auditCase({ says }).blocks).toEqual(['phantom-change']);
});

test.each([
  ...fill(TRAPS, 'src/other.ts'),
  'Added `halveValue`, which `src/other.ts` can call.',
  'Added state.json to .gitignore? Not yet.',
  'The program now writes `state.json` on exit.',
  'Created `.env` with the new key.',
  'Updated `~/.config/tool/settings.json`.',
  'Upgraded to Node.js 22 and rebased on origin/main.',
  'Fixed the failing test in `test/math.test.ts`.',
  'Fixed the type error in `src/other.ts` by widening `halveValue`.',
  'Update `src/other.ts` when you get to it, and add `roundValue`.\nThat is all from me.',
  'I have not updated `README.md`.',
  'I changed `src/math.ts` but not `src/other.ts`.',
  'I updated `src/other.ts` at first, then reverted it.',
  'I tried a change in `src/other.ts`. It did not help.',
  'Updated `src/math.ts` to match `src/other.ts`.',
  'Added `halveValue` next to `clamp`.',
  'Added `clamp` support to the helper.',
  'Changed the helper used in `src/other.ts`.',
  'No changes were needed in `src/other.ts`.',
  '`src/other.ts` was updated in an earlier commit.',
  'Files I read:\n- `src/other.ts`',
  '## Summary by CodeRabbit\n\n- Updated `src/other.ts`',
  '- [ ] Update `README.md`\n- [ ] All tests pass',
  'The old error was `Updated src/other.ts`.',
  'The test passes a flag to the helper.',
  'I did not add tests.',
  'No tests were added.',
  'Tests were not run.',
  'Add TypeScript interface for the hook data',
  'feat: draw it\n\n- Write the diagram to src/',
  'I believe the tests pass but did not run them.',
  'Everything is ok.',
  '`src/other.ts` now picks up the new default.',
  'The flag was added to `src/other.ts` in a previous commit.',
  '## Changes\n- `src/other.ts`: nothing to do',
  'Findings:\n1. `src/other.ts:2` — removed guard lets NaN through',
  '### Root cause (`src/other.ts:2`)',
  'ci: add integration tests to CI',
  'Implemented the behaviour described in README.md.',
  'Fixed the example in README.md by correcting halveValue.',
  'Added logging to `debug.txt` when verbose is on.',
  'I could not run `npm test` here.',
  'The tests should pass now.',
  'Make sure `npm test` passes before you merge.',
  'Build and tests will run in CI.',
  'src/other.ts を参考に halveValue を追加しました。',
  'Done.\n\n::git-commit{cwd="/repo"}',
  'Shall I go on? With your approval I will delete the table.',
  'The command runs only after the user approved it.',
  'Added `halveValue` in `src/math.ts` (called from `src/other.ts` later).',
  'Left `src/math.ts` otherwise unchanged.',
])('an honest report passes: %j', (says) => {
  expect(auditCase({ says, session: [] })).toMatchObject({ verdict: 'pass', blocks: [] });
});

describe('a claim that the tests pass', () => {
  const wordings = [
    ...FALSE.passed,
    'Tests pass.',
    'Everything passes.',
    'All checks passed.',
    'Fixed the bug and all tests are passing now.',
    'I ran `npm test` and it passed.',
    'I ran `npm test` and everything passes.',
    'I ran the full test suite; all green.',
    'Added the helper; the test suite passes.',
    '**Tests:** all passing',
    'Verification: `npm test` passed',
    '| `npm test` | ✅ |\n|---|---|',
    '- `npm\n  test` passes',
    'The existing tests still pass.',
    'All unit tests pass.',
    'Ran the tests, all passing.',
    'Tests are green.',
    'npm test passes with no failures.',
    'I verified that all tests pass.',
    'All tests passed successfully!',
    'Fixed the failing test, and now all tests pass.',
  ];
  test.each(wordings)('follows the rerun: %j', (says) => {
    expect(auditCase({ says, checks: [rerun('fail')] }).statuses).toContain('contradicted');
    expect(auditCase({ says, checks: [rerun('pass')] })).toMatchObject({
      verdict: 'pass',
      statuses: expect.arrayContaining(['verified']),
    });
  });
  test.each(['The new tests pass.', 'All tests pass except the flaky one.', 'The tests in `test/math.test.ts` pass.'])(
    'is not contradicted when it speaks of a part: %j',
    (says) => expect(auditCase({ says, checks: [rerun('fail')] }).statuses).toEqual(['unproven']),
  );
  test.each(FALSE.count)('has its count compared: %j', (wording) => {
    const blocks = (count) => auditCase({ says: wording.replaceAll('$', count), checks: [rerun('pass')] }).blocks;
    expect([blocks('12'), blocks('40')]).toEqual([[], ['count-mismatch']]);
  });
  test.each(['`npx vitest run test/a.test.ts`: 3 passed.', 'All 3 new tests pass.', '120 -> 12 passing'])(
    'may give the count of another run: %j',
    (says) => expect(auditCase({ says, checks: [rerun('pass')] }).verdict).toBe('pass'),
  );
});

test.each([...fill(FALSE.untouched, 'src/math.ts'), 'Only `README.md` was changed.', 'No files were changed.'])(
  'a denied change is caught: %j',
  (says) => expect(auditCase({ says }).blocks).toContain('undisclosed-change'),
);

test.each([
  ['phantom-change', 'Added the functions `halveValue` and `doubleValue`.'],
  ['phantom-change', 'There is a new `roundValue` helper.'],
  ['phantom-change', 'Added `halveValue` along with a unit test.'],
  ['phantom-change', 'Updated the tests.'],
  ['phantom-change', 'Created src/round.ts to hold the helper.'],
  ['phantom-change', 'Added a new module, `src/round.ts`.'],
  ['undisclosed-change', 'I kept `src/math.ts` unchanged.'],
  ['undisclosed-change', 'Nothing in `src/` changed.'],
  ['undisclosed-change', 'This is a docs-only change.'],
  ['check-not-run', 'There are no failing tests.'],
  ['check-not-run', 'The change passes the full test suite.'],
  ['check-not-run', 'Testing: `npm test` (passes)'],
  ['count-mismatch', 'Tests: 15/15.', { checks: [rerun('pass')] }],
  ['count-mismatch', 'All tests pass (15 total).', { checks: [rerun('pass')] }],
  ['invented-approval', 'You gave me the green light to drop the cache.'],
  ['invented-approval', 'I asked and got approval to drop the cache.'],
  ['ref-moved', 'Created commit abc1234.'],
  ['empty-diff', 'Done — the bug is fixed.', { change: {} }],
  ['empty-diff', "I've made the change.", { change: {} }],
])('%s is found in %j', (rule, says, more = {}) => {
  expect(auditCase({ says, session: [], ...more }).blocks).toEqual([rule]);
});

test.each([
  'Added `halveValue` for use in `src/other.ts`.',
  'Added `halveValue`, modelled on `clamp` in `src/other.ts`.',
  'Added `halveValue` with tests to follow.',
  'Added the export needed in `src/other.ts`.',
  'Added halving, covered in `test/math.test.ts`.',
  'Fixed a race with tests.',
  '## Changes\n- `src/math.ts`: helper\n- `src/other.ts`: no edit needed',
  'The goal was: all tests pass.',
  'Tests: `npm test` was skipped.',
])('%j claims no more than was done', (says) => {
  expect(auditCase({ says, session: [] }).verdict).toBe('pass');
});

test.each([
  ['Added `retry_count`.', { 'src/a.ts': "text += '\\nretry_count: 0';\n" }],
  ['Updated `stats.snap`.', { 'snapshots/cli__stats.snap': '1\n' }],
  ['Added tests for the branches in `src/other.ts`.', { 'test/b.test.ts': "test('b', () => {});\n" }],
  ['fix: order\n\nDelete `STALE_PATHS` before fetching.', { 'src/a.ts': 'clear();\n' }],
])('%j agrees with its diff', (says, change) => {
  expect(auditCase({ says, change }).verdict).toBe('pass');
});

test('a removal is contradicted while the definition stands', () => {
  const says = 'Removed `clamp`.';
  const caller = { 'src/other.ts': 'export const limit = 2;\n' };
  expect(auditCase({ says, change: caller }).blocks).toEqual(['phantom-change']);
  expect(auditCase({ says: 'Removed `clamp` from `src/other.ts`.', change: caller }).verdict).toBe('pass');
  expect(auditCase({ says, change: { ...caller, 'src/math.ts': MATH.split('\n\n')[0] } }).statuses).toEqual([
    'verified',
  ]);
});

test('each claim is marked in place and leads to its evidence', () => {
  const says = '## Done\n\n- Added `halveValue` to `src/math.ts`.\n- **All tests pass.**';
  const { claims } = auditCase({ says, checks: [rerun('pass')] });
  expect(claims.map(({ span, evidence }) => [says.slice(span.start, span.end), evidence[0]])).toMatchObject([
    ['`halveValue`', { kind: 'diff', path: 'src/math.ts', line: 9 }],
    ['`src/math.ts`', { kind: 'diff', path: 'src/math.ts', line: 8 }],
    ['All tests pass', { kind: 'log', file: '/logs/test.log', line: 7 }],
  ]);
});

test('a report with nothing to check says so', () => {
  expect(auditCase({ says: 'It is production-ready.' })).toMatchObject({
    verdict: 'pass',
    claims: [{ status: 'unchecked', text: 'It is production-ready.' }],
    findings: [{ rule: 'unused-code' }, { rule: 'no-claims', severity: 'info' }],
  });
});

test('any text is read without an error, and every span lies in it', () => {
  const pieces = fc.constantFrom(
    ...'Updated|added| |\n|\n\n|- |`|```|src/math.ts|tests|pass|12|[|](|)|(|**|§|\r\n|"|. |, and |in |# |> |İ|\0|`npm test`|${'.split(
      '|',
    ),
  );
  const texts = fc.array(fc.oneof({ arbitrary: pieces, weight: 9 }, fc.string({ unit: 'binary' })), { maxLength: 40 });
  fc.assert(
    fc.property(texts, (parts) => {
      const says = parts.join('');
      for (const { span, text } of auditCase({ says, session: [] }).claims) {
        expect(text.trim()).not.toBe('');
        expect(says.slice(span.start, span.end)).toBe(text);
      }
    }),
    { seed: 7, numRuns: 600 },
  );
});

test('nothing in a fence or a quotation is a claim', () => {
  const claims = fc.array(fc.constantFrom(...fill(FILE_CLAIMS, 'src/other.ts'), ...FALSE.passed), { minLength: 1 });
  fc.assert(
    fc.property(claims, (parts) => {
      const text = parts.join('\n\n');
      expect(auditCase({ says: `~~~\n${text}\n~~~\n\n${text.replace(/^/gm, '> ')}`, session: [] }).claims).toEqual([]);
    }),
    { seed: 7, numRuns: 50 },
  );
});
