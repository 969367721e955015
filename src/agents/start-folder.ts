import { join } from 'node:path';
import type { SeatSpec } from './agent';

type Place = Pick<SeatSpec, 'worktree' | 'subfolder'>;

export function startFolder({ worktree, subfolder = '' }: Place): string {
  return join(worktree, subfolder);
}

/** From the worktree's top down to the folder above the start. A CLI reads rules and settings in each. */
export function foldersAboveStart({ worktree, subfolder }: Place): string[] {
  return (subfolder?.split('/') ?? []).map((_, depth, names) => join(worktree, ...names.slice(0, depth)));
}
