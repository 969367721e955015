import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseContract } from '../../../src/core/contract-file';
import { phaseOf } from '../../../src/core/progress';
import { readJournal } from '../../../src/watcher/kernel/journal';
import { emptyState, fold, machine } from '../../support/state';

// These files were written by version 0.1.0. They are never edited: every later version must open them as they are.
const folder = 'test/fixtures/format-1';

test('a journal of format 1 opens whole', () => {
  const state = emptyState();
  const entries = [];
  readJournal(`${folder}/journal.jsonl`, (line) => {
    const entry = machine.parse(line);
    entries.push(entry);
    fold(state, entry);
  });
  const written = readFileSync(`${folder}/journal.jsonl`, 'utf8').trimEnd().split('\n').slice(1);
  expect(entries).toEqual(written.map((line) => JSON.parse(line)));

  const tasks = [...state.tasks.values()];
  expect(tasks.map((task) => [task.id, phaseOf(task), task.seats.length])).toEqual([
    ['add-a-discount-function', 'retired', 1],
    ['write-the-notes', 'committed', 2],
    ['duet', 'working', 2],
    ['pick-a-name', 'needs-decision', 1],
  ]);
  const [first, loop, , last] = tasks;
  expect(first.rounds.map(({ closed }) => closed)).toEqual(['returned', 'committed', 'committed']);
  expect(first).toMatchObject({
    answers: [{ answer: 'Round down' }],
    saved: { ref: 'refs/pair-watch/add-a-discount-function/retired-2' },
  });
  expect(loop.loop.stopped).toBe('max-iterations');
  expect([...last.openDecisions.values()].map(({ id, question }) => [id, question.question])).toEqual([
    ['d5', 'Which name?'],
    ['d6', 'Which name?'],
  ]);
  expect(parseContract(readFileSync(`${folder}/TASK.md`, 'utf8'), 'TASK.md')).toEqual(last.contract);
});
