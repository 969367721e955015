import { posix } from 'node:path';
import { agentFiles } from '../agent-files';
import type { RecordPlace, TranscriptFacts } from '../transcript';
import type { Action } from './loops';

export const WINDOW_TURNS = 20;

/** From one prompt to the next. */
export interface Turn {
  /** Relative to the checkout. */
  writes: string[];
  actions: Action[];
}

export interface Activity extends Pick<TranscriptFacts, 'commands' | 'edits' | 'failedEdits'> {
  /** Where one turn ends and the next begins. */
  breaks: RecordPlace[];
}

/** Plans, goals and an agent's memory are no part of the work. */
const NOT_WORK = ['..', '_ai', ...agentFiles.folders];

/** Codex records no outcome for a command that fails at once with such words. */
const DENIED = /permission denied|operation not permitted|read-only file system/i;

/** The last turns. Writes outside `root` are left out, and so is all from before `since`. */
export function lastTurns({ commands, edits, failedEdits = [], breaks }: Activity, root: string, since = 0): Turn[] {
  const turns: Turn[] = [];
  let turn: Turn = { writes: [], actions: [] };
  const steps: [RecordPlace, () => void][] = [];
  for (const place of breaks) {
    steps.push([
      place,
      () => {
        turns.push(turn);
        turn = { writes: [], actions: [] };
      },
    ]);
  }
  const isRecent = ({ time = since }: RecordPlace): boolean => time >= since;
  for (const edit of edits.filter(isRecent)) {
    const path = posix.relative(root, edit.path);
    if (!NOT_WORK.includes(path.split('/')[0] ?? '')) steps.push([edit, () => turn.writes.push(path)]);
  }
  for (const edit of [...edits, ...failedEdits].filter(isRecent)) {
    const output = 'output' in edit ? String(edit.output) : undefined;
    const action = { label: `Edit ${edit.path}`, failed: output !== undefined, output: output ?? '' };
    steps.push([edit, () => turn.actions.push(action)]);
  }
  for (const fact of commands.filter(isRecent)) {
    const output = fact.outputTail ?? '';
    const failed = fact.outcome === 'failed' || (fact.outcome === 'unknown' && DENIED.test(output));
    const action = { label: fact.command, failed, output };
    // Old output is let go, and without it a failure cannot be compared.
    const isKnown = fact.outcome === 'ok' || (failed && fact.outputTail !== undefined);
    if (isKnown) steps.push([fact, () => turn.actions.push(action)]);
  }
  steps.sort(([a], [b]) => (a.time ?? 0) - (b.time ?? 0) || a.line - b.line);
  for (const [, take] of steps) take();
  return [...turns, turn].slice(-WINDOW_TURNS);
}
