import { constants } from 'node:fs';
import { open } from 'node:fs/promises';
import { limits } from '../../core/limits';

/** Reads a file that confined code wrote. It may have left a link to something hidden from it, or a pipe. */
export async function readHandedBack(
  path: string,
  mostBytes: number = limits.reportBytes,
): Promise<Buffer | undefined> {
  const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK).catch(
    () => undefined,
  );
  try {
    const stats = await file?.stat();
    return stats?.isFile() && stats.size <= mostBytes ? await file?.readFile() : undefined;
  } finally {
    await file?.close();
  }
}
