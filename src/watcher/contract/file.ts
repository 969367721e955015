import { existsSync } from 'node:fs';
import { mkdir, readdir, rm, rmdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { renderContract } from '../../core/contract-file';
import type { Task } from '../../core/state';
import type { Repository } from '../../system/git';

export function contractsFolder({ root }: Repository): string {
  return join(root, '_ai', 'tasks');
}

export function contractFile(repository: Repository, task: Task): string {
  return join(contractsFolder(repository), task.id, 'TASK.md');
}

export async function writeContract(repository: Repository, task: Task): Promise<void> {
  const file = contractFile(repository, task);
  const ignore = join(contractsFolder(repository), '.gitignore');
  await mkdir(dirname(file), { recursive: true });
  if (!existsSync(ignore)) await writeFile(ignore, '*\n');
  await writeFileAtomic(
    file,
    renderContract(
      task.contract,
      task.personWords.map(({ text }) => text),
    ),
    { fsync: false },
  );
}

/** Also removes the folders above it, if it was the only contract. */
export async function removeContract(repository: Repository, task: Task): Promise<void> {
  const folder = contractsFolder(repository);
  await rm(dirname(contractFile(repository, task)), { recursive: true, force: true });
  if (!existsSync(folder) || (await readdir(folder)).some((name) => name !== '.gitignore')) return;
  await rm(folder, { recursive: true });
  if ((await readdir(dirname(folder))).length === 0) await rmdir(dirname(folder));
}
