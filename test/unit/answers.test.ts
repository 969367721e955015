import { mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { readAnswer } from '../../src/watcher/kernel/answers/read-answer';
import { Store } from '../../src/watcher/kernel/store';
import { grantOptions } from '../../src/watcher/tasks/grants';
import { commitMessage } from '../../src/watcher/tasks/rounds/commit-message';
import { notRelayable } from '../../src/watcher/workflows/chat/relay';
import { promptEffects } from '../../src/watcher/workflows/decisions/prompts';
import { overrideAsk } from '../../src/watcher/workflows/gate/asks';
import { machine } from '../support/state';

const task = { id: 't', personWords: [], chatWords: [], contract: { goal: 'Do it' } };
const seat = { id: 's1', task: 't' };
const prompt = (kind, options, more = {}) =>
  [...promptEffects(task, seat, { id: 'p', kind, answers: [], questions: [{ options, freeText: true, ...more }] })][0];
/** The events that an answer brings about, each as its words. */
const outcome = (ask, text, choice = undefined) => {
  const { option, words } = readAnswer(ask, text, choice);
  return option
    .chosen({ words, by: 'cli' })
    .flatMap((event) => event.answer ?? event.why ?? (event.by && event.text) ?? []);
};

test('an answer picks an option by its number or a telling part', () => {
  const ask = {
    kind: 'land',
    options: ['Merge', 'Open a pull request', 'Keep the branch'].map((label) => ({ label })),
  };
  const picked = ['MERGE', '2', 'pull request', 'keep'].map((text) =>
    ask.options.indexOf(readAnswer(ask, text).option),
  );
  expect(picked).toEqual([0, 1, 1, 2]);
  expect(() => readAnswer(ask, 'squash')).toThrow(/not one of the options/);
});

test("a seat's question takes a number, a choice with words, or words as they are", () => {
  const ask = prompt('ask', ['Keep the column', 'Drop it']);
  expect(outcome(ask, '1')).toEqual(['Keep the column']);
  expect(outcome(ask, 'keep')).toEqual(['keep']);
  expect(outcome(ask, 'after a backup', '2')).toEqual(['Drop it: after a backup']);
  expect(outcome(prompt('ask', ['3 retries', '1 retry']), '1')).toEqual(['1']);
  expect(outcome(prompt('question', ['a', 'b', 'c'], { multiSelect: true }), '1, 3')).toEqual(['a, c']);
});

test('"yes" approves a plan, words alone do not, and words with an approval reach the seat', () => {
  const ask = prompt('plan', ['Approve', 'Keep planning']);
  expect(outcome(ask, 'Yes.')).toEqual(['Approve']);
  expect(outcome(ask, 'Use files')).toEqual(['Keep planning: Use files']);
  expect(outcome(ask, 'Keep the carts table', 'approve-1')).toEqual(['Keep the carts table', 'Approve']);
});

test('words that a choice cannot take are refused, not dropped', () => {
  const ask = prompt('permission', ['Allow', 'Deny'], { freeText: false });
  expect(() => outcome(ask, 'only this once', 'approve-1')).toThrow(/takes no words/);
});

test('a refusal typed as the reason for an override commits nothing', () => {
  const ask = overrideAsk(task, { number: 1 }, {});
  expect(outcome(ask, 'no')).toEqual(['cancelled']);
  for (const text of ["don't commit", 'No, do not commit this yet', 'dont commit'])
    expect(() => outcome(ask, text)).toThrow(/reads as a refusal/);
});

test("an override's reason is whole in the commit", () => {
  const reason = 'The flaky upload test is tracked separately and the release cannot wait for it, as agreed on Monday';
  const message = commitMessage(task, { report: {}, override: { reason } }, { tree: 'a' }, { checks: [] });
  expect(message.replaceAll('\n ', ' ')).toContain(`Pair-Watch-Override: ${reason}\n`);
});

test('no grant can come through a chat', () => {
  expect(notRelayable(grantOptions({ kind: 'port', port: 1 }, 'npm test', () => []))).toBe('all');
});

test('an event that cannot be applied never reaches the journal', () => {
  const file = join(mkdtempSync(join(tmpdir(), 'journal-')), 'journal.jsonl');
  const giveUp = vi.fn();
  expect(() => new Store(file, machine, giveUp).record({ type: 'rounds.extended', task: 'unknown' })).toThrow(
    /no task/,
  );
  expect(giveUp).toHaveBeenCalledOnce();
  expect(readFileSync(file, 'utf8')).not.toContain('unknown');
  expect(new Store(file, machine).state.tasks.size).toBe(0);
});
