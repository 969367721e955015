import { execa } from 'execa';

/**
 * For folders that may hold a whole project: Node's `rm` starts on every file at once, which takes 100 MB for 100,000
 * of them. Also removes read-only folders, such as Go makes.
 */
export async function removeFolder(folder: string): Promise<void> {
  const run = execa({ cwd: '/', env: { PATH: `/bin:${process.env.PATH}` }, extendEnv: false, stdin: 'ignore' });
  await run('rm', ['-rf', folder]).catch(async () => {
    await run('chmod', ['-R', 'u+rwX', folder], { reject: false });
    await run('rm', ['-rf', folder]);
  });
}
