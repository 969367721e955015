import { lstat, readFile, readlink, rm, symlink, writeFile } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { execa } from 'execa';
import { isWithin } from '../../system/sandbox/mounts';

/** pnpm refuses to change an install that names another store than its own. */
const NAMES_THE_CACHE = '.modules.yaml';

/** An install's folder and package cache, as the installer saw them. */
export interface InstallPlace {
  directory: string;
  cache: string;
}

/** What in an install names the place where it was made: shims, a virtualenv's scripts, editable packages. */
export interface Mentions {
  files: string[];
  links: string[];
}

/** Undefined if the install cannot work elsewhere: a program has the path built in, or a relative link leads out. */
export async function findMentions(
  directory: string,
  roots: string[],
  signal?: AbortSignal,
): Promise<Mentions | undefined> {
  const list = async (...tests: string[]): Promise<string[]> => {
    const options = { cwd: directory, env: { LC_ALL: 'C' }, stdin: 'ignore', cancelSignal: signal } as const;
    const { stdout } = await execa('find', [...roots.map((root) => `./${root}`), ...tests], options);
    return stdout.split('\0').filter(Boolean);
  };
  // Python mends the path in a compiled module as it loads it. To grep, finding nothing is exit code 1.
  const grep = ['sh', '-c', 'grep -lF --null -e "$0" "$@"; [ $? -le 1 ]', directory];
  const [named, allLinks] = await Promise.all([
    list(
      '-type',
      'f',
      '(',
      '-name',
      NAMES_THE_CACHE,
      '-print0',
      '-o',
      '!',
      '-name',
      '*.pyc',
      '-exec',
      ...grep,
      '{}',
      '+',
      ')',
    ),
    list('-type', 'l', '-print0'),
  ]);
  for (const file of named) if ((await readFile(join(directory, file))).includes(0)) return undefined;
  const links: string[] = [];
  for (const link of allLinks) {
    const target = await readlink(join(directory, link));
    const isInside = isWithin(resolve(directory, dirname(link), target), directory);
    if (!isAbsolute(target) && !isInside) return undefined;
    if (isAbsolute(target) && isInside) links.push(link);
  }
  return { files: named, links };
}

/** Makes the copy in `folder` of an install made at `from` ready to work at `to`. */
export async function rewriteMentions(
  folder: string,
  { files, links }: Mentions,
  from: InstallPlace,
  to: InstallPlace,
): Promise<void> {
  const asBytes = (text: string): string => Buffer.from(text).toString('latin1');
  const swap = (text: string, part: keyof InstallPlace): string =>
    text.split(asBytes(from[part])).join(asBytes(to[part]));
  for (const path of files.map((file) => join(folder, file))) {
    const [text, { mode }] = await Promise.all([readFile(path, 'latin1'), lstat(path)]);
    const moved = swap(text, 'directory');
    // It may be read-only.
    await rm(path);
    await writeFile(path, basename(path) === NAMES_THE_CACHE ? swap(moved, 'cache') : moved, {
      encoding: 'latin1',
      mode,
    });
  }
  for (const path of links.map((link) => join(folder, link))) {
    const target = await readlink(path);
    await rm(path);
    await symlink(to.directory + target.slice(from.directory.length), path);
  }
}
