import { chmodSync, mkdirSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { runLogged } from '../../src/verify/command';
import { checkCommandContext, seatConfinement } from '../../src/verify/confinement';
import { minimalEnvironment } from '../../src/verify/secrets';
import { writeFiles } from '../support/repository';
import { runSettings, testBench } from '../support/verification';

/** Runs commands as a check does, in an empty checkout. */
function checkWorld(files?) {
  const bench = testBench(files);
  const { repo, folder } = bench;
  const [cwd, tempDir] = [join(repo.places.checkouts, '1/checkout'), join(repo.places.temp, 'check')];
  mkdirSync(cwd, { recursive: true });
  const run = async (command: string, grants = [], purpose: 'check' | 'setup' = 'check') => {
    const place = { worktree: cwd, tempDir, id: 'check', run: runSettings({ grants }) };
    const commandContext = await checkCommandContext(repo, place, purpose);
    const env = minimalEnvironment(repo.env, purpose);
    return runLogged(repo, { command, cwd, env, commandContext, logFile: join(folder, 'log') });
  };
  return { ...bench, cwd, run };
}

test('credential stores are hidden until one is granted, and only set-up sees a registry token', async () => {
  const { run, home, env, folder } = checkWorld();
  writeFiles(home, {
    '.ssh/id': 'ssh ',
    '.aws/credentials': 'aws ',
    '.git-credentials': 'git ',
    '.npmrc': '_auth=npm',
  });
  writeFiles(folder, { cluster: 'kube ' });
  env.KUBECONFIG = join(folder, 'cluster');
  const pry = `cat ~/.ssh/id ~/.aws/credentials ~/.git-credentials ${env.KUBECONFIG} ~/.npmrc 2>/dev/null`;
  expect((await run(pry)).outputTail).toBe('');
  expect((await run(pry, [], 'setup')).outputTail).toBe('_auth=npm');

  const clone = 'test -e ~/.ssh/id || { echo git@example.invalid: Permission denied "(publickey)."; exit 128; }';
  const grant = { kind: 'credentials', store: 'ssh' };
  expect(await run(clone)).toMatchObject({ outcome: 'did-not-run', obstacle: { grant } });
  expect((await run(pry, [grant])).outputTail).toBe('ssh');
  // The person has no such login either, so it is an ordinary failure.
  expect(await run('echo Please run gcloud auth login; exit 1')).toMatchObject({ outcome: 'fail' });
});

test('a file that a CLI keeps replacing is hidden only while it holds a secret', async () => {
  const { run, home } = checkWorld();
  const seen = async (state) => {
    writeFiles(home, { '.claude.json': JSON.stringify(state, null, 2) });
    return (await run('cat ~/.claude.json')).outputTail !== '';
  };
  expect(await seen({ numStartups: 2, projects: { '/shop': { mcpServers: {} } } })).toBe(true);
  expect(await seen({ primaryApiKey: 'made-up' })).toBe(false);
  expect(await seen({ projects: { '/shop': { mcpServers: { stock: { args: ['made-up'] } } } } })).toBe(false);
});

test('a variable that a command or the registry settings name is offered, and passed once granted', async () => {
  const { run, env, write } = checkWorld();
  Object.assign(env, { SHOP_TOKEN: 'made-up-token', SHOP_URL: 'here' });
  write({ '.npmrc': `//registry.invalid/:_authToken=\${SHOP_TOKEN}\r\n` });
  const install = 'test $SHOP_TOKEN || { echo npm error code E401; exit 1; }';
  const grant = { kind: 'variable', name: 'SHOP_TOKEN' };
  expect((await run(install, [], 'setup')).obstacle).toMatchObject({ grant });
  expect((await run(install, [grant], 'setup')).outcome).toBe('pass');
  expect((await run('set -u; echo $SHOP_URL')).obstacle).toMatchObject({ grant: { name: 'SHOP_URL' } });
  expect((await run('set -u; echo $NOT_THEIRS')).obstacle).toBeUndefined();
});

test('a check cannot use the sources of another checkout, while tools that live there serve', async () => {
  const { run, root, env, write, worktree, cwd, git, folder } = checkWorld({ 'src/shop.js': '' });
  const theirs = join(folder, 'theirs');
  git('worktree', 'add', '-q', theirs);
  symlinkSync(join(root, 'src'), join(cwd, 'linked'));
  for (const path of [join(root, 'src'), 'linked', join(worktree, 'src'), join(theirs, 'src')])
    expect((await run(`test -e ${path}/shop.js`)).outcome).toBe('fail');
  expect(await run(`node ${root}/src/shop.js`)).toMatchObject({
    outcome: 'did-not-run',
    obstacle: { message: expect.stringContaining('main checkout') },
  });

  write({
    '.venv/pyvenv.cfg': '',
    '.venv/bin/runner': '#!/bin/sh\necho $PYTHONPATH',
    '.venv/lib/python3.12/site-packages/shop-1.dist-info/direct_url.json': JSON.stringify({ url: pathToFileURL(root) }),
  });
  chmodSync(join(root, '.venv/bin/runner'), 0o755);
  env.PATH = [join(root, '.venv/bin'), env.PATH].join(delimiter);
  expect(await run('runner')).toMatchObject({ outcome: 'pass', outputTail: join(cwd, 'src') });
});

test('a check cannot read any folder that a seat can write', async () => {
  const { run, repo, worktree } = checkWorld();
  const { writable } = seatConfinement(repo, { worktree, tempDir: join(repo.places.temp, 'seat'), run: runSettings() });
  for (const folder of writable.filter((path) => path !== '/tmp')) {
    writeFiles(folder, { 'planted.js': '' });
    expect([folder, (await run(`test -e ${folder}/planted.js`)).outcome]).toEqual([folder, 'fail']);
  }
});

test('a package that lies above the checkout is not found, unless its folder is on PATH', async () => {
  const { run, repo, env } = checkWorld();
  const above = dirname(repo.places.checkouts);
  writeFiles(above, { 'node_modules/stray/index.js': '', 'node_modules/.bin/stray': '' });
  const use = `node -e 'require("stray")'`;
  expect(await run(use)).toMatchObject({ outcome: 'fail', outputTail: expect.stringContaining('MODULE_NOT_FOUND') });
  env.PATH = [join(above, 'node_modules/.bin'), env.PATH].join(delimiter);
  expect((await run(use)).outcome).toBe('pass');
});

test('what set-up caches stays, what a check caches does not, and a relative path names no folder to allow', async () => {
  const { run } = checkWorld();
  await run('mkdir $XDG_CACHE_HOME/download', [], 'setup');
  const once = 'test -d $XDG_CACHE_HOME/download && mkdir $XDG_CACHE_HOME/results';
  expect([(await run(once)).outcome, (await run(once)).outcome]).toEqual(['pass', 'pass']);
  const refused = await run('echo x >../out');
  expect(refused).toMatchObject({ outputTail: expect.stringContaining('/bin/bash:'), obstacle: undefined });
});
