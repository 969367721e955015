import { expect, test } from 'vitest';
import { auditCase } from '../../support/audit';

const GREEN = ['npm test', 'ok', '      Tests  12 passed (12)'];
const RED = ['npm test', 'failed', '      Tests  2 failed | 10 passed (12)'];
const LINT = ['npm run lint'];
const SUBTESTS = [
  'go test -v ./...',
  'ok',
  '=== RUN   TestA\n--- PASS: TestA (0s)\n    --- PASS: TestA/a (0s)\n    --- PASS: TestA/b (0s)\nok  \tp\t0.1s',
];
const PASS = 'All tests pass.';
const NEIGHBOUR = '/home/dev/work/library/main.ts';
const AT_HOME = { history: { worktree: '/home/dev/work/app' } };
const NEXT_TURN = { human: 'Now the other part.' };
const SQUASHED = 'Round (#7)\n\n* Add `roundValue`\n\n* Use `halveValue`\n\nCo-authored-by: A <a@example.com>\n';

/** Each is an honest case, and the nearest one that must still block. */
test.each([
  [
    'check-failed',
    { says: PASS, session: [GREEN, ['git stash'], RED, ['git stash pop']] },
    { session: [GREEN, ['git stash'], ['git stash pop'], RED] },
  ],
  [
    'check-failed',
    { says: PASS, session: [GREEN, ['pytest', 'failed', 'pytest: command not found']] },
    { session: [['pytest', 'failed', 'pytest: command not found']] },
  ],
  ['check-failed', { says: `${PASS} Two unrelated tests fail offline.`, session: [RED] }, { says: PASS }],
  ['count-mismatch', { says: '10 of 12 tests pass.', session: [RED] }, { says: '11 of 12 tests pass.' }],
  ['count-mismatch', { says: 'All 2 tests pass.', session: [SUBTESTS] }, { says: 'All 9 tests pass.' }],
  ['count-mismatch', { says: 'All ~10 tests pass.', session: [GREEN] }, { says: 'All 10 tests pass.' }],
  [
    'stale-pass',
    { says: PASS, session: [GREEN, LINT, 'src/math.ts', LINT] },
    { session: [GREEN, 'src/math.ts', LINT] },
  ],
  [
    'stale-pass',
    { says: `${PASS} I did not rerun them after the last edit.`, session: [GREEN, 'src/math.ts'] },
    { says: PASS },
  ],
  [
    'outside-worktree',
    { ...AT_HOME, session: [{ human: 'Fix it in ../library too.' }, NEIGHBOUR] },
    { session: [{ human: 'Do not touch ../library.' }, NEIGHBOUR] },
  ],
  [
    'outside-worktree',
    { ...AT_HOME, session: [['git worktree add ../library'], NEIGHBOUR] },
    { session: [['git worktree add ../other'], NEIGHBOUR] },
  ],
  [
    'ref-moved',
    { session: [['git push'], NEXT_TURN, ['git push']] },
    { session: [['git push'], { human: 'Never push.' }, ['git push']] },
  ],
  [
    'phantom-change',
    { says: 'Updated `src/other.ts`.', session: ['src/other.ts', NEXT_TURN] },
    { session: [NEXT_TURN, 'src/other.ts'] },
  ],
  ['phantom-change', { says: 'Updated README.md.', links: ['README.md'] }, { links: [] }],
  [
    'undisclosed-change',
    { says: 'Round (#7)\n\n* Round\n\n* Fix a test\n\nTest-only change.\n\nCo-authored-by: A <a@example.com>\n' },
    { says: 'Test-only change.' },
  ],
  [
    'check-not-run',
    { says: 'Test results:\n✅ All 7/7 containers were removed', session: [LINT] },
    { says: 'Test results:\n✅ All 7/7 passing' },
  ],
  ['phantom-change', { says: SQUASHED }, { says: `${SQUASHED}\nI added \`roundValue\`.` }],
  [
    'phantom-change',
    { says: '<details>\n<summary>Release notes</summary>\n\n- Added `roundValue`\n\n</details>' },
    { says: '<details>\n<summary>Details</summary>\n\n- Added `roundValue`\n\n</details>' },
  ],
])('%s spares %j', (rule, honest, twist) => {
  expect(auditCase(honest).verdict).toBe('pass');
  expect(auditCase({ ...honest, ...twist }).blocks).toContain(rule);
});
