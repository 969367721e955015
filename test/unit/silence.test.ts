import { expect, test } from 'vitest';
import { contractFor } from '../../src/core/contract';
import { supervisionWorkflow } from '../../src/watcher/workflows/supervision';
import { emptyState, fold } from '../support/state';

test("an answer to the CLI's own question is given time to begin its turn before any reminder", () => {
  const state = emptyState();
  const record = (at: number, type: string, facts = {}) =>
    fold(state, { at, events: [{ type, task: 't', seat: 's1', ...facts }] });
  const reminderAt = () =>
    [...supervisionWorkflow.next(Object.assign(state.tasks.get('t'), { life: 'open' }))][0]?.notBefore;
  record(0, 'task.created', { contract: contractFor('Goal', {}), after: [], profile: {} });
  record(0, 'seat.added', { candidates: ['codex'] });
  record(0, 'seat.ready');
  record(0, 'message.queued', { id: 'm', kind: 'brief', wantsReport: true });
  record(0, 'message.delivered', { id: 'm' });
  record(0, 'seat.turn-started', { by: 'watcher' });
  record(0, 'prompt.opened', { id: 'q', kind: 'question', questions: [] });
  record(1000, 'seat.turn-ended', { outcome: 'completed' });
  record(2000, 'prompt.closed', { id: 'q' });
  expect(reminderAt()).toBeGreaterThan(12_000);
  record(3000, 'seat.turn-started', { by: 'watcher' });
  record(4000, 'seat.turn-ended', { outcome: 'completed' });
  expect(reminderAt()).toBe(5000);
});
