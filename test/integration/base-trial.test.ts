import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import which from 'which';
import { checkProject } from '../../src/doctor/project';
import { tryBase } from '../../src/verify/trial';
import { propose } from '../../src/verify/trial/proposal';
import { describeLag } from '../../src/watcher/workflows/base/upstream';
import { testRepository } from '../support/repository';
import { script, testRig } from '../support/rig';
import { answer, committed, edits, eventsOf, settings } from '../support/tasks';
import { runSettings } from '../support/verification';

const passing = "require('node:test')('adds', () => {});\n";

test('a needed build is found, and remembered until the project changes', async () => {
  const { repo, base, folder, commit } = testRepository({
    Makefile: 'build:\n\techo > built.js\ntest:\n\tnode --test a.test.js\n',
    '.github/workflows/ci.yml': 'jobs: {test: {steps: [{run: make build}, {run: make test}]}}',
    'a.test.js': `require('./built.js');\n${passing}`,
  });
  const subject = { base, goal: 'Add notes', source: 'detected', checks: [] };
  const checks = [{ command: 'make build && make test' }];
  const request = { ...subject, repo, run: runSettings(), outputDir: folder, afresh: false };
  expect(await tryBase(request)).toMatchObject({ checks, problem: undefined });
  const later = commit({ 'README.md': 'Words' });
  expect(await propose(repo, { ...subject, base: later })).toMatchObject({ wasTried: true, choice: { checks } });
  const changed = commit({ 'package.json': '{"scripts":{"test":"node --test"}}' });
  expect(await propose(repo, { ...subject, base: changed })).toMatchObject({ wasTried: false });
});

test('a command that does less stands in only on that base, and never for a task that is to mend it', async () => {
  const { repo, base, folder, commit } = testRepository({
    'package.json': '{"scripts":{"test":"node lint.js && node --test a.test.js"}}',
    'lint.js': 'process.exit(1)',
    'a.test.js': passing,
  });
  const subject = { base, goal: 'Add notes', source: 'detected', checks: [] };
  const request = { ...subject, repo, run: runSettings(), outputDir: folder, afresh: false };
  expect(await tryBase(request)).toMatchObject({ checks: [{ command: 'node --test a.test.js' }] });
  expect(await propose(repo, subject)).toMatchObject({ wasTried: true });
  const checks = [{ command: 'npm test' }];
  expect(await tryBase({ ...request, goal: 'Fix the type error in lint.js' })).toMatchObject({ checks });
  const mended = commit({ 'lint.js': '' });
  expect(await propose(repo, { ...subject, base: mended })).toMatchObject({ wasTried: false, choice: { checks } });
});

test.each([
  ['exit 3', 'It does not pass on the base. It failed with exit code 3.'],
  ['echo built', 'It passes on the base, but its output names no tests.'],
])('the answer %j is kept, with a warning', async (command, remark) => {
  const { repo, base, folder } = testRepository();
  const subject = { base, goal: 'Add notes', source: 'answer', checks: [{ command }] };
  const result = await tryBase({ ...subject, repo, run: runSettings(), outputDir: folder, afresh: false });
  expect(result).toMatchObject({ checks: subject.checks, remark });
});

test('a base behind its upstream is noticed with nothing fetched', async () => {
  const upstream = testRepository();
  const clone = join(upstream.folder, 'clone');
  upstream.git('clone', '-q', upstream.root, clone);
  const lag = () => describeLag({ ...upstream.context, cwd: clone }, 'main', upstream.base);
  expect(await lag()).toBeUndefined();
  upstream.commit({ 'a.txt': 'a' });
  expect(await lag()).toBe("origin/main has new commits that this task's base lacks.");
  expect(upstream.git('-C', clone, 'rev-parse', 'origin/main')).toBe(upstream.base);
  upstream.git('-C', clone, 'fetch', '-q');
  expect(await lag()).toContain('has 1 commit that');
});

test('a check that fails on the base is asked about at once, and answers and settings reach the task', async () => {
  const files = { Makefile: 'test:\n\t@echo no database; exit 3\n', 'a.test.js': passing };
  const rig = await testRig(script([edits(/Your task/, { 'notes.txt': 'a\n' })]), { files });
  const { task, checks } = await rig.start('codex', 'Add notes');
  expect(checks).toBe('Checks: make test (found in the project).');
  const decision = await rig.decision('checks');
  expect(decision.detail).toContain('no database');
  await rig.until(({ tasks }) => tasks[0].rounds === 1);
  expect(rig.reviews()).toEqual([]);

  await rig.json('answer', decision.id, 'node --test a.test.js');
  await committed(rig, task);
  expect((await rig.json('audit', task)).checks).toMatchObject([{ command: 'node --test a.test.js', outcome: 'pass' }]);
  expect(eventsOf(rig, 'decision.opened').filter(({ kind }) => kind !== 'land')).toHaveLength(1);

  rig.write(settings({ checks: ['node --test'] }));
  await rig.until(({ tasks }) => tasks[0].notes.includes('Checks: node --test (from pair-watch.settings.json).'));
});

test('a set-up that fails costs no question if the tests do without it', async () => {
  const manifest = { scripts: { test: 'node --test' }, devDependencies: { linter: '1' } };
  const files = { 'package.json': JSON.stringify(manifest), 'package-lock.json': '[', 'a.test.js': passing };
  const rig = await testRig(script([edits(/Your task/, { 'notes.txt': 'a\n' })]), { files });
  const { task } = await rig.start('codex', 'Add notes');
  expect((await committed(rig, task)).notes.join()).toContain(
    "The project's set-up fails, and the tests pass without it.",
  );
  expect(eventsOf(rig, 'decision.opened').filter(({ kind }) => kind !== 'land')).toEqual([]);
});

test('doctor names a tool that the project needs and the machine lacks', async () => {
  const { context } = testRepository({ 'App.sln': '' });
  const bin = join(context.cwd, 'bin');
  mkdirSync(bin);
  symlinkSync(which.sync('git'), join(bin, 'git'));
  const items = await checkProject(
    { ...context, env: { ...context.env, PATH: bin } },
    { settings: {}, user: {}, own: {} },
  );
  expect(items).toMatchObject([{ status: 'warn', message: expect.stringContaining('dotnet is not installed') }]);
});

test('a task that starts without its set-up is checked without it', async () => {
  const files = { ...settings({ setup: 'exit 4', checks: ['node --test'] }), 'a.test.js': passing };
  const rig = await testRig(script([edits(/Your task/, { 'notes.txt': 'a\n' })]), { files });
  const { task } = await rig.start('codex', 'Add notes');
  await answer(rig, 'setup', 'Start without it');
  await committed(rig, task);
  expect(eventsOf(rig, 'decision.opened').filter(({ kind }) => kind !== 'land')).toHaveLength(1);
});
