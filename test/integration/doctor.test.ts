import { mkdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import which from 'which';
import { run } from '../../src/cli/commands/doctor';
import { createIsolatedHome } from '../../src/demo/isolation';
import { startScriptedModel } from '../../src/demo/model';
import { diagnose, preflight } from '../../src/doctor';
import { testRepository, writeFiles } from '../support/repository';

const onLinux = process.platform === 'linux';
const everything = ['node', 'cat', 'git', 'tmux', 'claude', 'codex', ...(onLinux ? ['bwrap', 'socat'] : [])];
const candidates = [{ cli: 'claude' }, { cli: 'codex' }];
const statuses = ({ items }) => Object.fromEntries(items.map(({ id, status }) => [id, status]));

/** A machine whose PATH holds the real programs, less those named. */
async function machine(without = [], standIns = {}) {
  const model = await startScriptedModel(() => ({ say: 'Unexpected.' }));
  onTestFinished(model.close);
  const home = await createIsolatedHome({ modelUrl: model.url, path: '' });
  onTestFinished(home.remove);
  const bin = join(home.root, 'bin');
  mkdirSync(bin);
  for (const name of everything.filter((each) => !without.includes(each))) {
    symlinkSync(which.sync(name, { path: `${resolve('node_modules/.bin')}:${process.env.PATH}` }), join(bin, name));
  }
  writeFiles(bin, standIns);
  return { model, home: home.home, cwd: home.root, env: { ...home.env, PATH: bin } };
}

test('a ready machine passes outside a repository, with no model call', async () => {
  const { model, cwd, env } = await machine();
  const { value, text, exitCode } = await run({ cwd, env });
  expect(statuses(value)).toEqual({
    platform: 'ok',
    git: 'ok',
    tmux: 'ok',
    gh: 'warn',
    claude: 'ok',
    codex: 'ok',
    sandbox: 'ok',
  });
  expect([exitCode, model.requests]).toEqual([0, []]);
  expect(text).toContain('Ready to start');
});

test("each missing thing is named, with this system's install command", async () => {
  const { cwd, env } = await machine(['git', 'tmux', 'claude', 'codex'], { dnf: '#!/bin/sh\n' });
  const { value, text, exitCode } = await run({ cwd, env });
  expect(exitCode).toBe(2);
  expect(statuses(value)).toMatchObject({ git: 'problem', tmux: 'problem', claude: 'problem', codex: 'problem' });
  expect(text).toMatch(/dnf install -y git.*dnf install -y tmux/s);
  await expect(preflight({ env, candidates })).rejects.toMatchObject({
    kind: 'prerequisite',
    message: expect.stringMatching(/git.*tmux.*Claude Code.*Codex/s),
    hint: expect.stringContaining('dnf install -y tmux'),
  });
});

test('one usable CLI is enough, and a logged-out one is not usable', async () => {
  const { env } = await machine();
  delete env.ANTHROPIC_AUTH_TOKEN;
  const diagnosis = await diagnose({ env });
  expect([diagnosis.ok, statuses(diagnosis).claude]).toEqual([true, 'warn']);
  expect(await preflight({ env, candidates })).toEqual({ usable: [{ cli: 'codex' }], sandbox: { usable: true } });
});

test('a broken first choice is passed over with its own words', async () => {
  const { env } = await machine(['claude'], { claude: '#!/bin/sh\necho "Cannot find module" >&2; exit 1\n' });
  expect(await preflight({ env, candidates })).toMatchObject({
    usable: [{ cli: 'codex' }],
    passedOver: expect.stringMatching(/bin\/claude did not start.*Cannot find module/),
  });
});

test.each([
  ['tmux', 'tmux 3.1c', 'problem'],
  ['tmux', 'tmux next-3.10', 'ok'],
  ['git', 'git version 2.9.5', 'problem'],
  ['git', 'git version 2.39.5 (Apple Git-154)', 'ok'],
])('%s printing "%s" is %s', async (name, version, status) => {
  const { env } = await machine(['claude', 'codex'], { [name]: `#!/bin/sh\necho '${version}'\n` });
  expect(statuses(await diagnose({ env }))[name]).toBe(status);
});

test.runIf(onLinux)('a missing sandbox is a problem until the user has chosen to do without', async () => {
  const { env, home } = await machine(['bwrap', 'socat', 'codex'], { 'apt-get': '#!/bin/sh\n' });
  const { repository } = testRepository().repo;
  expect((await preflight({ env, repository, candidates })).sandbox).toMatchObject({
    usable: false,
    remedy: expect.stringContaining('apt-get install -y bubblewrap socat'),
  });
  expect((await diagnose({ env, repository })).ok).toBe(false);
  writeFiles(home, { '.config/pair-watch/config.json': '{"confinement": "prompts"}' });
  expect((await diagnose({ env, repository })).ok).toBe(true);
  expect((await diagnose({ env })).ok).toBe(true);
});

test.runIf(onLinux)('only Claude Code needs socat', async () => {
  const { env } = await machine(['socat']);
  expect((await preflight({ env, candidates })).sandbox).toMatchObject({
    usable: false,
    message: expect.stringContaining('socat'),
  });
  expect((await preflight({ env, candidates: [{ cli: 'codex' }] })).sandbox).toEqual({ usable: true });
});

test('broken settings are a problem', async () => {
  const { env } = await machine(['claude', 'codex']);
  const { repository } = testRepository({ 'pair-watch.settings.json': '{"maxRounds": "many"}' }).repo;
  const { items } = await diagnose({ env, repository });
  expect(items.find(({ id }) => id === 'settings')).toMatchObject({
    status: 'problem',
    message: expect.stringContaining('maxRounds'),
  });
});

test('native Windows is pointed to WSL', async () => {
  const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue('win32');
  onTestFinished(() => platform.mockRestore());
  expect(await diagnose({ env: {} })).toMatchObject({
    ok: false,
    items: [{ id: 'platform', command: 'wsl --install' }],
  });
  await expect(preflight({ env: {}, candidates })).rejects.toMatchObject({ hint: expect.stringContaining('WSL') });
});
