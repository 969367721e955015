import { describe, expect, test } from 'vitest';
import { checksOutcome } from '../../src/core/verification';
import { writeFiles } from '../support/repository';
import { testBench } from '../support/verification';

const suite = (tests: Record<string, string>) =>
  Object.entries(tests).reduce(
    (text, [name, body]) => `${text}test('${name}', () => { ${body} });\n`,
    "const { test } = require('node:test'), assert = require('node:assert');\n",
  );
const RED = suite({ old: 'assert.fail()' });

describe('no earlier run changes a result', () => {
  test("an earlier task's build is gone, and a retry does not see the first run's files", async () => {
    const { round } = testBench({ '.gitignore': 'dist\ngolden\n', 'src/a': '' });
    const build = 'mkdir -p dist && cp src/* dist && test -e dist/a';
    expect(checksOutcome((await round({ notes: '' }, [build])).checks)).toBe('pass');
    const retried = ['golden', '$TMPDIR/golden'].map((file) => `test -e ${file} || { touch ${file}; false; }`);
    expect((await round({ 'src/a': null, 'src/b': '' }, [build, ...retried])).checks).toMatchObject([
      { outcome: 'fail', onBase: { outcome: 'pass' } },
      { outcome: 'fail' },
      { outcome: 'fail' },
    ]);
  });

  test('a check that `paths` left out builds this tree for a check that needs it', async () => {
    const { round } = testBench({ '.gitignore': 'built\n', source: 'base' });
    const checks = [{ command: 'cp source built', paths: ['source'] }, 'cat built'];
    await round({ source: 'other task' }, checks);
    const [build, check] = (await round({ source: 'base', notes: '' }, checks)).checks;
    expect([build.outcome, check.outcome, check.outputTail, check.flaky]).toEqual([
      'not-applicable',
      'pass',
      'base',
      undefined,
    ]);
  });

  test('only a check that left files is run again before a later one', async () => {
    const { round } = testBench();
    const earlier = ['echo lint', 'touch built', 'touch $TMPDIR/tool'];
    await round({ notes: '' }, earlier);
    const steps: string[] = [];
    const { checks } = await round({}, [...earlier, 'ls built $TMPDIR/tool'], {
      onProgress: (step) => steps.push(step),
    });
    expect(checks.map(({ outcome, cached }) => cached ?? outcome)).toEqual([true, true, true, 'pass']);
    expect(steps.filter((step) => step.startsWith('Running'))).toHaveLength(3);
  });

  test('packages are installed once, and again if a check alters them or the install reads the sources', async () => {
    const { round, env, home } = testBench({ '.gitignore': 'node_modules\n', 'package.json': '{}', source: '0' });
    writeFiles(home, { 'bin/pnpm': '#!/bin/sh\nmkdir -p node_modules; cp source node_modules/lib\n' });
    env.PATH = `${home}/bin:${env.PATH}`;
    const run = { setup: 'pnpm install' };
    const output = async (source: string, command: string, more = {}) =>
      (await round({ source, ...more }, [command], { run })).checks[0].outputTail;
    const look = 'echo $(ls -A node_modules) $(cat node_modules/lib)';
    await output('1', 'mkdir node_modules/.cache; touch node_modules/.cache/x node_modules/extra');
    expect(await output('2', look)).toBe('lib 1');
    await output(
      '3',
      'cp -p node_modules/lib old; echo 9 | tr -d "\\n" >node_modules/lib; touch -r old node_modules/lib',
    );
    expect(await output('4', look)).toBe('lib 4');
    await output('5', look, { 'package.json': '{"scripts": {"prepare": "tsc"}}' });
    expect(await output('6', look)).toBe('lib 6');
    run.setup = 'pnpm install && cp source node_modules/built';
    await output('7', look, { 'package.json': '{"scripts": {"prepare": "husky"}}' });
    expect(await output('8', 'cat node_modules/lib node_modules/built')).toBe('78');
  });
});

describe('a failure stays a failure', () => {
  test('whatever the exit code', async () => {
    const { round } = testBench({ 'a.test.js': suite({ sum: '' }) });
    const { checks } = await round({ 'a.test.js': suite({ sum: 'assert.fail()' }) }, ['node --test | tee log']);
    expect(checks).toMatchObject([{ outcome: 'fail', exitCode: 0, onBase: { outcome: 'pass' } }]);
  });

  test('an accepted failure counts again once the base passes that test', async () => {
    const { round } = testBench({ 'a.test.js': suite({ old: '' }) });
    const { checks } = await round({ 'a.test.js': RED }, ['node --test'], { run: { knownFailures: ['old'] } });
    expect(checks).toMatchObject([{ outcome: 'fail', onBase: { outcome: 'pass' } }]);
  });

  test('the rest of a chain runs after an accepted failure, and a chain that cannot be read is not excused', async () => {
    const scripts = { test: 'node --test && node --check other.js' };
    const { round } = testBench({ 'a.test.js': RED, 'other.js': '', 'package.json': JSON.stringify({ scripts }) });
    const result = async (other: string, command: string) =>
      (await round({ 'other.js': other }, [command], { run: { knownFailures: ['old'] } })).checks[0];
    expect(await result('1', 'npm test')).toMatchObject({ outcome: 'pass', knownFailures: ['old'] });
    const broken = await result('(', 'npm test');
    expect(broken).toMatchObject({ outcome: 'fail', outputTail: expect.stringContaining('SyntaxError') });
    expect(broken.asOnBase).toBeUndefined();
    expect(await result('(', `sh -c '${scripts.test}'`)).toMatchObject({
      outcome: 'fail',
      asOnBase: { acceptable: false },
    });
  });

  test('with no test names, a new error is told from the one that the base has', async () => {
    const { round } = testBench({ errors: 'error: no module dist/index.js\n' });
    const asOnBase = async (changes) => (await round(changes, ['date +%N; cat errors; false'])).checks[0].asOnBase;
    expect(await asOnBase({ notes: '' })).toEqual({ acceptable: false });
    expect(await asOnBase({ errors: 'error: no module dist/index.js\nerror: bad type\n' })).toBeUndefined();
  });
});

test('a runner that hangs after its summary is ended and judged on it', async () => {
  const { round, env, home } = testBench();
  writeFiles(home, { 'bin/mocha': '#!/bin/sh\necho "  3 passing (2ms)"; sleep 600\n' });
  env.PATH = `${home}/bin:${env.PATH}`;
  const { checks } = await round({ notes: '' }, ['mocha', { command: 'mocha && true', timeoutSeconds: 1 }]);
  expect(checks).toMatchObject([
    { outcome: 'pass', hung: true, tests: { passed: 3 } },
    { outcome: 'did-not-run', obstacle: { kind: 'timeout' } },
  ]);
});

test('a commit message that the hook refuses in silence costs no check, and the refusal is described', async () => {
  const { round, write } = testBench();
  write({ '.git/hooks/commit-msg': '#!/bin/sh\ngrep -q ^fix: "$1"\n' });
  expect((await round({ a: '1' }, ['true'], { commitMessage: 'Any' })).checks).toMatchObject([
    { name: 'commit-msg hook', outcome: 'fail', outputTail: expect.stringMatching(/printed nothing.*code 1 on "Any"/) },
  ]);
  expect((await round({}, ['true'], { commitMessage: 'fix: it' })).checks).toMatchObject([{ outcome: 'pass' }]);
});
