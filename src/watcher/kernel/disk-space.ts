import { existsSync, statfsSync } from 'node:fs';
import { type ErrorData, errorData } from '../../core/errors';
import type { Watcher } from './workflow';

/** A program that ran out of space may have freed a little as it ended. */
const FULL_BYTES = 1024 * 1024;

/** Git and the CLIs often fail on a full disk without saying so. */
export function explained({ repository, places }: Watcher, thrown: unknown): ErrorData {
  const error = errorData(thrown);
  if (error.kind !== 'failed' && error.kind !== 'prerequisite') return error;
  const full = [repository.commonDir, places.state, places.worktrees].filter(existsSync).find((folder) => {
    const { bavail, bsize, blocks } = statfsSync(folder);
    return blocks > 0 && bavail * bsize < FULL_BYTES;
  });
  return full ? { ...error, hint: `The disk that holds ${full} is full. Free some space and try again.` } : error;
}
