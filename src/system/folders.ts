import { mkdir, rename } from 'node:fs/promises';
import { execa } from 'execa';

const run = (program: string, ...args: string[]): Promise<{ stdout: string }> =>
  execa(program, args, { cwd: '/', env: { PATH: `/bin:${process.env.PATH}` }, extendEnv: false, stdin: 'ignore' });

/**
 * For folders that may hold a whole project: Node's `rm` starts on every file at once, which takes 100 MB for 100,000
 * of them. Also removes read-only folders, such as Go makes.
 */
export async function removeFolder(folder: string): Promise<void> {
  await run('rm', '-rf', folder).catch(async () => {
    await run('chmod', '-R', 'u+rwX', folder).catch(() => {});
    await run('rm', '-rf', folder);
  });
}

/** Adds one folder's contents to another, links as links. Node's `cp` fails on a name that is not UTF-8. */
export async function copyFolder(from: string, to: string): Promise<void> {
  await mkdir(to, { recursive: true });
  await run('cp', '-RPpf', `${from}/.`, to);
}

/** A rename, or a copy where the two places are on different disks. */
export async function move(from: string | Buffer, to: string | Buffer): Promise<void> {
  await rename(from, to).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'EXDEV') throw error;
    return run('mv', '-f', String(from), String(to));
  });
}

/** The bytes that a folder takes on disk. `du` also prints a total if it could not read all of it. */
export async function folderSize(folder: string): Promise<number> {
  const { stdout } = await run('du', '-sk', folder).catch((error: { stdout: string }) => error);
  return (Number.parseInt(stdout, 10) || 0) * 1024;
}
