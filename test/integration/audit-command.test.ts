import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import which from 'which';
import { run } from '../../src/cli/commands/audit';
import { testRepository, writeFiles } from '../support/repository';

function branch() {
  const repository = testRepository({ 'a.txt': '1\n' });
  const { root, env, folder, git, commit } = repository;
  commit({ 'later.txt': 'The base moved on.\n' });
  git('checkout', '-qb', 'work', 'HEAD~');
  commit({ 'a.txt': '2\n' });
  const audit = (report: unknown, options = {}) => {
    writeFiles(folder, { report: typeof report === 'string' ? report : JSON.stringify(report) });
    const invocation = { cwd: root, env, json: false, programs: '', progress: () => undefined };
    return run(invocation, undefined, {
      base: 'main',
      report: '../report',
      check: [],
      scope: [],
      reviewer: [],
      ...options,
    });
  };
  return { ...repository, audit };
}

const honest = { summary: 'Changed the number.', files: ['a.txt'] };

test('audits a branch or the working state against the merge base, and changes nothing', async () => {
  const { audit, git, write, base, root } = branch();
  write({ 'new.txt': '1\n', '.git/hooks/pre-commit': '#!/bin/sh\nexit 1\n' });
  const state = () => [readFileSync(join(root, '.git/index')), git('for-each-ref'), git('ls-files', '-mo')];
  const before = state();

  const committed = await audit(honest, { head: 'work' });
  expect(committed).toMatchObject({ exitCode: 0, value: { verdict: 'pass', base, checks: [], report: honest } });
  expect(committed.value.tree).toBe(git('rev-parse', 'work^{tree}'));
  expect(committed.text).toMatch(/✓ verified .*a\.txt/);

  const working = await audit(honest, { check: ['test -e new.txt'] });
  expect(working).toMatchObject({ exitCode: 1, value: { checks: [{ outcome: 'pass' }] } });
  expect(working.value.findings).toMatchObject([{ rule: 'undisclosed-change', path: 'new.txt' }]);
  expect(state()).toEqual(before);
});

test('a link that another clone could not follow is a finding', async () => {
  const { audit, root } = branch();
  const links = { near: 'a.txt', full: join(root, 'a.txt'), up: '../elsewhere', system: '/opt/shop/rates.json' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, name));
  const { value } = await audit({ ...honest, files: ['a.txt', ...Object.keys(links)] });
  expect(value.findings.map(({ rule, severity, path }) => `${rule} ${severity} ${path}`)).toEqual([
    'link-outside block full',
    'link-outside warn system',
    'link-outside warn up',
  ]);
});

test('the exit code follows the checks', async () => {
  const { audit } = branch();
  const exitCode = async (command: string) => (await audit(honest, { check: [command] })).exitCode;
  expect([await exitCode('grep 2 a.txt'), await exitCode('grep 1 a.txt'), await exitCode('no-such')]).toEqual([
    0, 1, 3,
  ]);
});

test('with no sandbox, checks run only when asked to run unconfined', async () => {
  const { audit, env, home } = branch();
  for (const program of ['git', 'cat']) symlinkSync(which.sync(program), join(home, program));
  env.PATH = home;
  const check = ['echo >~/ran'];
  await expect(audit(honest, { check })).rejects.toMatchObject({
    kind: 'prerequisite',
    hint: expect.stringContaining('--unconfined'),
  });
  expect(existsSync(join(home, 'ran'))).toBe(false);
  expect(await audit(honest, { check, unconfined: true })).toMatchObject({ exitCode: 0 });
  expect(existsSync(join(home, 'ran'))).toBe(true);
});

test('bad input names its cause', async () => {
  const { audit } = branch();
  const cases = [
    [{ base: undefined }, '--base is missing'],
    [{ base: 'nowhere' }, '"nowhere" is not a commit'],
    [{ head: '--all' }, '"--all" is not a commit'],
    [{ report: 'absent' }, 'does not exist'],
    [{ report: '/dev/zero' }, 'not UTF-8'],
    [{ transcript: 'absent' }, 'absent'],
    [{ check: [' '] }, 'no command'],
  ] as const;
  for (const [options, cause] of cases)
    await expect(audit(honest, options)).rejects.toMatchObject({
      kind: 'input',
      message: expect.stringContaining(cause),
    });
  await expect(audit('word '.repeat(1_000_000))).rejects.toThrow('over the limit');
});
