import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { tryHunks } from '../../src/verify/hunks';
import { verify } from '../../src/verify/verify';
import { testBench } from '../support/verification';

const HEADER = "const { test } = require('node:test'), assert = require('node:assert'), lib = require('./lib');\n";
const lib = (...lines: string[]) => `${lines.join('\n\n// --\n\n')}\n`;

/** Verifies, and returns what trying the hunks needs. */
async function checked(request) {
  let found = {};
  await verify({
    ...request,
    onChecked: (given) => {
      found = given;
    },
  });
  return { ...request, ...found };
}

test("Vitest lists its tests behind a script, and the base's tests and settings run on the new code", async () => {
  const vitest = resolve('node_modules/vitest/vitest.mjs');
  const { request } = testBench({
    'test.sh': `node ${vitest} run --globals\n`,
    'a.test.js': "describe('sum', () => { test('adds', () => {}); test.skip('later', () => {}); });\n",
  });
  const { runs, outputDir } = await checked(
    await request({ 'test.sh': `node ${vitest} run --globals # all\n` }, ['sh test.sh']),
  );
  expect(runs[0].result.results).toEqual([
    { name: 'sum > adds', file: 'a.test.js', status: 'passed' },
    { name: 'sum > later', file: 'a.test.js', status: 'skipped' },
  ]);
  expect(existsSync(join(outputDir, 'probe-1-1.log'))).toBe(true);
});

test('each hunk is held by a test, held by none, or not tried', async () => {
  const { request } = testBench({
    'lib.js': lib('exports.sum = (a, b) => a - b;', 'exports.unit = 1;', '// Old words', 'exports.end = 0;'),
    'a.test.js': `${HEADER}test('loads', () => {});\n`,
  });
  const changes = {
    'lib.js': lib(
      'exports.sum = (a, b) => a + b;',
      'exports.unit = 2;',
      '// New words',
      'exports.end = 0;\nexports.twice = (a) => a * 2;\n\nexports.end = 0;\nexports.none = () => null;',
    ),
    'new.js': 'exports.nothing = null;\n',
    'a.test.js': `${HEADER}test('sums', () => assert.equal(lib.sum(1, 2), 3));\ntest('doubles', () => assert.equal(lib.twice(4), 8));\n`,
  };
  const given = await checked(await request(changes, ['node --test']));
  expect(await tryHunks(given)).toMatchObject([
    { path: 'lib.js', start: 1, end: 1, status: 'held', how: 'undone', test: 'sums' },
    { start: 5, status: 'unheld', how: 'undone' },
    // Undone, it only makes a function missing, which is no catch.
    { start: 14, status: 'held', how: 'mutated', test: 'doubles' },
    { path: 'new.js', status: 'not-tried', reason: expect.stringContaining('no mutation') },
  ]);
  const hurried = await tryHunks({ ...given, run: { ...given.run, hunkSeconds: 0 } });
  expect(hurried[0]).toMatchObject({ status: 'not-tried', reason: expect.stringContaining('0 seconds') });
});

test("trying hunks gives way to another task's checks", async () => {
  const { request, round, repo, home } = testBench({ 'lib.js': 'exports.wait = true;\n' });
  const waits = `require('fs').writeFileSync('waiting', ''); while (!require('fs').existsSync('${home}/go'));`;
  const changes = {
    'lib.js': 'exports.wait = false;\n',
    'a.test.js': `${HEADER}test('goes', () => { if (lib.wait) { ${waits} assert.fail(); } });\n`,
  };
  // The new tests of a refactor are not run on the base, so only the hunk's run waits.
  const report = { summary: 'A refactor.' };
  const trying = tryHunks(await checked(await request(changes, ['node --test'], { report })));
  await expect.poll(() => existsSync(join(repo.places.checkouts, '1/checkout/waiting'))).toBe(true);
  const steps: string[] = [];
  const run = { grants: [{ kind: 'unconfined' as const, command: 'touch ~/go' }] };
  await round({ notes: '' }, ['touch ~/go'], { run, onProgress: (step) => steps.push(step) });
  expect(steps.join()).not.toContain('Waiting');
  expect(await trying).toMatchObject([{ status: 'held', test: 'goes' }]);
});
