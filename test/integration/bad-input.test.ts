import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import which from 'which';
import { createRig, type Rig, script, testRig } from '../support/rig';

let rig: Rig;
beforeAll(async () => {
  rig = await createRig(script([]));
  rig.git('init', '-q', '../empty');
  rig.write({ '../bad.md': '---\nscope: [src]\nchekcs: [x]\n---\nDo it\n' });
});
afterAll(() => rig.close());

test.each([
  ['not a repository', ['-C', '../home', 'start', 'Do it'], /not in a git repository[\s\S]*git init/],
  ['no such folder', ['-C', '../nowhere', 'start', 'Do it'], /is not a folder/],
  ['no commits', ['-C', '../empty', 'start', 'Do it'], /no commits yet[\s\S]*first commit/],
  ['an empty goal', ['start', '  '], /goal is empty/],
  ['no goal', ['start'], /goal is empty/],
  ['an unknown CLI', ['start', 'Do it', '--implementer', 'gemini:pro'], /not a model choice[\s\S]*CLI:MODEL\(EFFORT\)/],
  ['an unclosed effort', ['start', 'Do it', '--reviewer', 'claude:opus(high'], /not a model choice/],
  ['an unknown base', ['start', 'Do it', '--base', 'nope'], /"nope" is not a branch or commit/],
  ['a misspelt contract key', ['start', '--contract', '../bad.md'], /bad\.md:3: "chekcs" is not a known key/],
  ['an unknown flag', ['start', 'Do it', '--scop', 'src'], /Did you mean --scope/],
  ['an unknown command', ['stauts'], /Did you mean status/],
])('%s gets one clear error and leaves nothing behind', async (_, args, message) => {
  const { exitCode, stdout, stderr } = await rig.run([...args, '--json']);
  expect(exitCode).toBe(2);
  expect(stderr).toMatch(message);
  expect(JSON.parse(stdout).error.kind).toBe('input');
  expectNothingLeft(rig);
});

test.each([
  ['{\n  "checks": ["a"\n}', /settings\.json:3: this is not valid JSON/],
  ['{\n  "maxRound": 2\n}', /settings\.json:2: "maxRound" is not a known key[\s\S]*maxRounds/],
  ['{\n\n  "reviewer": ["gpt"]\n}', /settings\.json:3: .*not a model choice/],
])('broken settings name their line: %j', async (settings, message) => {
  rig.write({ 'pair-watch.settings.json': settings });
  const { exitCode, stderr } = await rig.run(['start', 'Do it']);
  rig.write({ 'pair-watch.settings.json': null });
  expect([exitCode, stderr]).toEqual([2, expect.stringMatching(message)]);
  expectNothingLeft(rig);
});

test('missing programs are named before anything is made', async () => {
  const bin = join(rig.home.root, 'only-git');
  mkdirSync(bin);
  symlinkSync(which.sync('git'), join(bin, 'git'));
  const { exitCode, stderr } = await rig.run(['start', 'Do it'], { env: { ...rig.env, PATH: bin } });
  expect(exitCode).toBe(2);
  for (const name of [/tmux/, /claude/i, /codex/i]) expect(stderr).toMatch(name);
  expectNothingLeft(rig);
});

test('status in an unused repository starts no watcher', async () => {
  expect(await rig.json('status')).toEqual({ watcher: null, tasks: [], seats: [], decisions: [] });
  expectNothingLeft(rig);
});

test('a worktree that cannot be made starts no agent and leaves no branch', async () => {
  const own = await testRig(script([]), { files: { '.gitattributes': '*.bin filter=lfs\n', 'big.bin': 'pointer\n' } });
  own.git('config', 'filter.lfs.smudge', 'git-lfs-that-is-missing smudge');
  own.git('config', 'filter.lfs.clean', 'cat');
  own.git('config', 'filter.lfs.required', 'true');
  const { failed, stderr } = await own.run(['start', 'Do it']);
  expect([failed, stderr]).toEqual([true, expect.stringContaining('git-lfs')]);
  expect(own.git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
  expect(readdirSync(own.places.worktrees)).toEqual([]);
  expect(existsSync(join(own.root, '_ai'))).toBe(false);
  expect((await own.json('status')).tasks).toEqual([]);
});

function expectNothingLeft({ home, git }: Rig) {
  expect(existsSync(join(home.home, '.local/state/pair-watch'))).toBe(false);
  expect(existsSync(join(home.home, '.local/share/pair-watch'))).toBe(false);
  expect(git('status', '--porcelain', '--ignored')).toBe('');
  expect(git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
}
