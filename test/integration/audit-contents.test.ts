import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { recordContent } from '../../src/extension/review/diff/records';
import { fileContent } from '../../src/extension/review/diff/versions';
import { diffTrees } from '../../src/system/git-diff';
import { testRepository } from '../support/repository';

test('every kind of file in a tree shows as its text or as a line about it', async () => {
  const repository = testRepository({ 'süß [1] *.txt': '\uFEFFgrüß\n', 'logo.png': new Uint8Array([137, 0, 1]) });
  symlinkSync('../elsewhere', join(repository.root, 'link'));
  repository.git('add', 'link');
  repository.git('update-index', '--add', '--cacheinfo', `160000,${repository.base},vendor/lib`);
  const tree = repository.git('write-tree');
  const show = (path) => fileContent(repository.context, tree, path);

  expect(await show('süß [1] *.txt')).toBe('grüß\n');
  expect(await show('logo.png')).toMatch(/^Binary file: 3 bytes/);
  expect(await show('link')).toBe('Symbolic link to ../elsewhere\n');
  expect(await show('vendor/lib')).toBe(`Submodule at commit ${repository.base}\n`);
  await expect(show('missing')).rejects.toThrow('missing is not a file in this version.');
  await expect(fileContent(repository.context, '1'.repeat(40), 'link')).rejects.toThrow('git ls-tree failed');
});

test('a transcript record is shown alone, with its commands on their own lines and long values cut', async () => {
  const file = join(testRepository().folder, 'transcript.jsonl');
  const records = [{ other: 1 }, { arguments: JSON.stringify({ cmd: 'npm ci\nnpm test' }) }, { out: 'x'.repeat(3e6) }];
  writeFileSync(file, records.map((record) => JSON.stringify(record)).join('\n'));

  expect(await recordContent(file, 2)).toBe(`# Line 2 of ${file}\narguments:\n  cmd: |-\n    npm ci\n    npm test\n`);
  const long = await recordContent(file, 3);
  expect(long).toContain('2980000 characters left out');
  expect(long.length).toBeLessThan(21_000);
  await expect(recordContent(file, 4)).rejects.toThrow('no longer has a line 4');
});

test('the files of a diff are listed, and read together, each with its own text or error', async () => {
  const { context, base, commit } = testRepository({ 'old.txt': 'moved\n', 'gone.txt': 'gone\n', 'a\tb.txt': 'one\n' });
  const head = commit({ 'old.txt': null, 'new.txt': 'moved\n', 'gone.txt': null, 'a\tb.txt': 'größer\n', empty: '' });
  const files = await diffTrees(context, base, head, { renames: true });
  expect(files).toMatchObject([
    { status: 'modified', path: 'a\tb.txt' },
    { status: 'added', path: 'empty' },
    { status: 'deleted', path: 'gone.txt' },
    { status: 'renamed', oldPath: 'old.txt', path: 'new.txt' },
  ]);
  const texts = await Promise.all(files.map(({ path }) => fileContent(context, head, path).catch(String)));
  expect(texts).toEqual(['größer\n', '', expect.stringContaining('gone.txt is not a file'), 'moved\n']);
});
