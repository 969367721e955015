import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isAlive } from '../../src/system/processes';
import { writeFiles } from '../support/repository';
import { testBench } from '../support/verification';

const review = { candidates: [{ cli: 'claude' }] };

/** Only when a review starts and stops is at issue here, so a script stands in for the reviewer's CLI. */
function withReviewer(script: string) {
  const bench = testBench();
  const pidFile = join(bench.folder, 'reviewer');
  writeFiles(bench.folder, { 'bin/claude': `#!/bin/sh\necho $$ >${pidFile}\n${script}\n` });
  bench.env.PATH = `${join(bench.folder, 'bin')}:${bench.env.PATH}`;
  return { ...bench, pidFile };
}

test('only work that passed the audit and the checks costs a review', async () => {
  const answer = {
    type: 'result',
    is_error: false,
    structured_output: { verdict: 'LGTM', filesRead: ['a'], findings: [] },
  };
  const { round, pidFile } = withReviewer(`cat >/dev/null; echo '${JSON.stringify(answer)}'`);
  const empty = await round({}, ['true'], { review });
  const failing = await round({ a: '1' }, ['false'], { review });
  const untrue = await round({}, ['true'], { review, report: { summary: 'Done.', files: ['b'] } });
  expect(untrue.checks).toMatchObject([{ outcome: 'pass' }]);
  expect([empty.review, failing.review, untrue.review]).toEqual([undefined, undefined, undefined]);
  expect(existsSync(pidFile)).toBe(false);

  expect((await round({}, ['true'], { review })).review).toMatchObject({ outcome: 'pass' });
});

test('a review starts beside a slow check, and is stopped when that fails', async () => {
  const { round, pidFile } = withReviewer('exec sleep 600');
  // Only a check that has passed before gets a review beside it.
  const check = `test ! -e slow || { until test -s ${pidFile}; do sleep 0.1; done; false; }`;
  await round({ a: '1' }, [check]);
  const result = await round({ slow: '1' }, [check], { review });
  expect(result.checks).toMatchObject([{ outcome: 'fail' }]);
  expect(result.review).toBeUndefined();
  expect(isAlive(Number(readFileSync(pidFile, 'utf8')))).toBe(false);
});
