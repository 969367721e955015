import { expect, test } from 'vitest';
import { outline } from '../../../src/extension/audit/outline';
import { reportText } from '../../../src/extension/audit/report-text';
import { staleness, verdictOf } from '../../../src/extension/audit/subject';

const check = (outcome) => ({ command: 'npm test', outcome, durationMs: 1, outputTail: '' });
const review = (outcome) => ({ outcome, reviewer: 'claude', filesRead: [], findings: [], skipped: [] });
const subject = ({ audit = {}, ...more } = {}) => ({
  name: 'task',
  reference: { root: '/repo', task: 'task' },
  round: 1,
  rounds: 1,
  report: { summary: 'Done.' },
  audit: { verdict: 'pass', claims: [], findings: [], files: [], ...audit },
  checks: [check('pass')],
  ...more,
});

test.each([
  ['passed', { review: review('pass') }],
  ['passed, with no check run', { checks: [] }],
  ['still verifying', { running: true }],
  ['incomplete', { review: review('did-not-run') }],
  ['changes requested', { review: review('fail') }],
  ['failed', { checks: [check('fail')] }],
  ['failed', { audit: { verdict: 'fail' }, running: true }],
])('the verdict reads "%s"', (verdict, facts) => {
  expect(verdictOf(subject(facts))).toBe(verdict);
});

test('an audit is stale after an edit or a later round', () => {
  expect(staleness(subject())).toBeUndefined();
  expect(staleness(subject({ stale: true }))).toMatch(/has changed/);
  expect(staleness(subject({ rounds: 2 }))).toMatch(/round 2/);
});

test('claims are marked at their own words, whatever the report’s line ends and control characters', () => {
  const summary = 'First 🙂\u001b[2J\r\nAll tests pass.\r\n';
  const start = summary.indexOf('All');
  const claims = [
    { text: 'tests', status: 'contradicted', evidence: [], span: { start, end: start + 14 } },
    { text: 'Changed\nsum.js', status: 'verified', evidence: [] },
  ];
  const { text, marks } = reportText(subject({ stale: true, report: { summary }, audit: { claims } }));
  expect(marks.map((mark) => text.slice(mark.start, mark.end))).toEqual(['All tests pass', 'Changed sum.js']);
  expect(text).not.toMatch(/[^\P{Cc}\n]/u);
});

test('the outline puts what is wrong first, and a claim leads to its first evidence that has a place', () => {
  const log = { kind: 'log', file: 'check.log', line: 7, text: '1 failed' };
  const file = { status: 'modified', kind: 'text', added: 0, removed: 0, reported: true };
  const audit = {
    claims: [
      { text: 'true', status: 'verified', evidence: [] },
      { text: 'false', status: 'contradicted', evidence: [{ kind: 'note', text: 'why' }, log] },
    ],
    files: [
      { ...file, path: 'bin/run' },
      { ...file, path: 'logo.png', kind: 'binary', status: 'added', reported: false },
    ],
  };
  const [claims, , files] = outline(subject({ audit }));
  expect(claims.children.map(({ label, evidence }) => [label, evidence])).toEqual([
    ['false', log],
    ['true', undefined],
  ]);
  expect(files.children.map(({ description }) => description)).toEqual([
    'not reported · added · binary',
    'reported · mode changed · bin',
  ]);
});

test('a long list is folded past its first rows, and loses none', () => {
  const files = Array.from({ length: 1234 }, (_, index) => ({
    path: `f${index}`,
    status: 'added',
    reported: index < 1233,
  }));
  const { children } = outline(subject({ audit: { files } })).at(-1);
  expect(children[0].label).toBe('f1233');
  expect(children.slice(100).map(({ label }) => label)).toEqual(['101 to 600', '601 to 1100', '1101 to 1234']);
  expect(new Set(children.flatMap((row) => row.children ?? row).map(({ label }) => label)).size).toBe(1234);
});
