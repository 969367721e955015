import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { createIsolatedHome } from '../../src/demo/isolation';
import { startScriptedModel, turns } from '../../src/demo/model';

const steps = [
  { shell: 'echo out; exit 3' },
  { write: { path: 'old.txt', content: 'replaced\n' } },
  { read: 'old.txt' },
  [{ say: 'Two at once.' }, { shell: 'echo alpha' }, { shell: 'echo omega' }],
  { say: 'Finished.' },
];

test.each([
  ['claude', ['-p', '--permission-mode', 'acceptEdits', '--allowedTools', 'Bash']],
  ['codex', ['exec', '--skip-git-repo-check', '-s', 'workspace-write', '-']],
  ['codex', ['exec', '--skip-git-repo-check', '-s', 'workspace-write', '-m', 'gpt-5.5', '-']],
])('one script drives %s %j', async (cli, args) => {
  const model = await startScriptedModel(turns([{ when: /begin/, steps }]));
  const home = await createIsolatedHome({
    modelUrl: model.url,
    path: `${resolve('node_modules/.bin')}:${process.env.PATH}`,
  });
  onTestFinished(() => Promise.all([model.close(), home.remove()]));
  const cwd = join(home.root, 'work');
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'old.txt'), 'old');

  const { stdout } = await execa(cli, args, { cwd, env: home.env, extendEnv: false, input: 'begin' });
  expect(stdout).toBe('Finished.');
  expect(readFileSync(join(cwd, 'old.txt'), 'utf8')).toBe('replaced\n');
  expect(model.requests).toMatchObject(steps.map((_, step) => ({ cli, kind: 'chat', messages: ['begin'], step, cwd })));
  expect(model.requests[1].lastResult).toMatch(/code 3[\s\S]*out/);
  expect(model.requests[3].lastResult).toContain('replaced');
  // Calls may run side by side, and end in any order.
  expect(model.requests[4].results.map((text) => /alpha|omega/.exec(text)?.[0]).sort()).toEqual(['alpha', 'omega']);
});
