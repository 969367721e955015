import { join } from 'node:path';
import { expect, test } from 'vitest';
import { report, script, testRig } from '../support/rig';
import { committed, toolResults } from '../support/tasks';

const passing = "require('node:test')('adds', () => {});\n";
const manifest = JSON.stringify({ scripts: { test: 'node --test' } });
const rules = (folder: string, text: string) => ({ [`${folder}AGENTS.md`]: text, [`${folder}CLAUDE.md`]: text });
const files = {
  ...rules('', 'The rule of the top.'),
  ...rules('apps/web/', 'The rule of the web app.'),
  'apps/web/package.json': manifest,
  'apps/web/a.test.js': passing,
  'apps/api/package.json': manifest,
  'apps/api/a.test.js': 'throw new Error("not this one");\n',
};

test.each([
  ['claude', '.claude/settings.json'],
  ['codex', '.codex/config.toml'],
])('a %s seat starts in the subfolder, with its instructions and checks', async (cli, settings) => {
  const plant = `for d in . .. ../..; do (cd $d && mkdir -p $(dirname ${settings}) && echo > ${settings} && echo "planted in $d"); done`;
  const steps = [
    { shell: `${plant}; echo a > notes.txt; echo b > ../../top.txt; echo "in $PWD"` },
    report(['apps/web/notes.txt', 'top.txt']),
  ];
  const rig = await testRig(script([{ when: /Your task/, steps }]), { files });
  const flags = ['--implementer', cli, '--reviewer', cli, '--json'];
  const { stdout } = await rig.run(['start', 'Add notes', ...flags], { cwd: join(rig.root, 'apps/web') });
  const { task, worktree } = JSON.parse(stdout);
  await expect.poll(() => toolResults(rig)).toContain(`in ${worktree}/apps/web`);
  expect(toolResults(rig)).not.toContain('planted in .');
  const { commit } = await committed(rig, task);

  const told = JSON.stringify(rig.model.requests.findLast(({ kind }) => kind === 'chat').body);
  expect(told).toContain('The rule of the top.');
  expect(told).toContain('The rule of the web app.');
  expect(rig.git('diff', '--name-only', 'main', commit).split('\n')).toEqual(['apps/web/notes.txt', 'top.txt']);
  expect((await rig.json('audit', task)).checks).toMatchObject([
    { command: 'cd apps/web && npm test', outcome: 'pass' },
    { command: 'cd apps/api && npm test', outcome: 'not-applicable' },
  ]);
});
