import { expect, test } from 'vitest';
import { judge } from '../../../src/verify/review/answer';

const part = {
  text: '',
  files: [
    { path: 'src/a.js', required: true },
    { path: 'README.md', required: true },
    { path: 'yarn.lock', required: false },
  ],
};
const judged = (answer, of = part) =>
  judge({ verdict: 'LGTM', filesRead: ['src/a.js', 'README.md'], findings: [], ...answer }, of, [
    '/r/before',
    '/r/after',
  ]);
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
