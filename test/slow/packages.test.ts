import { existsSync, readdirSync, readFileSync, readlinkSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { checkSpares } from '../../src/doctor/spares';
import { freeCheckouts } from '../../src/verify/checkout/upkeep';
import { keepSpare, providePackages } from '../../src/verify/packages';
import { claimSpare, spareFolder } from '../../src/verify/packages/parcel';
import { runSetup } from '../../src/verify/setup';
import { writeFiles } from '../support/repository';
import { runSettings, testBench } from '../support/verification';

const read = (...parts: string[]) => readFileSync(join(...parts), 'utf8');
const INSTALL =
  'mkdir -p node_modules/.bin; date +%s%N$$ >node_modules/made; head -c 2000000 /dev/zero >node_modules/big';

/** A project whose package manager is this script. `provide` gives a new worktree its packages. */
function project(installer: string, setup = 'pnpm install') {
  const bench = testBench({ '.gitignore': 'node_modules\nbuilt\n', 'package.json': '{}' });
  writeFiles(bench.home, { 'bin/pnpm': `#!/bin/sh\n${INSTALL}\n${installer}\n` });
  bench.env.PATH = `${bench.home}/bin:${bench.env.PATH}`;
  const packages = { repo: bench.repo, run: runSettings({ setup }), base: bench.base };
  const provide = async (name: string, more = {}) => {
    const worktree = join(bench.repo.places.worktrees, name);
    bench.git('worktree', 'add', '-q', '--detach', worktree);
    return { worktree, provided: await providePackages({ ...packages, ...more }, worktree) };
  };
  return {
    ...bench,
    packages,
    provide,
    check: async (command: string) => (await bench.round({ command }, [command], { run: { setup } })).checks[0],
  };
}

test('one install serves the checks and each worktree, and no one can change the copy of another', async () => {
  const { packages, provide, check, repo } = project('', 'pnpm install && echo $PWD >built');
  const first = await provide('first');
  const made = read(first.worktree, 'node_modules/made');
  await runSetup(repo, {
    ...packages,
    directory: first.worktree,
    id: 'a',
    logFile: join(repo.places.state, 'log'),
    provided: first.provided,
  });
  expect([read(first.worktree, 'node_modules/made'), read(first.worktree, 'built').trim()]).toEqual([
    made,
    first.worktree,
  ]);
  expect(statSync(join(first.worktree, 'node_modules/made')).nlink).toBe(1);

  await keepSpare(packages);
  writeFileSync(join(first.worktree, 'node_modules/made'), 'by a seat');
  const tamper = `cat node_modules/made; echo by a check | tee node_modules/made ${repo.places.spares}/ready/files/node_modules/made >/dev/null 2>&1; true`;
  expect((await check(tamper)).outputTail).toBe(made.trim());
  expect(read((await provide('second')).worktree, 'node_modules/made')).toBe(made);
  expect(readdirSync(repo.places.spares)).toEqual([]);
  expect(read((await provide('third')).worktree, 'node_modules/made')).toMatch(/^\d/);
});

test('a spare serves only the manifests that it was made for, and doctor shows and frees it', async () => {
  const { packages, provide, commit, repo } = project('cp package.json node_modules');
  await keepSpare(packages);
  const { worktree } = await provide('newer', { base: commit({ 'package.json': '{"name":"newer"}' }) });
  expect(read(worktree, 'node_modules/package.json')).toContain('newer');
  expect((await checkSpares(repo.repository, repo.env))[0].message).toMatch(/spare packages 2(\.\d)? MB/);
  await freeCheckouts(repo, packages.run);
  expect(await checkSpares(repo.repository, repo.env)).toEqual([]);
  expect(existsSync(join(worktree, 'node_modules/made'))).toBe(true);
});

test('doctor frees what a killed watcher was copying, and not an old spare that a task is taking', async () => {
  const { packages, repo } = project('');
  await keepSpare(packages);
  utimesSync(spareFolder(repo), 0, 0);
  const taken = await claimSpare(repo);
  writeFiles(repo.places.spares, { [`parcel-${execaSync('sh', ['-c', 'echo $$']).stdout}-killed/files/a`]: '' });
  await freeCheckouts(repo, packages.run);
  expect(readdirSync(repo.places.spares).map((name) => join(repo.places.spares, name))).toEqual([taken]);
});

test("shims, links and pnpm's store name the worktree's places", async () => {
  const { provide } = project(
    `cd node_modules; printf '#!/bin/sh\\necho %s\\n' "$PWD" >.bin/where; chmod 555 .bin/where; ln -s "$PWD/made" link; echo "$pnpm_config_store_dir" >.modules.yaml`,
  );
  const packages = join((await provide('shims')).worktree, 'node_modules');
  expect(execaSync(join(packages, '.bin/where')).stdout).toBe(packages);
  expect(readlinkSync(join(packages, 'link'))).toBe(join(packages, 'made'));
  expect(read(packages, '.modules.yaml')).toContain('seats-cache');
});

test("progress is the install's bare command, and then the copy", async () => {
  const lines: string[] = [];
  await project('').provide('shown', { onLine: (line) => lines.push(line) });
  expect(lines).toEqual(['pnpm install', 'Copying the packages']);
});

test('a copied virtualenv is its own', async () => {
  const { provide } = project('', 'python3 -m venv .venv');
  const { worktree, provided } = await provide('python');
  expect(provided).toBeDefined();
  expect(execaSync(join(worktree, '.venv/bin/pip'), ['--version']).stdout).toContain(`${worktree}/.venv/`);
});

test.for([
  ['has its path in a program', `printf '\\0%s' "$PWD" >node_modules/addon.node`],
  ['links out of the checkout', 'ln -s ../../x node_modules/out'],
  ['downloads a browser', 'mkdir $XDG_CACHE_HOME/browser'],
  ['fails', 'exit 1'],
])('an install that %s is left to the worktree', async ([, installer]) => {
  const { worktree, provided } = await project(installer).provide('own');
  expect([provided, existsSync(join(worktree, 'node_modules'))]).toEqual([undefined, false]);
});

test("npm installs from the person's cache, which nothing can write through", async () => {
  const { folder, home, env, round } = testBench({ '.gitignore': 'node_modules\n' });
  writeFiles(folder, { 'lib/package.json': '{"name":"lib","version":"1.0.0"}', 'lib/index.js': 'console.log("lent")' });
  const npm = (...args: string[]) => execaSync('npm', args, { cwd: folder, env, extendEnv: false }).stdout;
  const [{ integrity, filename }] = JSON.parse(npm('pack', './lib', '--json'));
  npm('cache', 'add', `./${filename}`);
  const dependencies = { lib: '1.0.0' };
  const locked = { version: '1.0.0', resolved: 'https://registry.invalid/lib-1.0.0.tgz', integrity };
  const files = {
    'package.json': JSON.stringify({ dependencies }),
    'package-lock.json': JSON.stringify({
      lockfileVersion: 3,
      packages: { '': { dependencies }, 'node_modules/lib': locked },
    }),
  };
  const spoil = 'for f in $(find $npm_config_cache/ -type l); do echo spoiled >$f || echo refused; done 2>/dev/null';
  const run = { setup: 'npm ci --offline --no-audit' };
  const { checks } = await round(files, [`node -e 'require("lib")'; ${spoil}`], { run });
  expect(checks[0].outputTail).toBe('lent\nrefused');
  expect(execaSync('grep', ['-rl', 'spoiled', join(home, '.npm')], { reject: false }).stdout).toBe('');
});
