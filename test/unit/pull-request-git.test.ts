import { join } from 'node:path';
import { expect, test } from 'vitest';
import { firstSubject } from '../../src/watcher/workflows/land/pull-request';
import { merged } from '../../src/watcher/workflows/pull-request/look';
import { pushJob } from '../../src/watcher/workflows/pull-request/repair';
import { testRepository, writeFiles } from '../support/repository';

/** Whether a repair that passed the gate, with these findings, is pushed unasked. */
function repairs() {
  const { repo, base, folder, git, commit } = testRepository({
    '.github/workflows/test.yml': 'run: tox\n',
    'tox.ini': '[tox]\n',
    'noxfile.py': '',
    'pyproject.toml': '',
    'fixtures/expected.txt': 'one\n',
    'src/main.py': '',
  });
  const watcher = { repo: () => repo, filesOf: (_, file) => join(folder, file) };
  const task = { id: 't', rounds: [{ closed: 'committed', judgement: { file: 'verification.json' } }] };
  return async (path: string, findings = []) => {
    git('reset', '-q', '--hard', base);
    writeFiles(folder, { 'verification.json': JSON.stringify({ audit: { findings } }) });
    const job = pushJob(task, { of: base, rounds: 0 }, commit({ [path]: 'changed\n' }));
    const [{ type }] = await job.run(watcher, new AbortController().signal);
    return type === 'land.requested';
  };
}

test('a repair is held back for settings that CI reads without naming them, new ones too', async () => {
  const isPushed = repairs();
  const settings = ['tox.ini', 'noxfile.py', 'pyproject.toml', '.mypy.ini', 'tests/unit/conftest.py', 'Makefile'];
  for (const path of [...settings, 'karma.conf.js', 'scripts/lint.sh', 'fixtures/expected.txt'])
    expect(await isPushed(path), path).toBe(false);
  for (const path of ['src/main.py', 'src/config.py', 'tests/test_new.py', 'README.md', 'package-lock.json'])
    expect(await isPushed(path), path).toBe(true);
});

test('a repair that silences a checker is held back, also when its report says so', async () => {
  const isPushed = repairs();
  const noted = (rule: string) => isPushed('src/main.py', [{ rule, severity: 'info', path: 'src/main.py' }]);
  expect([await noted('suppression-added'), await noted('error-swallowed'), await noted('other')]).toEqual([
    false,
    false,
    true,
  ]);
});

test('a merge lands only the commits whose changes its branch still had', async () => {
  const { repo, base, git, commit } = testRepository();
  const [one, two] = [commit({ a: 'one\n' }), commit({ b: 'two\n' })];
  const task = {
    id: 't',
    commit: two,
    landings: [],
    rounds: [one, two].map((commit) => ({ closed: 'committed', built: { commit } })),
    pullRequest: { url: 'https://github.com/shop/cart/pull/7', pushed: two },
  };
  const landedWith = async (from: string, files: Record<string, string>) => {
    git('reset', '-q', '--hard', from);
    const head = { commit: commit(files, 'A colleague') };
    return (await merged({ repo: () => repo }, task, { head })).commit;
  };
  expect(await landedWith(two, { b: 'mended\n' })).toBe(two);
  expect(await landedWith(base, { a: 'one\n', b: 'two\n', c: '' })).toBe(two);
  expect(await landedWith(one, { c: '' })).toBe(one);
  expect([one, two]).not.toContain(await landedWith(base, { c: '' }));
});

test('work that was taken over gives the title, until it is merged', async () => {
  const { repo, base, commit } = testRepository();
  commit({}, 'Export as CSV\n\nWhy.');
  const task = { baseCommit: base, origin: { commit: commit({}, 'Oops') }, landings: [] };
  const gated = commit({}, 'Check and finish the work on export');
  expect(await firstSubject(repo, task, gated)).toBe('Export as CSV');
  expect(await firstSubject(repo, { ...task, landings: [{ mergedAs: 'm' }] }, commit({}, 'More'))).toBe('More');
});
