import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { readdir, rm, rmdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Contract } from '../../core/contract';
import { renderContract } from '../../core/contract-file';
import type { Event } from '../../core/events';
import type { Task } from '../../core/state';
import { readIfPresent } from '../../system/configuration';
import type { Repository } from '../../system/git';
import type { RepoContext } from '../../verify/repo-context';
import { newTrashFolder, saveFile, trashWhole } from './git/trash';

type Home = Pick<RepoContext, 'repository' | 'places'>;

export function contractsFolder({ root }: Repository): string {
  return join(root, '_ai', 'tasks');
}

export function contractFile(repository: Repository, task: Task): string {
  return join(contractsFolder(repository), task.id, 'TASK.md');
}

/** Git ignores all that it holds. */
export function makeTaskFolder(repository: Repository, id: string): string {
  const folder = join(contractsFolder(repository), id);
  const ignore = join(contractsFolder(repository), '.gitignore');
  mkdirSync(folder, { recursive: true });
  if (!existsSync(ignore)) writeFileSync(ignore, '*\n');
  return folder;
}

/** A file with anything that the journal lacks, such as a comment, is copied to the trash first. */
export function writeContract(home: Home, task: Task): Event[] {
  const file = contractFile(home.repository, task);
  const trash = isInJournal(file, task) ? undefined : newTrashFolder(home, task);
  if (trash) saveFile(dirname(file), basename(file), trash);
  makeTaskFolder(home.repository, task.id);
  writeFileAtomic.sync(file, render(task, task.contract), { fsync: false });
  return [{ type: 'contract.written', task: task.id, version: task.contractVersion }];
}

function render({ personWords }: Task, contract: Contract, words = personWords.length): string {
  return renderContract(
    contract,
    personWords.slice(0, words).map(({ text }) => text),
  );
}

function isInJournal(file: string, task: Task): boolean {
  const text = readIfPresent(file);
  const contracts = [task.contract, task.written?.contract ?? task.contract];
  const counts = [undefined, task.written?.words];
  return !text || contracts.some((contract) => counts.some((words) => text === render(task, contract, words)));
}

/** Also removes the folders above it, if it was the only contract. */
export async function removeContract(home: Home, task: Task): Promise<void> {
  const folder = contractsFolder(home.repository);
  const file = contractFile(home.repository, task);
  if (isInJournal(file, task)) await rm(file, { force: true });
  await trashWhole(dirname(file), newTrashFolder(home, task));
  if (!existsSync(folder) || (await readdir(folder)).some((name) => name !== '.gitignore')) return;
  await rm(folder, { recursive: true });
  if ((await readdir(dirname(folder))).length === 0) await rmdir(dirname(folder));
}
