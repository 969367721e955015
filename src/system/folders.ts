import { mkdir } from 'node:fs/promises';
import { execa } from 'execa';

const run = (program: string, ...args: string[]): Promise<unknown> =>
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
