import { closeSync, existsSync, openSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

/** Where a write to this path would land, though the path need not exist yet. */
export function realTarget(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realTarget(dirname(path)), basename(path));
}

export function withDescriptor<Result>(file: string, use: (descriptor: number) => Result): Result {
  const descriptor = openSync(file, 'r');
  try {
    return use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
