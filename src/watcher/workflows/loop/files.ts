import { existsSync } from 'node:fs';
import { copyFile, mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { stopReasons } from '../../../core/loop';
import type { Task } from '../../../core/state';
import { inert, oneLine } from '../../../core/text';
import type { Watcher } from '../../kernel/workflow';
import { loopSummary } from './standing';
import type { Loop } from './state';
import { blankSections, personsPart, STATE_FILE, WATCHER_MARK } from './state-file';

/** Writes the loop's logs and state files. All are views of the journal, but for the person's part of loop_state.md. */
export async function writeLoopFiles(watcher: Watcher, task: Task, loop: Loop): Promise<void> {
  const summary = loopSummary(task, loop);
  const at = (name: string): string => join(summary.logDir, name);
  const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;
  await mkdir(summary.logDir, { recursive: true });
  const turns = loop.turns.map(({ iteration, cli, outcome, summary, changed, checks, checkpoint }) => ({
    iteration,
    cli,
    outcome,
    summary,
    changed,
    checks,
    checkpoint,
  }));
  for (const { iteration, cli, outcome, summary: words, checks, handoff } of loop.turns) {
    const log = at(`${cli}_iter${iteration}.log`);
    if (existsSync(log)) continue;
    if (handoff) await copyFile(watcher.filesOf(task, handoff), at(`${cli}_handoff_iter${iteration}.md`));
    const { configured, resolved } = summary.agents[cli] ?? {};
    const head = [
      `outcome: ${outcome}`,
      `checks: ${checks ?? 'not run'}`,
      `configured: ${JSON.stringify(configured)}`,
      `resolved: ${JSON.stringify(resolved)}`,
    ];
    await writeFile(log, `${head.join('\n')}\n\n${inert(words)}\n`);
  }
  const status = [
    `## Status\n`,
    `- ${loop.stopped ? `Stopped: ${stopReasons[loop.stopped]}` : 'Running'}, after ${summary.iterations} of ${summary.maxIterations} iterations.`,
    `- Checks: ${summary.validation.status}. Stop conditions: ${summary.stopConditions.summary}.`,
    `\n## Turns\n`,
    ...turns.map(
      (turn) =>
        `- ${turn.iteration}, ${turn.cli}: ${turn.outcome}; checks ${turn.checks ?? 'not run'}. \`${oneLine(turn.summary).replaceAll('`', "'")}\``,
    ),
  ];
  await writeFileAtomic(at('loop_state.json'), json({ ...summary, turns }), { fsync: false });
  await writeFileAtomic(at('run_summary.json'), json(summary), { fsync: false });
  // Read and written in one go, so that a save by the person cannot fall between.
  const own = (personsPart(loop) ?? blankSections(task.contract.acceptance)).trimEnd();
  writeFileAtomic.sync(at(STATE_FILE), `${own}\n\n${WATCHER_MARK}\n\n${status.join('\n')}\n`, { fsync: false });
}
