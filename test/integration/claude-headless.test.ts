import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { claudeAgent } from '../../src/agents/claude';
import { readIfPresent } from '../../src/system/configuration';
import { isAlive } from '../../src/system/processes';
import { claudeHome } from '../support/claude-seat';
import { writeFiles } from '../support/repository';

const schema = { type: 'object', properties: { verdict: { type: 'string' } }, required: ['verdict'] };

async function reviewer(script) {
  const home = await claudeHome(script);
  const [cwd, readable, hidden] = ['base', 'candidate', 'state'].map(home.folder);
  const request = { candidate: { cli: 'claude' }, cwd, readable: [readable], hidden: [hidden, '/tmp'], schema };
  const run = (prompt, more = {}) =>
    claudeAgent.runHeadless({ ...request, prompt, env: home.env, timeoutMs: 60_000, ...more });
  return { ...home, cwd, readable, hidden, run };
}

test("a headless run only reads, with the user's login and the instructions of its own folder", async () => {
  const steps = [
    { read: '../candidate/a' },
    { read: '../state/b' },
    { shell: 'touch c' },
    { answer: { verdict: 'LGTM' } },
  ];
  const rig = await reviewer([{ when: /review/, steps }]);
  writeFiles(rig.root, {
    'base/CLAUDE.md': 'base-rule',
    'candidate/CLAUDE.md': 'candidate-rule',
    'candidate/a': 'open-text',
    'state/b': 'secret-text',
  });
  const { ANTHROPIC_AUTH_TOKEN, ...env } = rig.env;
  rig.writeUserSettings({ env: { ANTHROPIC_AUTH_TOKEN } });

  expect(await rig.run('review', { env })).toEqual({ outcome: 'answered', answer: { verdict: 'LGTM' } });
  const seen = JSON.stringify(rig.model.requests);
  const texts = ['base-rule', 'candidate-rule', 'open-text', 'secret-text'];
  expect(texts.filter((text) => seen.includes(text))).toEqual(['base-rule', 'open-text']);
  expect(existsSync(join(rig.cwd, 'c'))).toBe(false);
});

test('prose, model errors and silence are results, and only an abort throws', async () => {
  const rig = await reviewer(({ messages }) => {
    const [, error] = /error:([\w-]+)/.exec(messages.join()) ?? [];
    return error === 'silence' ? new Promise(() => {}) : error ? { error } : { say: 'Looks fine.' };
  });
  expect(await rig.run('review')).toEqual({ outcome: 'prose', text: 'Looks fine.' });
  for (const cause of ['authentication', 'model-missing', 'quota']) {
    expect(await rig.run(`error:${cause}`)).toMatchObject({ outcome: 'failed', failure: { cause } });
  }
  const other = { outcome: 'failed', failure: { cause: 'other' } };
  expect(await rig.run('error:server')).toMatchObject(other);
  expect(await rig.run('error:silence', { timeoutMs: 500 })).toMatchObject(other);
  expect(await rig.run('review', { env: { ...rig.env, PATH: rig.cwd } })).toMatchObject(other);
  await expect(rig.run('error:silence', { signal: AbortSignal.timeout(200) })).rejects.toThrow();
});

test('the probe names what keeps the CLI from being a seat', async () => {
  const { env, folder, writeUserSettings, model } = await claudeHome([]);
  writeUserSettings({
    sandbox: { excludedCommands: ['docker'], allowAppleEvents: true },
    permissions: { allow: ['Edit(//opt/**)', 'Edit(src/**)'] },
  });
  const notes = ['docker', 'write to: /opt/**.', 'allowAppleEvents'].map((text) => expect.stringContaining(text));
  expect(await claudeAgent.probe(env)).toEqual({ path: expect.any(String), version: expect.any(String), notes });

  const problem = async (changes) => (await claudeAgent.probe({ ...env, ...changes })).problem?.kind;
  const PATH = folder('bin');
  const install = (script) => writeFileSync(join(PATH, 'claude'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  expect(await problem({ ANTHROPIC_AUTH_TOKEN: '' })).toBe('logged-out');
  expect(await problem({ PATH })).toBe('missing');
  install('exit 127');
  expect(await problem({ PATH })).toBe('broken');
  install('echo "2.1.99 (Claude Code)"');
  expect(await problem({ PATH })).toBe('unsupported');
  expect(model.requests).toEqual([]);

  // A wrapper whose child hangs, and holds the output open.
  install(`/bin/sleep 600 & echo $! > "$HOME/$1"; wait`);
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const hanging = claudeAgent.probe({ ...env, PATH });
  const children = () => ['--version', 'auth'].map((name) => Number(readIfPresent(join(env.HOME, name))));
  while (!children().every(Boolean)) await sleep(10);
  vi.runOnlyPendingTimers();
  expect((await hanging).problem).toMatchObject({
    kind: 'broken',
    message: expect.stringContaining('no answer in 30 s'),
  });
  expect(children().filter(isAlive)).toEqual([]);
});
