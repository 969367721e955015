import { isDeepStrictEqual } from 'node:util';
import type { Contract } from '../../core/contract';
import { parseContract, renderContract } from '../../core/contract-file';
import { goalKey, goalOf } from '../../core/drift/goal';
import { describeError, PairWatchError } from '../../core/errors';
import type { Event } from '../../core/events';
import type { Task } from '../../core/state';
import { readIfPresent } from '../../system/configuration';
import type { Watcher } from '../kernel/workflow';
import { contractFile } from './contract-file';

/** Takes up what the person has saved in TASK.md. A broken file is noted and never overwritten. */
export function takeEdits(watcher: Watcher, task: Task): void {
  const file = contractFile(watcher.repository, task);
  const noted = task.notes.get('contract');
  const events: Event[] = [];
  let note: string | undefined;
  try {
    const text = readIfPresent(file);
    // An editor may empty the file for a moment while it saves.
    const contract = text ? parseContract(text, file) : undefined;
    if (contract && !contract.goal)
      throw new PairWatchError('input', `${file} has no goal.`, 'Write one under the front matter.');
    const edited = contract && withEdits(task, contract);
    if (edited) {
      events.push(...amendment(task, edited, 'file', 'TASK.md was edited'));
      if (task.writtenVersion === task.contractVersion)
        events.push({ type: 'contract.written', task: task.id, version: task.contractVersion + 1 });
    }
  } catch (error) {
    note = `The last good contract still holds. ${describeError(error)}`;
  }
  if (note !== noted) events.push({ type: 'task.noted', task: task.id, topic: 'contract', note });
  if (events.length > 0) watcher.store.record(...events);
}

export function amendment(task: Task, contract: Contract, by: string, reason: string): Event[] {
  const [was, goal] = [goalOf(task.contract), goalOf(contract)];
  const amended: Event = { type: 'contract.amended', task: task.id, contract, by, reason };
  if (goalKey(was) === goalKey(goal)) return [amended];
  return [amended, { type: 'goal.amended', task: task.id, was, goal, by, reason }];
}

/** The file may lag behind the contract, so only the fields that the person changed in it count. */
function withEdits({ contract, written }: Task, read: Contract): Contract | undefined {
  const asRead = (held: Contract): Contract => parseContract(renderContract(held), 'TASK.md');
  const [before, now] = [asRead(written?.contract ?? contract), asRead(contract)];
  const edits = (Object.keys(read) as (keyof Contract)[])
    .filter((field) => !isDeepStrictEqual(read[field], before[field]) && !isDeepStrictEqual(read[field], now[field]))
    .map((field) => [field, read[field]]);
  return edits.length > 0 ? { ...contract, ...Object.fromEntries(edits) } : undefined;
}
