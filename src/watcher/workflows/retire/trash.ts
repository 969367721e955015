import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { PairWatchError } from '../../../core/errors';
import type { Event } from '../../../core/events';
import type { Task } from '../../../core/state';
import type { TrashFolder } from '../../../protocol/operations';
import { folderSize, removeFolder } from '../../../system/folders';
import type { Handlers } from '../../kernel/workflow';
import { isTrashOf } from '../../tasks/git/trash';

const IN_USE: Task['life'][] = ['retiring', 'saved', 'restoring'];

/** The only code that deletes from the trash what git does not hold, and only the person can call it. */
export const trash: Handlers['trash'] = async (watcher, { task: id, empty }) => {
  const tasks = id ? [watcher.task(id)] : [...watcher.state.tasks.values()];
  const root = watcher.places.trash;
  const names = (existsSync(root) ? await readdir(root) : []).filter(
    (name) => !id || tasks.some((task) => isTrashOf(task, name)),
  );
  const folders = await Promise.all(names.map((name) => describeFolder(join(root, name))));
  if (!empty) return folders;
  const busy = tasks.find(({ life }) => IN_USE.includes(life));
  if (busy)
    throw new PairWatchError('refused', `Task ${busy.id} is being retired or restored.`, 'Let that finish first.');
  for (const { path } of folders) await removeFolder(path);
  const outdated = tasks.flatMap(({ id, notes }) =>
    (['trash', 'replaced'] as const)
      .filter((topic) => notes.has(topic))
      .map((topic): Event => ({ type: 'task.noted', task: id, topic })),
  );
  watcher.store.record(...outdated);
  return folders;
};

export async function describeFolder(path: string): Promise<TrashFolder> {
  const files = join(path, 'files');
  const others = (await readdir(path)).filter((name) => name !== 'files');
  return {
    path,
    bytes: await folderSize(path),
    names: [...(existsSync(files) ? await readdir(files) : []), ...others],
  };
}
