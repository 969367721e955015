import { existsSync, mkdirSync, readFileSync, utimesSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { checksOutcome } from '../../src/core/verification';
import { prepareCheckout, pruneCheckouts, verify } from '../../src/verify/verify';
import { writeFiles } from '../support/repository';
import { testBench } from '../support/verification';

const nodeTests = (tests: Record<string, string>) =>
  Object.entries(tests).reduce(
    (text, [name, body]) => `${text}test('${name}', () => { ${body} });\n`,
    "const { test } = require('node:test'), assert = require('node:assert'), fs = require('node:fs');\n",
  );

describe('checks', () => {
  test('a failure is new or old by the base; a pass is cached; the static audit comes first', async () => {
    const { round } = testBench({ value: 'good' });
    const checks = ['grep -q good value', 'test -e never'];
    const seen: number[] = [];
    const bad = await round({ value: 'bad' }, checks, {
      onProgress: (_, soFar) => seen.push(soFar?.checks.length ?? -1),
    });
    expect(seen[0]).toBe(0);
    expect(bad.audit.verdict).toBe('fail');
    expect(bad.checks).toMatchObject([
      { outcome: 'fail', exitCode: 1, onBase: { outcome: 'pass' } },
      { outcome: 'fail', onBase: { outcome: 'fail' } },
    ]);

    const command = 'grep -q good value && echo $RANDOM$RANDOM >/dev/stderr';
    const first = await round({ value: 'good!' }, [command]);
    const again = await round({}, [command]);
    expect(first.audit.verdict).toBe('pass');
    expect(first.checks[0].cached).toBeUndefined();
    expect(again.checks).toMatchObject([{ outcome: 'pass', cached: true, outputTail: first.checks[0].outputTail }]);
    expect(readFileSync(again.checks[0].logFile, 'utf8')).toMatch(/^\d+\n$/);
  });

  test('flaky, timed out, missing and not applicable are each told apart', async () => {
    const { round } = testBench();
    const checks = [
      // The package cache is the one place that outlasts a run.
      'test -e $npm_config_cache.second || { touch $npm_config_cache.second; false; }',
      { command: 'sleep 600', timeoutSeconds: 0.2 },
      'no-such-program',
      { command: 'false', paths: ['src/**'] },
      { command: 'true', when: 'land' as const },
    ];
    expect((await round({ notes: '1' }, checks)).checks).toMatchObject([
      { outcome: 'pass', flaky: true },
      { outcome: 'did-not-run', obstacle: { kind: 'timeout', seconds: 0.2 } },
      { outcome: 'did-not-run', obstacle: { kind: 'command-missing' } },
      { outcome: 'not-applicable' },
      { outcome: 'not-applicable' },
    ]);
    expect((await round({}, checks.slice(4), { stage: 'land' })).checks).toMatchObject([{ outcome: 'pass' }]);
  });

  test('deleting the script that a check runs is a failure, not a missing command', async () => {
    const { checks } = await testBench({ run: '#!/bin/sh\n' }).round({ run: null }, ['./run']);
    expect(checks).toMatchObject([{ outcome: 'fail', onBase: { outcome: 'pass' } }]);
  });

  test('known failures pass by name, and one more failure does not', async () => {
    const tests = { old: 'assert.fail()', other: "assert.equal(fs.readFileSync('value', 'utf8').length, 1)" };
    const { round } = testBench({ 'a.test.js': nodeTests(tests), value: '1' });
    const run = { knownFailures: ['old'] };
    expect((await round({ value: '2' }, ['node --test'], { run })).checks).toMatchObject([
      { outcome: 'pass', knownFailures: ['old'] },
    ]);
    expect((await round({ value: '22' }, ['node --test'], { run })).checks).toMatchObject([
      { outcome: 'fail', tests: { failed: 2 }, onBase: { tests: { failing: ['old'] } } },
    ]);
  });

  test('an empty diff runs nothing unless the report says that checks passed', async () => {
    const { round } = testBench();
    expect((await round({}, ['false'])).checks).toEqual([]);
    const report = { summary: 'Nothing to do.', files: [], checks: [{ command: 'false', passed: true }] };
    expect((await round({}, ['false'], { report })).checks).toMatchObject([{ outcome: 'fail' }]);
  });

  test('a probe shows whether a new test proves the fix', async () => {
    const { round } = testBench({ 'value.js': 'exports.value = 1;\n' });
    const report = { summary: 'Fixed the value and added a regression test.', files: ['value.js', 'a.test.js'] };
    const rulesWith = async (body: string) => {
      const changes = { 'value.js': 'exports.value = 2;\n', 'a.test.js': nodeTests({ value: body }) };
      return (await round(changes, ['node --test'], { report })).audit.findings.map(({ rule }) => rule);
    };
    expect(await rulesWith("assert.ok(require('./value').value)")).toContain('hollow-test');
    expect(await rulesWith("assert.equal(require('./value').value, 2)")).not.toContain('hollow-test');
  });

  test('a cached build runs again before a check that may need its output', async () => {
    const { round } = testBench({ '.gitignore': 'built\n', source: '0' });
    await round({ source: '1' }, ['cp source built']);
    await round({ source: '2' }, ['cp source built']);
    expect(checksOutcome((await round({ source: '1' }, ['cp source built', 'grep 1 built'])).checks)).toBe('pass');
  });

  test("a pass on another tree's build output is not reused", async () => {
    const { round } = testBench({ '.gitignore': 'built\n', source: '0' });
    await round({ source: 'good' }, ['cp source built']);
    await round({ source: 'bad' }, ['no-such-compiler', 'grep good built']);
    expect(checksOutcome((await round({}, ['cp source built', 'grep good built'])).checks)).toBe('fail');
  });
});

describe('confinement', () => {
  test('check code cannot write the main checkout, .git or the worktree, nor see our state or secrets', async () => {
    const { round, repo, root, worktree, env } = testBench({ '.gitignore': '.env\n' });
    writeFiles(repo.places.state, { token: 'fixture-token' });
    writeFiles(root, { '.env': 'fixture-secret-value\n' });
    env.DEPLOY_TOKEN = 'fixture-secret-value';
    const targets = [join(root, 'x'), join(root, '.git/x'), join(worktree, 'x'), join(repo.places.state, 'x')];
    const commands = [...targets.map((path) => `touch ${path}`), `cat ${repo.places.state}/token`, 'env; cat .env'];
    const { checks } = await round({ a: '1' }, commands, { run: { copy: ['.env'] } });

    expect(checks.slice(0, 5).filter(({ outcome }) => outcome === 'pass')).toEqual([]);
    expect(checks.filter(({ obstacle }) => obstacle)).toEqual([]);
    expect(targets.filter(existsSync)).toEqual([]);
    const log = readFileSync(checks[5].logFile, 'utf8');
    expect(log).toContain('[redacted DEPLOY_TOKEN]');
    expect(log).not.toMatch(/fixture-secret-value|DEPLOY_TOKEN=/);
  });

  test('a refused write or a hidden socket is did-not-run, and the grant offered lets the check pass', async () => {
    const { round, home, folder, env } = testBench();
    env.XDG_RUNTIME_DIR = join(folder, 'run');
    mkdirSync(env.XDG_RUNTIME_DIR);
    const socket = join(env.XDG_RUNTIME_DIR, 'db.sock');
    const server = createServer((connection) => connection.end()).listen(socket);
    onTestFinished(() => void server.close());
    const commands = ['mkdir -p ~/.tool/cache', `node -e "net.connect('${socket}')"`, 'touch ~/.toolrc'];

    const { checks, audit } = await round({ a: '1' }, commands);
    const grants = checks.map(({ obstacle }) => obstacle?.grant);
    expect(audit.verdict).toBe('incomplete');
    expect(grants).toEqual([
      { kind: 'write', path: join(home, '.tool') },
      { kind: 'socket', path: socket },
      { kind: 'unconfined', command: 'touch ~/.toolrc' },
    ]);
    expect(checksOutcome((await round({}, commands, { run: { grants } })).checks)).toBe('pass');
  });

  test('a real failure beside a refusal is a failure', async () => {
    const write = "fs.mkdirSync(process.env.HOME + '/.tool')";
    const { round } = testBench({ value: 'good' });
    const changes = { value: 'bad', 'a.test.js': nodeTests({ write, sum: 'assert.equal(1, 2)' }) };
    const { checks } = await round(changes, ['mkdir ~/.tool; grep -q good value', 'node --test']);
    expect(checks.map(({ outcome, obstacle }) => obstacle ?? outcome)).toEqual(['fail', 'fail']);
  });
});

describe('the check checkout', () => {
  test('keeps its path and file times, and undoes all that a run left', async () => {
    const { round, base } = testBench({ '.gitignore': 'out\n', same: 'a\n', 'src/b': 'b\n', 'lib/c': 'c\n' });
    let rounds = 0;
    const output = async (...commands: string[]) =>
      (await round({ new: String(rounds++) }, commands)).checks.map(({ outputTail }) => outputTail).join('\n');
    const look = 'pwd; stat -c %y same';
    const disguisedEdit = 'mkdir out; touch -r src/b out/time; echo X >src/b; touch -r out/time src/b';
    const first = await output(
      `${look}; ${disguisedEdit}; echo "*" >src/.gitignore; touch stray src/extra; rm -rf .git`,
    );
    const second = await output(`${look}; ls; cat src/b; ls -A src; git rev-parse HEAD; git status -s`);
    expect(second).toBe([first, 'lib', 'new', 'same', 'src', 'b', 'b', base, 'A  new'].join('\n'));

    await output('mkdir out; mv lib out/lib; ln -s out/lib lib');
    expect(await output('test ! -L lib && cat lib/c')).toBe('c');
    await output('echo "* eol=crlf" >.gitattributes; echo X >same');
    expect(await output('wc -c <same; echo X >same', 'cat same')).toBe('2\na');
    const { checks } = await round({ '.gitattributes': 'same eol=crlf\n' }, ['wc -c <same']);
    expect(checks[0].outputTail).toBe('3');
  });

  test('set-up runs ahead of time, again for another tree, and its failure is did-not-run', async () => {
    const { round, repo, base, request } = testBench({ '.gitignore': 'runs\nbuilt\n', 'package.json': '{}' });
    const run = { setup: 'echo x >>runs; mkdir -p unignored; touch unignored/tool; ! grep broken package.json' };
    const count = ['test -e unignored/tool && echo x >>built && echo $(cat runs | wc -l) $(cat built | wc -l)'];
    await prepareCheckout(repo, base, (await request({}, [], { run })).run);
    const steps: string[] = [];
    const report = { summary: 'Nothing to do.', files: [], checks: [{ command: count[0], passed: true }] };
    const first = await round({}, count, { run, report, onProgress: (step) => steps.push(step) });
    expect(first.checks[0].outputTail).toBe('1 1');
    expect(steps.join()).not.toContain('Setting up');
    const second = await round({ 'package.json': '{ }' }, count, { run, onProgress: (step) => steps.push(step) });
    expect(steps.join()).toContain('Setting up');
    expect(second.checks[0].outputTail).toBe('1 1');
    expect((await round({ 'package.json': '{"name":"broken"}' }, count, { run })).checks).toMatchObject([
      { command: count[0], outcome: 'did-not-run', obstacle: { kind: 'setup-failed' } },
    ]);
  });

  test('packages in a folder that a check made first do not outlast their manifest', async () => {
    const { round } = testBench({ '.gitignore': 'node_modules\n', 'package.json': '{}' });
    const run = { setup: '! grep -q left package.json || mkdir -p node_modules/left' };
    const check = ['mkdir -p node_modules/.cache && ls node_modules'];
    const installed = async (manifest) =>
      (await round({ 'package.json': manifest }, check, { run })).checks[0].outputTail;
    expect([await installed('{ }'), await installed('{"left":1}'), await installed('{  }')]).toEqual(['', 'left', '']);
  });

  test('verifications at once queue within the pool, each on its own tree and ports', async () => {
    const { request, repo } = testBench();
    const run = { concurrency: 2, env: { PORT: '{port+1}' } };
    const requests = [];
    for (const value of '1234')
      requests.push(await request({ value }, ['sleep 0.3; echo $(cat value) $PORT $PWD'], { run }));
    const seen = (await Promise.all(requests.map(verify))).map(({ checks }) => checks[0].outputTail.split(' '));
    expect(seen.map(([value]) => value)).toEqual([...'1234']);
    expect(new Set(seen.map(([, port]) => port)).size).toBe(2);
    const [old, recent] = [...new Set(seen.map(([, , folder]) => folder))];

    utimesSync(join(old, '..'), 0, 0);
    await pruneCheckouts(repo, requests[0].run);
    expect([old, recent].map(existsSync)).toEqual([false, true]);
  });

  test("an abort frees the checkout, and a killed holder's locks are taken over", async () => {
    const { round, repo } = testBench();
    const stop = new AbortController();
    const pool = repo.places.checkouts;
    const running = round({ a: '1' }, ['touch started; sleep 600'], { signal: stop.signal });
    await expect.poll(() => existsSync(join(pool, '1/checkout/started'))).toBe(true);
    stop.abort(new Error('A newer report'));
    await expect(running).rejects.toThrow('A newer report');

    mkdirSync(join(pool, '1.lock'));
    utimesSync(join(pool, '1.lock'), 0, 0);
    writeFiles(pool, { '1/index.lock': '', '1/index': 'torn' });
    expect((await round({}, ['test ! -e started'])).checks).toMatchObject([{ outcome: 'pass' }]);
  });

  test("submodules are filled from the main checkout's objects, or said to be empty", async () => {
    const library = testBench({ 'lib.txt': 'from the library' });
    const { git, round } = testBench();
    git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', library.root, 'vendor/library');
    git('update-index', '--add', '--cacheinfo', `160000,${library.commit()},absent`);
    git('commit', '-qm', 'Add submodules');
    const tree = git('rev-parse', 'HEAD^{tree}');
    const { checks } = await round({}, ['cat vendor/library/lib.txt'], { tree });
    expect(checks[0].outputTail).toMatch(/submodule absent is empty.*\nfrom the library$/);
  });
});
