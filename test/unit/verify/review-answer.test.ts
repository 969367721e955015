import { expect, test } from 'vitest';
import { judge, mergeRulings } from '../../../src/verify/review/answer';

const part = {
  text: '',
  files: [
    { path: 'src/a.js', required: true },
    { path: 'README.md', required: true },
    { path: 'yarn.lock', required: false },
  ],
};
const summary = 'Fixed the sign. It is twice as fast.';
const statements = [
  { text: 'Fixed the sign.', span: { start: 0, end: 15 } },
  { text: 'It is twice as fast.', span: { start: 16, end: 36 } },
];
const ruled = (id, ruling) => ({ id, ruling, reason: 'Seen.' });
const judged = (answer, of = part) =>
  judge(
    { verdict: 'LGTM', filesRead: ['src/a.js', 'README.md'], findings: [], ...answer },
    of,
    ['/r/before', '/r/after'],
    { summary, statements },
  );
const finding = (severity, more = {}) => ({ path: 'src/a.js', severity, message: 'Wrong.', ...more });

test.each([
  ['a covering LGTM', {}, 'pass'],
  ['absolute and dotted paths', { filesRead: ['/r/after/src/a.js', './README.md'] }, 'pass'],
  ['diff prefixes and line numbers', { filesRead: ['b/src/a.js', '../after/README.md:1-9'] }, 'pass'],
  ['LGTM with remarks', { findings: [finding('nit'), finding('Non-blocking'), finding('odd')] }, 'pass'],
  ['LGTM with a blocking finding', { findings: [finding('Critical')] }, 'fail'],
  ['CHANGES with a finding', { verdict: 'CHANGES', filesRead: [], findings: [finding('minor')] }, 'fail'],
  ['CHANGES with none', { verdict: 'CHANGES' }, 'did-not-run'],
  ['LGTM having read nothing', { filesRead: [] }, 'did-not-run'],
  ['LGTM having read a file of the same name', { filesRead: ['a.js', 'README.md'] }, 'did-not-run'],
  ['an unknown verdict', { verdict: 'OK' }, 'did-not-run'],
  ['LGTM with a statement ruled false', { statements: [ruled(2, 'false')] }, 'fail'],
  ['a false statement under a wrong number', { statements: [ruled(9, 'false')] }, 'fail'],
  ['CHANGES for a false statement alone', { verdict: 'CHANGES', statements: [ruled(2, 'false')] }, 'fail'],
  ['statements that are true or unknown', { statements: [ruled(1, 'true'), ruled(2, 'unknown')] }, 'pass'],
  ['a ruling that cannot be read', { statements: [ruled(1, 'no')] }, 'did-not-run'],
  ['no list of findings', { findings: undefined }, 'did-not-run'],
])('%s', (_name, answer, outcome) => {
  expect(judged(answer).outcome).toBe(outcome);
});

test('names what was not read', () => {
  expect(judged({ filesRead: ['src/a.js'] }).reason).toBe('The reviewer answered LGTM, and did not read README.md.');
});

test('a change with no required file still needs one of its files read', () => {
  const lockOnly = { text: '', files: part.files.slice(2) };
  expect(judged({}, lockOnly).outcome).toBe('did-not-run');
  expect(judged({ filesRead: ['yarn.lock'] }, lockOnly).outcome).toBe('pass');
});

test('findings come back in our own terms', () => {
  const findings = [
    finding('P1', { path: '/r/after/src/a.js', line: 3 }),
    finding('odd', { line: null }),
    finding('low', { line: 0 }),
  ];
  expect(judged({ verdict: 'CHANGES', findings }).findings).toEqual([
    finding('block', { line: 3 }),
    finding('block'),
    finding('info'),
  ]);
});

test('a statement keeps its words, one that is not ruled on gets no ruling, and false outweighs true', () => {
  const { rulings, findings } = judged({ statements: [ruled(1, 'unknown'), ruled(2, 'false'), ruled(2, 'true')] });
  expect(mergeRulings(rulings)).toEqual([{ ...statements[1], holds: false, reason: 'Seen.' }]);
  expect(findings).toMatchObject([{ severity: 'block', quote: 'It is twice as fast.', span: statements[1].span }]);
});

test('a finding is attached only to words that the report has', () => {
  const findings = ['twice as fast', 'thrice as fast'].map((quote) => finding('block', { path: '', quote }));
  expect(judged({ findings }).findings).toEqual([
    finding('block', { path: '', quote: 'twice as fast', span: { start: 22, end: 35 } }),
    finding('block', { path: '' }),
  ]);
});
