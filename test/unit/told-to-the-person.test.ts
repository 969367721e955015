import { describe, expect, test } from 'vitest';
import { describeRequest } from '../../src/agents/claude/requests';
import { contractFor } from '../../src/core/contract';
import { caveatsOf } from '../../src/watcher/tasks/rounds/findings';
import { jointMessage } from '../../src/watcher/tasks/rounds/report';
import { duetWorkflow } from '../../src/watcher/workflows/duet';
import { landingDetail, landingQuestion } from '../../src/watcher/workflows/land/summary';
import { loopWorkflow } from '../../src/watcher/workflows/loop';
import { emptyState, fold } from '../support/state';

const haltOf = (task) => (task.loop ? loopWorkflow : duetWorkflow).view(undefined, task).halt;

/** The task after these events, each a moment after the one before. */
function taskAfter(...events) {
  const state = emptyState();
  const created = { type: 'task.created', contract: contractFor('Goal'), baseCommit: 'base', after: [] };
  [created, { type: 'seat.added', seat: 's1', candidates: ['claude'] }, ...events].forEach((event, at) => {
    fold(state, { at, events: [{ task: 't', ...event }] });
  });
  return state.tasks.get('t');
}
const passed = { audit: 'pass', checks: 'pass', review: 'pass' };
const judged = (round, summary, judgement) => [
  { type: 'report.received', seat: 's1', report: { summary } },
  { type: 'round.judged', round, judgement: { ...passed, ...judgement } },
];
const committed = (round) => ['commit.built', 'commit.made'].map((type) => ({ type, round, commit: `c${round}` }));

describe('the landing card', () => {
  const summary = 'Added a discount. All tests pass.';
  const claims = [{ status: 'contradicted', span: { start: 18, end: 33 } }];
  const findings = [{ severity: 'warn', path: 'a.js', line: 3, message: 'It can go negative.' }];

  test('strikes out what was found false, and says what an override let through', () => {
    const task = taskAfter(
      ...judged(1, summary, { checks: 'fail', ...caveatsOf({ audit: { claims }, checks: [] }) }),
      { type: 'gate.overridden', round: 1, reason: 'In a hurry' },
      ...committed(1),
    );
    expect(landingDetail(task)).toBe(
      '**Round 1 did not pass the checks.** Your reason: `In a hurry`\n\nAdded a discount. ~~All tests pass.~~ **(false)**',
    );
  });

  test('says when no check applied to the work', () => {
    const caveats = caveatsOf({ audit: { claims: [] }, checks: [{ outcome: 'not-applicable' }] });
    expect(landingDetail(taskAfter(...judged(1, 'Reworded.', caveats), ...committed(1)))).toMatch(
      /^\*\*No check was run/,
    );
  });

  test('has the warnings and every round since the last landing', () => {
    const task = taskAfter(
      ...judged(1, 'Landed long ago.'),
      ...committed(1),
      { type: 'land.requested', how: 'merge', commit: 'c1' },
      { type: 'land.ended' },
      ...judged(2, 'Added a discount.', { review: 'fail' }),
      ...judged(3, 'No code changes.', caveatsOf({ audit: { claims: [] }, checks: [], review: { findings } })),
      ...committed(3),
    );
    expect(landingDetail(task).split('\n\n')).toEqual([
      '**The reviewer warns:**',
      '- `a.js:3`: It can go negative.',
      '**Round 2, which was not committed**',
      'Added a discount.',
      '**Round 3**',
      'No code changes.',
    ]);
  });
});

test.each([
  ['conditions-met', ['tests-pass'], undefined],
  ['max-iterations', [], 'gave-up'],
  ['unavailable', [], 'unavailable'],
  ['cancelled', ['tests-pass'], 'cancelled'],
])('a loop that stops for %s says whether it fell short', (reason, met, kind) => {
  const task = taskAfter(
    { type: 'loop.started', settings: { order: [], until: ['tests-pass'] } },
    { type: 'loop.iteration-ended', met },
    { type: 'loop.stopped', reason },
  );
  expect(haltOf(task)?.kind).toBe(kind);
  expect(landingQuestion(task, 'abc').includes('Not met: tests-pass')).toBe(met.length === 0);
});

test("a duet's relaying that ends by itself is told, until the person speaks", () => {
  const stopped = [{ type: 'duet.started' }, { type: 'duet.stopped', reason: 'Too many relays' }];
  expect(haltOf(taskAfter(...stopped))).toEqual({ kind: 'relays', reason: 'Too many relays' });
  expect(haltOf(taskAfter(...stopped, { type: 'person.said', text: 'Go on' }))).toBeUndefined();
});

test("a duet's commit message has the words of both", () => {
  const reports = [{ summary: 'Wrote the docs' }, { summary: 'Done.', commitMessage: 'Add tax\n\nIt is due.' }];
  expect(jointMessage(reports)).toBe('Wrote the docs; Add tax\n\nWrote the docs\n\nAdd tax\n\nIt is due.');
  expect(jointMessage(reports.slice(1))).toBe('Add tax\n\nIt is due.');
});

test("a prompt's second question keeps its place, and only a typed answer can redirect the work", () => {
  const questions = ['Which?', 'And then?'].map((question) => ({ question, options: ['This'] }));
  const opened = (index) => ({
    type: 'decision.opened',
    id: `d${index}`,
    key: `k${index}`,
    kind: 'question',
    seat: 's1',
    question: questions[index],
  });
  const midway = [
    { type: 'prompt.opened', seat: 's1', id: 'p', kind: 'question', questions },
    opened(0),
    { type: 'decision.answered', id: 'd0', answer: 'This' },
    { type: 'prompt.answered', seat: 's1', id: 'p', answer: 'This' },
    opened(1),
  ];
  const task = taskAfter(...midway);
  expect(task.openDecisions.get('k1').openedAt).toBe(task.seats[0].prompts.get('p').openedAt);
  const answer = 'Forget login and restyle the page';
  expect(taskAfter(...midway, { type: 'decision.answered', id: 'd1', answer }).directions).toEqual([answer]);
});

test.each([
  ['Write', { content: 'one\ntwo\n' }, '+one\n+two'],
  ['Edit', { old_string: 'one', new_string: 'two\nthree' }, '-one\n+two\n+three'],
])('a request to %s is shown as a diff', (tool_name, input, diff) => {
  const request = { tool_name, tool_input: { file_path: '/a.txt', ...input }, permission_suggestions: [], cwd: '/' };
  expect(describeRequest(request).questions[0].detail).toContain(`\`/a.txt\`:\n\n\`\`\`diff\n${diff}\n\`\`\``);
});

test('a request to write over a file says so', () => {
  const tool_input = { file_path: import.meta.filename, content: 'new\n' };
  const request = { tool_name: 'Write', tool_input, permission_suggestions: [], cwd: '/' };
  expect(describeRequest(request).questions[0].detail).toMatch(/This overwrites [\d,]+ bytes/);
});
