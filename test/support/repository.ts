import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execaSync } from 'execa';
import { onTestFinished } from 'vitest';
import { placesFor } from '../../src/system/places';

/** `null` deletes a file. Text that starts with `#!` is made executable. */
export type Files = Record<string, string | Uint8Array | null>;

export function writeFiles(folder: string, files: Files) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    rmSync(path, { recursive: true, force: true });
    if (content === null) continue;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content, { mode: typeof content === 'string' && content.startsWith('#!') ? 0o755 : 0o644 });
  }
}

/** A repository with one commit and a home of its own, outside /tmp, which the sandbox hides. Call `remove` after. */
export function makeRepository(files: Files = { 'README.md': '# Sample\n' }) {
  const folder = realpathSync(mkdtempSync('/var/tmp/pw-'));
  const root = join(folder, 'repo');
  const home = join(folder, 'home');
  const env: Record<string, string> = { PATH: process.env.PATH ?? '', HOME: home, GIT_CONFIG_NOSYSTEM: '1' };
  const git = (...args: string[]) => execaSync('git', args, { cwd: root, env, extendEnv: false }).stdout;
  const write = (changes: Files) => writeFiles(root, changes);
  const commit = (changes: Files = {}, message = 'Change files') => {
    write(changes);
    git('add', '-A');
    git('commit', '-q', '--allow-empty', '--no-verify', '-m', message);
    return git('rev-parse', 'HEAD');
  };
  const addWorktree = (name = 'seat') => {
    git('worktree', 'add', '-q', '-b', name, join(folder, name));
    return join(folder, name);
  };

  mkdirSync(root);
  writeFiles(home, { '.gitconfig': '[user]\n\tname = Test\n\temail = test@example.com\n' });
  git('init', '-q', '-b', 'main');
  const base = commit(files, 'Start');
  const repository = { root, commonDir: join(root, '.git') };
  const repo = { repository, places: placesFor(repository, env), env };
  const remove = () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  return { folder, root, home, env, base, repo, context: { cwd: root, env }, git, write, commit, addWorktree, remove };
}

/** The same, removed when the running test ends. */
export function testRepository(files?: Files) {
  const repository = makeRepository(files);
  onTestFinished(repository.remove);
  return repository;
}

export type TestRepository = ReturnType<typeof makeRepository>;
