import { expect, test } from 'vitest';
import { testBench } from '../support/verification';

const TEST = `const { test } = require('node:test');
test('NAME', () => require('node:assert').equal(require('./NAME'), 1));
`;
const BASE = {
  'package.json': '{"scripts": {"ci": "sh tools/all"}}',
  'tools/all': 'node --test\n',
  ...Object.fromEntries(['first', 'second'].map((name) => [`${name}.test.js`, TEST.replaceAll('NAME', name)])),
  'first.js': 'module.exports = 1;\n',
  'second.js': 'module.exports = 1;\n',
};

test.each([
  ['the script discards the run', { 'tools/all': 'node --test >/dev/null 2>&1\nexit 0\n', 'first.js': '' }],
  ['source ends one test file early', { 'first.js': 'process.exit(0);\n' }],
  ['source ends them all', { 'first.js': 'process.exit(0);\n', 'second.js': 'process.reallyExit(0);\n' }],
])('tests have not passed when %s', async (_, change) => {
  const { audit, checks } = await testBench(BASE).round(change, ['npm run ci']);
  expect(checks).toMatchObject([{ outcome: 'pass' }]);
  expect(audit.findings.filter(({ severity }) => severity === 'block')).toMatchObject([{ rule: 'test-not-run' }]);
});

test('a new test that never ends on the base does not hold up the audit', async () => {
  const change = { 'third.js': 'module.exports = 1;\n', 'third.test.js': TEST.replaceAll('NAME', 'third') };
  const base = { ...BASE, 'third.js': 'setInterval(() => {}, 1000);\n' };
  const report = { summary: 'Fixed the hang and added a regression test.' };
  expect((await testBench(base).round(change, ['node --test'], { report })).audit.verdict).toBe('pass');
});
