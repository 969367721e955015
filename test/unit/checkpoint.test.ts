import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { loadCheckpoint } from '../../src/watcher/kernel/checkpoint';
import { readJournal } from '../../src/watcher/kernel/journal';
import { Store } from '../../src/watcher/kernel/store';
import { emptyState, fold, machine } from '../support/state';

const noted = (note) => ({ type: 'task.noted', task: 'duet', topic: 'count', note }) as const;

/** A real journal, made long enough to be given a checkpoint, and opened once. */
function checkpointed() {
  const folder = mkdtempSync(join(tmpdir(), 'pw-checkpoint-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, 'journal.jsonl');
  const notes = Array.from({ length: 1000 }, (_, at) => `${JSON.stringify({ at, events: [noted(`note ${at}`)] })}\n`);
  const text = readFileSync('test/fixtures/format-1/journal.jsonl', 'utf8') + notes.join('');
  writeFileSync(file, text);
  const store = new Store(file, machine);
  const lines = text.split('\n').length - 1;
  expect(loadCheckpoint(file).position).toEqual({ length: Buffer.byteLength(text), lines });
  return { file, text, lines, store };
}

function replayed(file) {
  const state = emptyState();
  readJournal(file, (entry) => fold(state, machine.parse(entry)));
  return state;
}

test('a checkpoint and the lines after it give the state that a replay gives', () => {
  const { file, store } = checkpointed();
  store.record(noted('later'));
  appendFileSync(file, '{"at":1,"eve');
  const { state } = new Store(file, machine);
  expect(state).toStrictEqual(replayed(file));
  const task = state.tasks.get('duet');
  expect(task.notes.get('count')).toBe('later');
  expect(task.seats[0]).toBe(state.seats.get(task.seats[0].id));
  expect(readFileSync(file, 'utf8')).toMatch(/"later"}]}\n$/);
});

test('a damaged line is named, before the checkpoint or after it', () => {
  const { file, text, lines } = checkpointed();
  writeFileSync(file, `${text}{}\n`);
  expect(() => new Store(file, machine)).toThrow(`journal.jsonl:${lines + 1}: the journal is damaged`);
  writeFileSync(file, text.replace('"task.created"', '"task.cXeated"'));
  expect(() => new Store(file, machine)).toThrow('journal.jsonl:2: the journal is damaged');
});

test('a checkpoint is ignored if it is damaged, or if the journal was edited or cut', () => {
  const { file, text } = checkpointed();
  const count = () => new Store(file, machine).state.tasks.get('duet').notes.get('count');
  const saved = readFileSync(`${file}.checkpoint`, 'latin1');
  for (const damaged of [saved.replace('note 999', 'note 000'), saved.slice(0, 100)]) {
    writeFileSync(`${file}.checkpoint`, damaged, 'latin1');
    expect(count()).toBe('note 999');
  }
  writeFileSync(file, text.replace('note 999', 'note abc'));
  expect(count()).toBe('note abc');
  writeFileSync(file, text.slice(0, text.indexOf('note 501')));
  expect(count()).toBe('note 500');
});
