import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseContract } from '../../../src/core/contract-file';
import { phaseOf } from '../../../src/core/progress';
import { watcherFiles } from '../../../src/protocol/wire';
import { Credentials } from '../../../src/watcher/kernel/credentials';
import { readJournal } from '../../../src/watcher/kernel/journal';
import { Kernel } from '../../../src/watcher/kernel/watcher';
import { workflows } from '../../../src/watcher/workflows';
import { testRepository } from '../../support/repository';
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

test('a watcher serves what format 1 stored: an open decision, an audit and a retired task', async () => {
  const { repo, root } = testRepository();
  const files = watcherFiles(repo.places);
  cpSync(`${folder}/journal.jsonl`, files.journal);
  const stored = join(repo.places.state, 'tasks/add-a-discount-function/round-2.0.1/verification.json');
  cpSync(`${folder}/verification.json`, stored);
  const watcher = new Kernel(repo.repository, repo.places, new Credentials(files.credentials), workflows, repo.env);
  const handlers = Object.assign({}, ...workflows.map((workflow) => workflow.handlers));
  const caller = { role: 'user', name: 'cli', checkout: root, env: repo.env };

  const { tasks, decisions } = handlers.status(watcher);
  expect(tasks[0]).toMatchObject({ id: 'add-a-discount-function', phase: 'retired' });
  expect(tasks.map(({ manner }) => manner)).toEqual([undefined, 'loop', 'duet', undefined]);
  expect(await handlers.audit(watcher, { task: tasks[0].id, round: 2 })).toMatchObject(
    JSON.parse(readFileSync(stored, 'utf8')),
  );

  // Planning alone finds what each open decision asks today. No job is started, as the worktrees are not here.
  const { id, options } = decisions.find(({ kind }) => kind !== 'land');
  watcher.store.consequences = () => watcher.runner.plan();
  watcher.store.record();
  expect(handlers.answer(watcher, { decision: id, text: '1' }, caller)).toMatchObject({ answer: options[0] });
});
