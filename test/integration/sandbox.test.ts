import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { probeSandbox, runConfined } from '../../src/system/sandbox';
import { seatCommandContext } from '../../src/verify/confinement';
import { copyIgnoredFiles, runSetup, runTeardown } from '../../src/verify/setup';
import { testRepository, writeFiles } from '../support/repository';
import { runSettings, testBench } from '../support/verification';

const confinedTo = (folder: string, mode = 'sandbox') => ({
  mode,
  writable: [folder],
  readOnly: [],
  hidden: [],
  grants: [],
});

test('a sandbox that cannot start is not a failed command, and the probe names the remedy', async () => {
  const { folder, env } = testRepository();
  expect(await probeSandbox(env)).toEqual({ usable: true });
  expect(await probeSandbox({ PATH: folder })).toMatchObject({
    usable: false,
    remedy: expect.stringContaining('Install bubblewrap'),
  });

  const request = { cwd: folder, env, confinement: confinedTo(folder), timeoutMs: 60_000 };
  expect(await runConfined({ ...request, command: 'echo bwrap: no; exit 7' })).toMatchObject({
    kind: 'exited',
    exitCode: 7,
  });
  const hiddenCwd = {
    cwd: join(folder, 'repo/.git'),
    confinement: { ...confinedTo(folder), hidden: [join(folder, 'repo')] },
  };
  expect(await runConfined({ ...request, ...hiddenCwd, command: 'true' })).toMatchObject({ kind: 'no-sandbox' });
});

test('endless output is cut in the middle, and says so', async () => {
  const { folder, env } = testRepository();
  const command = 'echo first; yes | head -c 30000000; echo last';
  const { output } = await runConfined({
    command,
    cwd: folder,
    env,
    confinement: confinedTo(folder),
    timeoutMs: 60_000,
  });
  expect(output.length).toBeLessThan(5_000_000);
  expect([output.slice(0, 6), output.slice(-5)]).toEqual(['first\n', 'last\n']);
  expect(/\[\d+ bytes of output left out\]/.test(output)).toBe(true);
});

describe.each(['sandbox', 'off'])('with confinement %s, no process outlives', (mode) => {
  /** A background process that ignores hang-ups, found from outside by the unique path in its command line. */
  const lingering = (ending: string, prefix = '') => {
    const { folder, env } = testRepository();
    const marker = join(folder, 'started');
    const command = `${prefix}sh -c 'trap "" HUP; touch $0; while :; do sleep 1; done' ${marker} & ${ending}`;
    const running = async () => (await execa('ps', ['-A', '-ww', '-o', 'args='])).stdout.includes(marker);
    const request = { command, cwd: folder, env, confinement: confinedTo(folder, mode), timeoutMs: 60_000 };
    return { folder, request, running, started: () => expect.poll(() => existsSync(marker)).toBe(true) };
  };

  test('the command or a timeout', async () => {
    const [ended, timedOut] = [lingering('exit 3'), lingering('wait', 'setsid ')];
    const ends = await Promise.all([runConfined(ended.request), runConfined({ ...timedOut.request, timeoutMs: 500 })]);
    expect(ends).toMatchObject([{ kind: 'exited', exitCode: 3 }, { kind: 'timeout' }]);
    await expect.poll(async () => (await ended.running()) || (await timedOut.running())).toBe(false);
  });

  test('a killed watcher', async () => {
    const { folder, request, running, started } = lingering('wait');
    const outfile = join(folder, 'watcher.mjs');
    const contents = `import { runConfined } from './src/system/sandbox'; await runConfined(${JSON.stringify(request)});`;
    const banner = { js: "const require = (await import('node:module')).createRequire(import.meta.url);" };
    buildSync({ stdin: { contents, resolveDir: '.' }, outfile, banner, bundle: true, platform: 'node', format: 'esm' });
    const watcher = execa(process.execPath, [outfile], { reject: false });
    await started();
    expect(await running()).toBe(true);
    watcher.kill('SIGKILL');
    await expect.poll(running).toBe(false);
  });
});

