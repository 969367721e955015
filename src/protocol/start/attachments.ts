import { constants } from 'node:fs';
import { access, realpath, stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { PairWatchError } from '../../core/errors';
import { limits } from '../../core/limits';
import { describeSize } from '../../core/text';
import { realTarget } from '../../system/files';
import { isWithin } from '../../system/sandbox/mounts';
import { privatePaths } from '../../verify/confinement';
import type { RepoContext } from '../../verify/repo-context';

export interface Attachment {
  source: string;
  /** That of its copy: unique in the task, and safe to write in a prompt. */
  name: string;
}

export async function planAttachments(repo: RepoContext, checkout: string, files: string[]): Promise<Attachment[]> {
  const paths = [...new Set(files.map((file) => resolve(checkout, file)))];
  if (paths.length > limits.attachments)
    throw new PairWatchError('input', `A task takes at most ${limits.attachments} attachments.`, 'Leave some out.');
  const planned: Attachment[] = [];
  for (const path of paths) {
    let name = basename(path).replace(/[^\p{L}\p{N}._-]+/gu, '-');
    while (planned.some((other) => other.name.toLowerCase() === name.toLowerCase()))
      name = `${planned.length + 1}-${name}`;
    planned.push({ source: await attachable(repo, path), name });
  }
  return planned;
}

async function attachable(repo: RepoContext, path: string): Promise<string> {
  const refused = (why: string, hint: string): PairWatchError =>
    new PairWatchError('input', `${path} cannot be attached: ${why}.`, hint);
  const source = await access(path, constants.R_OK).then(
    () => realpath(path),
    ({ code }: NodeJS.ErrnoException) => {
      throw refused(code === 'ENOENT' ? 'there is no such file' : `it cannot be read (${code})`, 'Check the path.');
    },
  );
  // The watcher is not confined, and an agent may be the one who asks.
  if (privatePaths(repo).some((store) => isWithin(source, realTarget(store))))
    throw refused('it lies among your credentials', 'Attach a copy that holds no secret.');
  const found = await stat(source);
  if (!found.isFile()) throw refused('it is not a file', 'Attach each file by itself.');
  if (found.size > limits.attachmentBytes)
    throw refused(`it is larger than ${describeSize(limits.attachmentBytes)}`, 'Attach the part that matters.');
  return source;
}
