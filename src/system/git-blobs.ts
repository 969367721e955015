import { type GitContext, gitBytes } from './git';

/** The content of each of these objects that git has, from one process. */
export async function readBlobs(context: GitContext, ids: string[]): Promise<Map<string, Buffer>> {
  const output = await gitBytes(context, ['cat-file', '--batch', '--buffer'], { input: ids.join('\n') });
  const blobs = new Map<string, Buffer>();
  let at = 0;
  for (const id of ids) {
    const start = output.indexOf('\n', at) + 1;
    const size = / (\d+)\n$/.exec(output.toString('latin1', at, start))?.[1];
    at = start;
    if (size === undefined) continue;
    const end = start + Number(size);
    blobs.set(id, output.subarray(start, end));
    at = end + 1;
  }
  return blobs;
}

/** As in git, a NUL near the start marks a binary. */
export function isBinary(content: Buffer): boolean {
  return content.subarray(0, 8000).includes(0);
}
