import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Event } from '../../../core/events';
import type { Round, Task } from '../../../core/state';
import type { HunkEvidence } from '../../../core/verification';
import { logError } from '../../../system/log';
import type { Checked } from '../../../verify/request';
import { runSettings } from '../../../verify/run-settings';
import type { Job, Watcher } from '../../kernel/workflow';

const CHECKED_FILE = 'checked.json';
const HUNKS_FILE = 'hunks.json';

/** `folder` is that of the round's verification. */
export async function wantHunks(
  watcher: Watcher,
  task: Task,
  round: Round,
  folder: string,
  checked: Checked,
): Promise<void> {
  await writeFileAtomic(watcher.filesOf(task, join(folder, CHECKED_FILE)), JSON.stringify(checked));
  watcher.store.record({ type: 'hunks.wanted', task: task.id, round: round.number, folder });
}

/** It starts beside the review and may end after the commit. Nothing waits for it. */
export function* hunksJob(task: Task): Iterable<Job> {
  const round = task.rounds.at(-1);
  const folder = round?.hunksWanted;
  if (task.life !== 'open' || !round || !folder || round.closed === 'cancelled') return;
  const done: Event[] = [{ type: 'hunks.tried', task: task.id, round: round.number }];
  yield {
    key: `hunks ${folder}`,
    title: 'Trying which changes the tests hold',
    quiet: true,
    async run(watcher, signal) {
      const outputDir = watcher.filesOf(task, folder);
      const checked = JSON.parse(await readFile(join(outputDir, CHECKED_FILE), 'utf8')) as Checked;
      const run = runSettings(watcher.configuration(), task);
      const { tryHunks } = await import('../../../verify/hunks');
      const hunks = await tryHunks({ ...checked, repo: watcher.repo(task), run, outputDir, signal });
      await writeFileAtomic(join(outputDir, HUNKS_FILE), JSON.stringify(hunks));
      await rm(join(outputDir, CHECKED_FILE));
      return done;
    },
    // It only informs, so its failure is not worth a question.
    failed({ message }) {
      logError(`The hunks of ${task.id} were not tried: ${message}`);
      return done;
    },
  };
}

/** Undefined until they have been tried. */
export function readHunks(outputDir: string): Promise<HunkEvidence[] | undefined> {
  return readFile(join(outputDir, HUNKS_FILE), 'utf8').then(JSON.parse, () => undefined);
}
