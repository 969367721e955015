import { mkdir, rename } from 'node:fs/promises';
import { execa } from 'execa';

const PLAIN = { cwd: '/', env: { PATH: `/bin:${process.env.PATH}` }, extendEnv: false, stdin: 'ignore' } as const;
const run = (program: string, ...args: string[]): Promise<{ stdout: string }> => execa(program, args, PLAIN);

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

/** Copies a file or folder into another, links as links. Where the disk can, as APFS does, it clones and takes no room. */
export async function copyInto(path: string, folder: string, signal?: AbortSignal): Promise<void> {
  await mkdir(folder, { recursive: true });
  const copy = (...flags: string[]): Promise<unknown> =>
    execa('cp', ['-RPpf', ...flags, path, folder], { ...PLAIN, cancelSignal: signal });
  await copy(process.platform === 'darwin' ? '-c' : '--reflink=auto').catch(() => {
    signal?.throwIfAborted();
    return copy();
  });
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
