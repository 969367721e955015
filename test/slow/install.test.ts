import {
  appendFileSync,
  cpSync,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { allowPlugins, installPlugin, runChat } from '../support/chat';
import { writeFiles } from '../support/repository';
import { programs, script, testRig } from '../support/rig';

async function homeWithSettings() {
  const rig = await testRig(script([]));
  allowPlugins(rig);
  const [claude, codex] = ['.claude/settings.json', '.codex/config.toml'].map((path) => join(rig.home.home, path));
  writeFiles('/', { [claude]: '{\r\n\t"theme":   "dark"\r\n}' });
  appendFileSync(codex, '\n# My own note\n');
  const cli = (...argv: string[]) =>
    execa(argv[0], argv.slice(1), { cwd: rig.root, env: rig.env, extendEnv: false, stdin: 'ignore' });
  return { rig, claude, codex, cli, read: () => [claude, codex].map((file) => readFileSync(file, 'utf8')) };
}

test('install says what it will change, waits for --yes, and uninstall gives the same bytes back', async () => {
  const { rig, claude, codex, read, cli } = await homeWithSettings();
  const before = read();
  const unasked = await rig.run(['install']);
  expect(unasked.exitCode).toBe(2);
  for (const named of [claude, codex, '--yes']) expect(unasked.stderr).toContain(named);
  expect(read()).toEqual(before);
  expect(existsSync(rig.places.dataRoot)).toBe(false);

  await installPlugin(rig);
  await installPlugin(rig);
  for (const text of read()) {
    expect(text).toContain('pair-watch@pair-watch');
    expect(text).not.toContain(programs);
  }
  await cli('claude', 'plugin', 'validate', join(rig.places.dataRoot, 'plugin'));

  await Promise.all(['claude', 'codex'].map((each) => runChat(rig, each, 'An unrelated question')));
  expect(readdirSync(rig.places.stateRoot)).toEqual(['installations.json']);

  await rig.json('uninstall', '--yes');
  expect(read()).toEqual(before);
  expect(readdirSync(join(rig.home.home, '.codex/skills')).filter((name) => !name.startsWith('.'))).toEqual([]);
  expect((await cli('claude', 'plugin', 'list')).stdout).not.toContain('pair-watch');
});

test('uninstall keeps what the person has changed since, and their own skill of our name', async () => {
  const { rig, claude, codex, read } = await homeWithSettings();
  const theirs = join(rig.home.home, '.codex/skills/pair-watch/SKILL.md');
  writeFiles('/', { [theirs]: 'mine' });
  const before = read();
  await installPlugin(rig);
  writeFileSync(claude, JSON.stringify({ ...JSON.parse(read()[0]), model: 'opus' }));
  writeFileSync(codex, `# Added later\n${read()[1]}`);
  await rig.json('uninstall', '--yes');
  expect(JSON.parse(read()[0])).toEqual({ theme: 'dark', model: 'opus' });
  expect(read()[1]).toBe(`# Added later\n${before[1]}`);
  expect(readFileSync(theirs, 'utf8')).toBe('mine');
});

test.each(['claude', 'codex'])('unparsable %s settings are refused, and neither file changes', async (name) => {
  const home = await homeWithSettings();
  appendFileSync(home[name], '\n[broken');
  const before = home.read();
  const { exitCode, stderr } = await home.rig.run(['install', '--yes']);
  expect(exitCode).toBe(2);
  expect(stderr).toContain(`${home[name]} cannot be parsed`);
  expect(home.read()).toEqual(before);
});

test('a newer build updates the installed skills, which outlive the folder that they came from', async () => {
  const { rig, read, cli } = await homeWithSettings();
  const before = read();
  await installPlugin(rig);
  const newer = join(rig.home.root, 'newer');
  cpSync(programs, newer, { recursive: true });
  writeFileSync(join(newer, 'build.json'), JSON.stringify({ version: '99.0.0', builtAt: 1 }));
  appendFileSync(join(newer, 'skills/pair-watch/SKILL.md'), '\nA newer sentence.\n');
  await cli(process.execPath, join(newer, 'cli.mjs'), 'decisions', '--history');
  const record = join(rig.places.stateRoot, 'installations.json');
  await expect
    .poll(() => JSON.parse(readFileSync(record, 'utf8')).map(({ build }) => build.version))
    .toEqual(['99.0.0', '99.0.0']);
  rmSync(newer, { recursive: true });

  await Promise.all([runChat(rig, 'claude', '/pair-watch x'), runChat(rig, 'codex', '$pair-watch:pair-watch x')]);
  const told = rig.model.requests.filter(({ body }) => JSON.stringify(body).includes('A newer sentence.'));
  expect(new Set(told.map((request) => request.cli))).toEqual(new Set(['claude', 'codex']));
  await rig.json('uninstall', '--yes');
  expect(read()).toEqual(before);
});

test('the package is a marketplace for both CLIs, and install leaves such a copy alone', async () => {
  const { rig, cli, read } = await homeWithSettings();
  const clone = join(rig.home.root, 'clone');
  // As npm packs it: only what is listed, and no links.
  for (const name of readFileSync('.npmignore', 'utf8').match(/(?<=^!\/)(?!dist$).+/gm))
    cpSync(resolve(name), join(clone, name), { recursive: true, filter: (path) => !lstatSync(path).isSymbolicLink() });
  await cli('claude', 'plugin', 'validate', clone);
  for (const [name, verb] of Object.entries({ claude: 'install', codex: 'add' })) {
    await cli(name, 'plugin', 'marketplace', 'add', clone);
    await cli(name, 'plugin', verb, 'pair-watch@pair-watch');
  }
  await Promise.all([runChat(rig, 'claude', '/pair-watch x'), runChat(rig, 'codex', '$pair-watch:pair-watch x')]);
  const told = rig.model.requests.filter(({ body }) => JSON.stringify(body).includes('Call the `lead` tool'));
  expect(new Set(told.map((request) => request.cli))).toEqual(new Set(['claude', 'codex']));

  const before = read();
  expect((await installPlugin(rig)).notes).toHaveLength(2);
  await rig.json('uninstall', '--yes');
  expect(read()).toEqual(before);
});
