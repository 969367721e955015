import {
  chmodSync,
  existsSync,
  mkdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { snapshot } from '../../src/verify/snapshot';
import { type TestRepository, testRepository, writeFiles } from '../support/repository';

describe.each([false, true])('warm: %s', (warm) => {
  const changes = async ({ repo, git }: TestRepository, worktree: string) => {
    const head = git('rev-parse', 'HEAD');
    const tree = await snapshot(repo, worktree, { head, warm });
    return git('diff-tree', '-r', '--name-status', head, tree).split('\n').filter(Boolean);
  };

  test('holds every kind of change, less ignored files and placeholders, and leaves the index alone', async () => {
    const repository = testRepository({ edit: '1', gone: '1', mode: '1', 'folder/a': '1', file: '1', 'kept.log': '1' });
    repository.commit({ '.gitignore': '*.log\n' });
    writeFiles(repository.home, { '.config/git/ignore': '.DS_Store\n' });
    repository.write({ '.git/info/exclude': 'private\n' });
    const worktree = repository.addWorktree();
    const index = join(repository.root, '.git/worktrees/seat/index');
    const before = readFileSync(index);
    expect(await changes(repository, worktree)).toEqual([]);

    writeFiles(worktree, { edit: '22', gone: null, folder: null, file: null, 'file/inner': '1', empty: '' });
    writeFiles(worktree, { 'kept.log': '22', 'new.log': '1', '.DS_Store': '1', private: '1' });
    symlinkSync('file', join(worktree, 'folder'));
    chmodSync(join(worktree, 'mode'), 0o755);
    writeFileSync(join(worktree, '.bashrc'), '', { mode: 0o444 });
    writeFileSync(Buffer.from(`${worktree}/\xe9`, 'latin1'), '1');

    expect((await changes(repository, worktree)).sort()).toEqual([
      ...['A\t"\\351"', 'A\tempty', 'A\tfile/inner', 'A\tfolder'],
      ...['D\tfile', 'D\tfolder/a', 'D\tgone', 'M\tedit', 'M\tkept.log', 'M\tmode'],
    ]);
    expect(readFileSync(index)).toEqual(before);
  });

  test("honours the user's line endings and filters; sparse files and empty submodules are not deletions", async () => {
    const repository = testRepository({ '.gitattributes': '*.up filter=upper\n', 'a.txt': 'a\n', 'far/b': 'b' });
    const { git, repo } = repository;
    git('config', 'core.autocrlf', 'true');
    git('config', 'filter.upper.clean', 'tr a-z A-Z');
    git('update-index', '--add', '--cacheinfo', `160000,${repository.base},library`);
    git('commit', '-qm', 'Add a submodule');
    const worktree = repository.addWorktree();
    git('-C', worktree, 'sparse-checkout', 'set', 'near');
    writeFiles(worktree, { 'x.up': 'quiet' });

    expect(readFileSync(join(worktree, 'a.txt'), 'utf8')).toBe('a\r\n');
    expect(existsSync(join(worktree, 'far/b'))).toBe(false);
    expect(await changes(repository, worktree)).toEqual(['A\tx.up']);
    expect(git('show', `${await snapshot(repo, worktree, { head: 'HEAD', warm })}:x.up`)).toBe('QUIET');
  });
});

test('after a commit, a warm look reads only the files that changed', async () => {
  const { repo, base, root, folder, git, write, commit } = testRepository({
    '.gitattributes': '*.txt filter=spy\n',
    'same.txt': '1',
    'edit.txt': '1',
  });
  const read = join(folder, 'read');
  utimesSync(join(root, 'same.txt'), 1, 1);
  await snapshot(repo, root, { head: base, warm: true });
  const head = commit({ 'edit.txt': '2' });
  git('config', 'filter.spy.clean', `echo %f >>${read}; cat`);
  write({ 'edit.txt': '3' });
  expect(git('show', `${await snapshot(repo, root, { head, warm: true })}:edit.txt`)).toBe('3');
  expect(new Set(readFileSync(read, 'utf8').trim().split('\n'))).toEqual(new Set(['edit.txt']));
});

test('a file committed before its line-ending rule is not a change', async () => {
  const { repo, git, write, addWorktree } = testRepository({ 'old.txt': 'a\r\n', 'edited.txt': 'a\r\n' });
  write({ '.gitattributes': '*.txt text\n' });
  git('add', '.gitattributes');
  git('commit', '-qm', 'Add a rule');
  const worktree = addWorktree();
  writeFiles(worktree, { 'edited.txt': 'b\r\n' });
  const tree = await snapshot(repo, worktree, { head: 'HEAD' });
  expect(git('diff-tree', '--name-only', 'HEAD', tree)).toBe('edited.txt');
  expect(git('cat-file', '-s', `${tree}:edited.txt`)).toBe('2');
});

test('neither index flags, nor file times, nor a rewritten .git file hide an edit', async () => {
  const { repo, base, git, addWorktree } = testRepository({ a: 'old' });
  const worktree = addWorktree();
  await snapshot(repo, worktree, { head: base, warm: true });
  git('-C', worktree, 'update-index', '--assume-unchanged', '--skip-worktree', 'a');
  const { atime, mtime } = statSync(join(worktree, 'a'));
  writeFileSync(join(worktree, 'a'), 'new');
  utimesSync(join(worktree, 'a'), atime, mtime);
  writeFiles(worktree, { '.git': 'gitdir: /nowhere\n' });

  expect(git('show', `${await snapshot(repo, worktree, { head: base })}:a`)).toBe('new');
});

test("a nested repository is a link, or a plain folder if it has no commit; no seat's hook or filter runs", async () => {
  const { repo, git, addWorktree, folder } = testRepository();
  const worktree = addWorktree();
  const marker = join(folder, 'ran');
  git('config', 'core.hooksPath', 'hooks');
  for (const name of ['bare', 'bare/deeper', 'linked']) {
    mkdirSync(join(worktree, name));
    git('-C', join(worktree, name), 'init', '-q');
    writeFiles(worktree, { [`${name}/file`]: 'a' });
  }
  const inLinked = (...args: string[]) => git('-C', join(worktree, 'linked'), ...args);
  inLinked('add', '.');
  inLinked('commit', '-qm', 'Start');
  inLinked('config', 'filter.own.clean', `touch ${marker}`);
  writeFiles(worktree, { 'linked/.gitattributes': '* filter=own', 'linked/file': 'b' });
  writeFiles(worktree, { 'hooks/post-index-change': `#!/bin/sh\ntouch ${marker}\n` });

  const tree = await snapshot(repo, worktree, { head: 'HEAD' });
  expect(git('ls-tree', '-r', '--format=%(objecttype) %(path)', tree).split('\n')).toEqual([
    ...['blob README.md', 'blob bare/deeper/file', 'blob bare/file', 'blob hooks/post-index-change'],
    'commit linked',
  ]);
  expect(await snapshot(repo, worktree, { head: git('commit-tree', '-m', 'Next', tree) })).toBe(tree);
  expect(existsSync(marker)).toBe(false);
});
