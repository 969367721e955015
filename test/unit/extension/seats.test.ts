import { expect, test } from 'vitest';
import { repositoryName } from '../../../src/extension/names';
import { update } from '../../../src/extension/seats/redraw';
import { stateRows } from '../../../src/extension/seats/rows';
import { standings, waitingSince } from '../../../src/extension/seats/standing';
import { advice } from '../../../src/extension/wording';

const task = (id, phase, more = {}) => ({
  id,
  phase,
  goal: id,
  startedAt: 1,
  rounds: 0,
  notes: [],
  warnings: [],
  ...more,
});
const seat = (task, status, more = {}) => ({ id: task, task, cli: 'codex', status, since: 5, confined: true, ...more });
const decision = (task, openedAt, more = {}) => ({ id: `d-${task}`, task, kind: 'ask', openedAt, ...more });
const rows = (overview) =>
  stateRows({ seats: [], decisions: [], ...overview }, { root: '/r', checkout: '/r' }, 3_725_005);
const lines = (overview) =>
  rows(overview).map(({ label, task, context }) =>
    task ? `  ${label} ${/next_(\w+)/.exec(context)?.[1] ?? ''}`.trimEnd() : label,
  );

test('each task is one line under its state, what needs the person first, with its next step', () => {
  const overview = {
    tasks: [
      task('landed', 'landed', { merged: true }),
      task('busy', 'working', { goal: '# Add a discount\n\nRound it down.' }),
      task('later', 'needs-decision'),
      task('ready', 'committed'),
      task('kept', 'committed'),
      task('died', 'working'),
      task('asks', 'needs-decision'),
      task('next', 'starting', { queued: true }),
      task('asked first', 'needs-decision'),
    ],
    seats: [seat('landed', 'exited'), seat('busy', 'working'), seat('died', 'exited'), seat('asks', 'waiting')],
    decisions: [
      decision('later', 1, { deferred: true }),
      decision('asked first', 1),
      decision('asks', 2),
      decision('ready', 9, { kind: 'land' }),
    ],
  };
  expect(lines(overview).join('\n')).toBe(`Needs your answer
  asked first answer
  asks answer
Seat exited
  died resume
Ready to land
  ready land
Working
  Add a discount
Waiting for another task
  next
Answer put off
  later
Branch kept
  kept land
Landed
  landed retire`);
  expect(rows(overview).filter(({ task, collapsed }) => task && !collapsed)).toEqual([]);
  expect(rows(overview).at(-1).context).not.toMatch(/\bland\b/);
});

test.each([
  [
    'Loop gave up',
    'resumeLoop',
    true,
    task('t', 'committed', { manner: 'loop', halt: { kind: 'gave-up', reason: '' } }),
  ],
  [
    'Loop has no agent available',
    'resumeLoop',
    true,
    task('t', 'working', { manner: 'loop', halt: { kind: 'unavailable', reason: '' } }),
  ],
  [
    'Loop cancelled',
    'resumeLoop',
    false,
    task('t', 'working', { manner: 'loop', halt: { kind: 'cancelled', reason: '' } }),
  ],
  [
    'Duet stopped relaying',
    'resume',
    true,
    task('t', 'working', { manner: 'duet', halt: { kind: 'relays', reason: '' } }),
  ],
  ['Retiring', '', false, task('t', 'working', { transition: 'retiring' })],
])('a stop reads "%s"', (state, next, needsYou, stopped) => {
  const decisions = stopped.phase === 'committed' ? [decision('t', 1, { kind: 'land' })] : [];
  const overview = { tasks: [stopped], seats: [seat('t', 'exited')], decisions };
  expect(lines(overview)).toEqual([state, `  t ${next}`.trimEnd()]);
  expect(waitingSince(standings(overview)[0]) !== undefined).toBe(needsYou);
});

test('a task shows its seat, its changes and its gate, and a stale pass is not green', () => {
  const gate = { audit: 'pass', checks: 'pass', review: 'pass', stale: true };
  const [, { children }] = rows({
    tasks: [task('a', 'working', { gate, rounds: 2, changes: { files: 1, added: 12, removed: 3 } })],
    seats: [seat('a', 'idle', { activity: 'npm test', queued: 2, held: true })],
    decisions: [decision('a', 1)],
  });
  expect(children.map(({ label, description, icon }) => [label, description, icon[0]])).toEqual([
    ['Codex', 'waiting 1h 2m · held · 2 queued · npm test', 'debug-pause'],
    ['+12 −3', '1 file', 'diff'],
    ['Round 2 is stale', undefined, 'shield'],
  ]);
});

test("a warning shows on its task's line, and a proposed goal can be accepted", () => {
  const notes = ['Codex was warned.', 'Run a long command.'];
  const proposal = { goal: { statement: 'Restyle the page' }, note: notes[1] };
  const [, { icon, children }] = rows({ tasks: [task('a', 'working', { notes, warnings: notes, proposal })] });
  expect(icon[0]).toBe('warning');
  expect(children).toMatchObject([{ description: 'Restyle the page', opens: 'acceptGoal' }, { label: notes[0] }]);
});

test('the gate can be overridden only when something did not pass', () => {
  const offers = (review) =>
    rows({ tasks: [task('a', 'working', { gate: { audit: 'pass', checks: 'pass', review } })] })[1].context;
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
  const row = shown.children[2].children[0];
  expect(update(shown, view('npm test'))).toEqual([]);
  expect(update(shown, view('npm run lint'))).toEqual([row]);
  expect(row.description).toContain('npm run lint');
  expect(update(shown, view('npm run lint', [decision('b', 1)]))).toEqual([shown]);
  expect(shown.children.map(({ label }) => label)).toEqual(['Needs your answer', 'b', 'Working', 'a']);
});

test('checks that did not apply get no tick', () => {
  const gate = { audit: 'pass', checks: 'pass', review: 'pass', noCheckRan: true };
  const [, { children }] = rows({ tasks: [task('docs', 'committed', { gate })] });
  expect(children).toMatchObject([{ label: 'Audit ✓ · Checks – · Review ✓', icon: ['shield'] }]);
});

test('repositories of one name are told apart', () => {
  const roots = ['/work/shop/cart', '/work/old/cart', '/home/old/cart', '/work/docs'];
  expect(roots.map((root) => repositoryName(root, roots))).toEqual([
    'shop/cart',
    'work/old/cart',
    'home/old/cart',
    'docs',
  ]);
});

test.each([
  ['Run pair-watch verify add-tax first.', 'Run “Verify Now” first.'],
  [
    'Narrow it, or wait for that task with --after add-tax.',
    'Narrow it, or wait for that task with the “After” option.',
  ],
  ['pair-watch doctor says what is missing.', '“Check Setup” says what is missing.'],
  ['Leave out --base or --include-changes.', 'Leave out the “Base” option or the “Uncommitted changes” option.'],
  ['pair-watch land add-tax --verified-only lands it.', 'pair-watch land add-tax --verified-only lands it.'],
  ['Run pair-watch goal set.', 'Run pair-watch goal set.'],
])("advice is given in the editor's words: %s", (given, shown) => {
  expect(advice(given)).toBe(shown);
});

test.each([
  [{ onOverride: true }, ['Committed, not passed', '  t land']],
  [{ stale: true }, ['Changed since it was verified', '  t verify']],
])('a round that passed is not ready to land with %j', (facts, expected) => {
  const gate = { audit: 'pass', checks: 'pass', review: 'pass', ...facts };
  const decisions = [decision('t', 1, { kind: 'land' })];
  expect(lines({ tasks: [task('t', 'committed', { gate })], decisions })).toEqual(expected);
});
