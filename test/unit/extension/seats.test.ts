import { expect, test } from 'vitest';
import { update } from '../../../src/extension/seats/redraw';
import { taskRow } from '../../../src/extension/seats/rows';
import { standings } from '../../../src/extension/seats/standing';

const task = (id, phase, more = {}) => ({ id, phase, goal: '', startedAt: 1, rounds: 0, notes: [], ...more });
const seat = (task, status, more = {}) => ({ id: task, task, cli: 'codex', status, since: 5, confined: true, ...more });
const decision = (task, openedAt, deferred = false) => ({ id: `d-${task}`, task, question: '?', openedAt, deferred });
const rows = (overview) =>
  standings({ seats: [], decisions: [], ...overview }).map((standing) =>
    taskRow(standing, { root: '/r', checkout: '/r' }, 3_725_005),
  );

test('tasks that need the person come first, longest wait first, each with its next step', () => {
  const shown = rows({
    tasks: [
      task('landed', 'landed'),
      task('busy', 'working'),
      task('later', 'needs-decision'),
      task('ready', 'committed'),
      task('kept', 'committed'),
      task('died', 'working'),
      task('asks', 'needs-decision'),
      task('checking', 'verifying', { cancellable: true }),
    ],
    seats: [seat('landed', 'exited'), seat('busy', 'working'), seat('died', 'exited'), seat('asks', 'waiting')],
    decisions: [decision('later', 1, true), decision('asks', 2), { ...decision('ready', 9), kind: 'land' }],
  });
  expect(shown.map(({ label, description, context }) => [label, description, /next_(\w+)/.exec(context)?.[1]])).toEqual(
    [
      ['asks', 'needs you', 'answer'],
      ['died', 'exited', 'resume'],
      ['ready', 'ready to land', 'land'],
      ['busy', 'working', undefined],
      ['later', 'put off', undefined],
      ['checking', 'verifying', 'cancel'],
      ['landed', 'landed', 'retire'],
      ['kept', 'branch kept', 'land'],
    ],
  );
});

test('a task shows its seat, its changes and its gate, and a stale pass is not green', () => {
  const gate = { audit: 'pass', checks: 'pass', review: 'pass', stale: true };
  const [{ children }] = rows({
    tasks: [task('a', 'working', { gate, rounds: 2, changes: { files: 1, added: 12, removed: 3 } })],
    seats: [seat('a', 'working', { activity: 'npm test', tokens: 12_400, queued: 2, held: true })],
  });
  expect(children.map(({ label, description, icon }) => [label, description, icon[0]])).toEqual([
    ['Codex', 'working 1h 2m · held · 2 queued · npm test · 12K tokens', 'debug-pause'],
    ['+12 −3', '1 file', 'diff'],
    ['Audit ✓ · Checks ✓ · Review ✓', 'stale · round 2', 'shield'],
  ]);
});

test('the gate can be overridden only when something did not pass', () => {
  const offers = (review) =>
    rows({ tasks: [task('a', 'working', { gate: { audit: 'pass', checks: 'pass', review } })] })[0].context;
  expect(offers('did-not-run')).toContain('override');
  expect(offers('pass')).not.toContain('override');
});

test('what one seat does redraws only its own row, and a new order the whole view', () => {
  const view = (activity, decisions = []) => ({
    id: 'view',
    children: rows({
      tasks: [task('a', 'working'), task('b', 'working')],
      seats: [seat('a', 'working'), seat('b', 'working', { activity })],
      decisions,
    }),
  });
  const shown = view('npm test');
  const row = shown.children[1].children[0];
  expect(update(shown, view('npm test'))).toEqual([]);
  expect(update(shown, view('npm run lint'))).toEqual([row]);
  expect(row.description).toContain('npm run lint');
  expect(update(shown, view('npm run lint', [decision('b', 1)]))).toEqual([shown]);
  expect(shown.children.map(({ label }) => label)).toEqual(['b', 'a']);
});