describe("a seat's surroundings", () => {
  test('each id keeps ports of its own, and no grant opens the state or the repository', async () => {
    const { repo, worktree, home } = testBench();
    const grants = [repo.places.state, repo.repository.commonDir, join(home, '.tool')].map((path) => ({
      kind: 'write',
      path,
    }));
    const run = runSettings({ env: { PORT: '{port}', URL: 'db_{id}:{port+2}' }, grants });
    const seat = (id: string) => seatCommandContext(repo, { worktree, tempDir: join(repo.places.temp, id), id, run });
    const [one, two] = [await seat('one'), await seat('two')];

    expect(one.commandEnv.URL).toBe(`db_one:${Number(one.commandEnv.PORT) + 2}`);
    expect(Math.abs(Number(two.commandEnv.PORT) - Number(one.commandEnv.PORT))).toBeGreaterThanOrEqual(20);
    expect((await seat('one')).commandEnv).toEqual(one.commandEnv);
    expect(one.confinement.grants).toEqual(grants.slice(2));
    expect(one.confinement.hidden).toEqual(
      expect.arrayContaining([repo.places.stateRoot, `/tmp/tmux-${process.getuid()}`]),
    );
    expect(one.confinement.writable).toContain('/tmp');

    const underTemp = { ...repo, env: { ...repo.env, HOME: '/tmp/home' } };
    const { writable } = (await seatCommandContext(underTemp, { worktree, tempDir: repo.places.temp, id: 'one', run }))
      .confinement;
    expect(writable).not.toContain('/tmp');
  });

  test("npm installs with no set-up, and hook installers leave the user's .git alone", async () => {
    const prepare =
      'echo sum >$(git rev-parse --git-path info)/lefthook.checksum && git config core.hooksPath .husky/_ && ' +
      'echo exit >$(git rev-parse --git-common-dir)/hooks/pre-commit';
    const manifest = { dependencies: { tool: 'file:tool-1.0.0.tgz' }, scripts: { prepare } };
    const { repo, root, folder, env, commit, addWorktree } = testRepository({
      'package.json': JSON.stringify(manifest),
    });
    writeFiles(folder, { 'package/package.json': '{"name":"tool","version":"1.0.0"}' });
    await execa('tar', ['-czf', join(root, 'tool-1.0.0.tgz'), 'package'], { cwd: folder });
    commit();
    Object.assign(env, { npm_config_offline: 'true' });
    const gitFiles = () => [
      readFileSync(join(root, '.git/config'), 'utf8'),
      ...['hooks', 'info'].map((name) => readdirSync(join(root, '.git', name))),
    ];
    const before = gitFiles();
    const request = { directory: addWorktree(), id: 'one', run: runSettings(), logFile: join(folder, 'setup.log') };

    expect(await runSetup(repo, request)).toEqual({ ok: true });
    expect(existsSync(join(request.directory, 'node_modules/tool/package.json'))).toBe(true);
    expect(gitFiles()).toEqual(before);
    expect(await runTeardown(repo, { ...request, run: runSettings({ teardown: 'mkdir ~/.tool' }) })).toMatchObject({
      ok: false,
      grant: { kind: 'write', path: join(env.HOME, '.tool') },
    });
  });

  test('only ignored files that match are copied, and never through a link', async () => {
    const { repo, worktree, write, folder } = testBench({ '.gitignore': '.env*\nlocal/\nlinked/\n' });
    write({ '.env': '1', 'app/.env.local': '1', 'local/a/key': '1', 'linked/key': '1', '.envy': '1', untracked: '1' });
    mkdirSync(join(folder, 'elsewhere'));
    symlinkSync(join(folder, 'elsewhere'), join(worktree, 'linked'));
    const copied = await copyIgnoredFiles(repo, ['.env', '**/.env.*', 'local', 'linked/', 'untracked'], worktree);
    expect(copied).toEqual(['.env', 'app/.env.local', 'local/a/key']);
    expect(copied.every((name) => existsSync(join(worktree, name)))).toBe(true);
    expect(readdirSync(join(folder, 'elsewhere'))).toEqual([]);
  });
});
