import { chmodSync, copyFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Attachment } from '../../protocol/start/attachments';
import type { Repository } from '../../system/git';
import { makeTaskFolder } from './contract-file';

/** Copies them beside TASK.md, where a seat can read them and no snapshot of its worktree can. Returns their paths. */
export function keepAttachments(repository: Repository, task: string, files: Attachment[]): string[] | undefined {
  if (files.length === 0) return undefined;
  const folder = join(makeTaskFolder(repository, task), 'attachments');
  mkdirSync(folder, { mode: 0o700 });
  return files.map(({ source, name }) => {
    const copy = join(folder, name);
    copyFileSync(source, copy);
    chmodSync(copy, 0o600);
    return copy;
  });
}
