import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import writeFileAtomic from 'write-file-atomic';
import type { Task } from '../../../core/state';
import { readIfPresent } from '../../../system/configuration';
import type { Watcher } from '../../kernel/workflow';
import { amendment, takeEdits } from '../../tasks/contract-edits';
import type { Loop } from './state';
import { checklistIn, STATE_FILE, successCriteria } from './state-file';

/** The person may edit the checklist in TASK.md or in loop_state.md. Each gets what was added to or taken from the other. */
export function reconcileChecklist(watcher: Watcher, task: Task, loop: Loop): void {
  takeEdits(watcher, task);
  const { acceptance } = task.contract;
  const written = successCriteria(loop).map(({ item }) => item);
  if (written.length === 0) return;
  const dropped = loop.checklist.filter((item) => !acceptance.includes(item));
  const added = acceptance.filter((item) => !loop.checklist.includes(item) && !written.includes(item));
  const merged = [...added, ...written.filter((item) => !dropped.includes(item))];
  if (!isDeepStrictEqual(merged, written)) rewrite(join(loop.settings.logDir, STATE_FILE), added, dropped);
  if (!isDeepStrictEqual(merged.toSorted(), acceptance.toSorted()))
    watcher.store.record(
      ...amendment(task, { ...task.contract, acceptance: merged }, 'file', `${STATE_FILE} was edited`),
    );
}

function rewrite(file: string, added: string[], dropped: string[]): void {
  const lines = (readIfPresent(file) ?? '').split('\n');
  const heading = lines.findIndex((line) => /^##+ +success criteria/i.test(line));
  const first = lines.findIndex((line, at) => at > heading && checklistIn(line).length > 0);
  lines.splice(first, 0, ...added.map((item) => `- [ ] ${item}`));
  const kept = lines.filter((line) => !checklistIn(line).some(({ item }) => dropped.includes(item)));
  writeFileAtomic.sync(file, kept.join('\n'), { fsync: false });
}
