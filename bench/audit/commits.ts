import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { FileChange } from '../../src/core/audit';
import { withoutMarkers } from '../../src/system/environment';
import { type GitContext, tryGit } from '../../src/system/git';
import { readDiff } from '../../src/verify/diff';

export type Row = Record<string, string>;

export interface Commit {
  git: GitContext;
  sha: string;
  message: string;
  changes: FileChange[];
}

export function readList(folder: string, name: string): Row[] {
  const file = join(folder, name);
  if (!existsSync(file)) return [];
  const [header = [], ...rows] = readFileSync(file, 'utf8')
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split('\t'));
  return rows.map((cells) => Object.fromEntries(header.map((column, at) => [column, cells[at] ?? ''])));
}

/** Undefined when there is no clone, or the clone lacks the commit or one of its files. */
export async function loadCommit(clones: string, { repo = '', sha = '' }: Row): Promise<Commit | undefined> {
  const names = [repo.replace('/', '+'), `${repo.replace('/', '+')}/repo`, repo, repo.split('/')[1] ?? repo];
  const cwd = names
    .map((name) => join(clones, name))
    .find((path) => ['.git', 'HEAD'].some((mark) => existsSync(join(path, mark))));
  if (!cwd) return undefined;
  const git = { cwd, env: withoutMarkers(process.env) };
  const { exitCode, stdout } = await tryGit(git, ['log', '-1', '--format=%B', sha]);
  const changes = exitCode === 0 ? await readDiff(git, `${sha}^`, sha).catch(() => undefined) : undefined;
  return changes && { git, sha, message: stdout.toString(), changes };
}
