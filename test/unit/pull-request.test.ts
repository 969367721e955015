import MarkdownIt from 'markdown-it';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { closingOnly, namedIssues } from '../../src/core/closing';
import { contractFor } from '../../src/core/contract';
import { phaseOf } from '../../src/core/progress';
import { ForgeError } from '../../src/forge';
import { landWorkflow } from '../../src/watcher/workflows/land';
import { harmless, titleOf } from '../../src/watcher/workflows/land/pull-request/agent-text';
import { firstDescription, updatedDescription } from '../../src/watcher/workflows/land/pull-request/description';
import { fillTemplate } from '../../src/watcher/workflows/land/pull-request/template';
import { pullRequestWorkflow } from '../../src/watcher/workflows/pull-request';
import { ciOf, sortFailures } from '../../src/watcher/workflows/pull-request/ci';
import { excerpt } from '../../src/watcher/workflows/pull-request/log';
import { pollOpenPullRequests } from '../../src/watcher/workflows/pull-request/poll';
import { emptyState, fold, machine } from '../support/state';

describe("an agent's words", () => {
  const outsideCode = (text: string) =>
    new MarkdownIt({ html: true, linkify: true }).render(text).replace(/<code.*?<\/code>/gs, '');

  test.for([
    'Ask @boss',
    '&#64;boss and &commat;boss',
    '`open\n\n@boss`',
    '\\`@boss\\`',
    'a | b\n-|-\n`x | @boss` | y',
    '![x](https://host.invalid/x.png) <img src=x> <!-- hides the rest',
    '```\nnever closed @boss',
  ])('%j mentions nobody, loads nothing and hides nothing', (text) => {
    const html = outsideCode(`${harmless(text)}\n\nCloses #1`);
    expect(html).not.toMatch(/@boss|<img|<!--/);
    expect(html).toContain('<p>Closes #1</p>');
  });

  test('code and addresses stay as they are', () => {
    const text = 'Use `@scope/pkg` and `a < b`, me@host.invalid.\n\n```ts\n@Input() x: Array<T>\n```';
    expect(harmless(text)).toBe(text);
    expect(titleOf('Bump @types/node for `@boss`')).toBe('Bump `@types/node` for `@boss`');
  });

  test('they close only the issues that the person named', () => {
    const chatWords = [{ source: 'pull-request', text: 'See #5' }];
    const issue = { url: 'https://github.com/shop/cart/issues/3' };
    const named = namedIssues({
      issue,
      contract: { goal: 'Mend issue 1' },
      personWords: [{ text: 'and #2' }],
      chatWords,
    });
    const kept = 'Fixes #1, closes #2, resolves shop/cart#3, prefix #9, see #9';
    expect(closingOnly(named, kept)).toBe(kept);
    for (const text of [
      'fix: #5',
      '**Closes** #12',
      'RESOLVED other/repo#3',
      'Fixes GH-9',
      'closes https://github.com/a/b/issues/1',
    ])
      expect(closingOnly(named, text)).toMatch(/ issue \S+$/);
  });
});

describe('the description', () => {
  const round = (summary: string, commit?: string, more = {}) => ({
    seat: 's1',
    report: { summary },
    closed: commit ? 'committed' : 'returned',
    built: commit && { commit },
    ...more,
  });
  const work = (...rounds) => ({
    goal: 'Goal',
    commit: rounds.at(-1).built.commit,
    rounds,
    receipts: [],
    clean: String,
  });
  const rounds = [
    round('The cause was rounding. All 9 tests pass.\n\nSaid twice.', undefined, {
      judgement: { disproved: [{ start: 28, end: 35 }] },
    }),
    round('Said twice.\n\nAdded the test.', 'aaa'),
  ];
  const opened = firstDescription(work(...rounds), '', 'Closes #3');
  const more = work(...rounds, round('Renamed it.', 'bbb'));

  test('tells every round once, less what was found false', () => {
    expect(opened).toMatch(
      /^The cause was rounding. ?\n\nSaid twice.\n\n\*\*After .*\n\nAdded the test.\n\nCloses #3\n\n<!--/,
    );
  });

  test('is added to once, and an edit inside the fold is kept', () => {
    const updated = updatedDescription(more, opened);
    expect(updated.match(/Added the test|Renamed it|<details>/g)).toEqual([
      'Added the test',
      'Renamed it',
      '<details>',
    ]);
    expect(updatedDescription(more, updated)).toBe(updated);
    expect(updatedDescription(more, opened.replace('</details>', 'Mine.</details>'))).toMatch(/Mine\.[\s\S]*up to bbb/);
  });

  test("an earlier release's is kept whole, and a full one is left alone", () => {
    expect(updatedDescription(more, '## Pair Watch receipt', 'aaa')).toMatch(
      /^## Pair Watch receipt\n\n\*\*Update \(bbb\)\*\*\n\nRenamed it/,
    );
    expect(updatedDescription(more, 'x'.repeat(64_990))).toHaveLength(64_990);
  });

  test("goes under the template's own headings, and into its blank for an issue", () => {
    const template =
      '<!--\n# Summary\nFixes #\n-->\n## Type of change\n- [ ] Fix\n## Description\nFixes # (issue)\n## How was it tested?\n';
    expect(fillTemplate(template, { summary: 'Costs $1.', testing: 'Ran.', closes: 'Closes #3' })).toBe(
      '<!--\n# Summary\nFixes #\n-->\n\n## Type of change\n\n- [ ] Fix\n\n## Description\n\nCosts $1.\n\nCloses #3\n\n## How was it tested?\n\nRan.',
    );
  });
});

describe('CI', () => {
  const check = (state: string, id = '') => ({ id, name: 'test', state, summary: '', hasLog: true });
  const pytest = (...names: string[]) =>
    `${names.map((name) => `FAILED t.py::${name} - no\n`).join('')}=== ${names.length} failed, 1 passed in 0.1s ===`;
  const sorted = (ours: string, base: string, state = 'failed') =>
    sortFailures({ log: async (_, { id }) => id }, {}, [check('failed', ours)], [check(state, base)], String);

  test('what did not run has not passed', () => {
    const states = [[], ['skipped'], ['passed', 'stopped'], ['passed', 'pending'], ['passed', 'skipped']];
    expect(
      states.map(
        (list) =>
          ciOf(
            'c',
            list.map((state) => check(state)),
          ).state,
      ),
    ).toEqual([undefined, undefined, 'stopped', 'pending', 'passed']);
  });

  test("a job that is red on the base is the work's only for a failing test more", async () => {
    expect(await sorted(pytest('old'), pytest('old'))).toMatchObject({ own: [], shared: ['test'] });
    expect(await sorted(pytest('old', 'new'), pytest('old'))).toMatchObject({ own: ['test'], shared: [] });
    expect(await sorted(pytest('old'), '', 'pending')).toBeUndefined();
  });

  test('a failure in the middle of a long log is in its excerpt', () => {
    const noise = 'ok something\n'.repeat(50_000);
    const text = excerpt(`Run make\n${noise}not ok 7 totals\n  expected 3\n${noise}exit code 1`, 3000);
    expect(text).toMatch(/^Run make\n…[\s\S]*not ok 7 totals\n {2}expected 3[\s\S]*exit code 1$/);
    expect(text.length).toBeLessThan(3100);
  });
});

describe('following', () => {
  const seen = (state: string) => ({
    type: 'pull-request.seen',
    state,
    draft: false,
    head: 'c',
    base: 'main',
    standing: 'ours',
  });
  const failed = [
    { type: 'pull-request.checked', commit: 'c', state: 'failed', failing: ['test'], running: false },
    { type: 'pull-request.failed', commit: 'c', runs: '1', own: ['test'], shared: [], log: 'red', hasLog: true },
  ];

  /** Without `followed`, these are the events of a release that did not follow pull requests. */
  function withPullRequest(more = {}) {
    const state = emptyState();
    const record = (...events) =>
      fold(state, machine.parse({ at: 1, events: events.map((each) => ({ task: 't', ...each })) }));
    const place = { branch: 'b', worktree: '/w', baseBranch: 'main', baseCommit: 'base', profile: {}, after: [] };
    record(
      { type: 'task.created', by: 'cli', contract: contractFor('Goal'), ...place, needsSandboxChoice: false },
      { type: 'seat.added', seat: 's1', candidates: ['claude'], source: '' },
      { type: 'task.prepared', head: 'base', gitDir: '/g' },
      {
        type: 'report.received',
        report: { summary: 'Done.' },
        snapshot: 'tree',
        base: 'base',
        tip: 'base',
        empty: false,
      },
      { type: 'commit.made', round: 1, commit: 'c' },
      { type: 'land.requested', by: 'cli', how: 'pull-request', commit: 'c' },
      { type: 'land.ended', pullRequest: 'https://github.com/shop/cart/pull/7', ...more },
    );
    const task = state.tasks.get('t');
    const wanted = (settings = {}) =>
      [pullRequestWorkflow, landWorkflow]
        .flatMap(({ next }) => [...next(task, state, { settings })])
        .map((each) => each.question ?? each.title);
    return { state, task, record, wanted };
  }

  test('an earlier landing waits for the merge, and is not pushed to unasked', () => {
    const { task, record, wanted } = withPullRequest();
    expect([phaseOf(task), wanted()]).toEqual(['committed', []]);
    record(seen('open'), ...failed);
    expect(wanted()).toEqual([expect.stringContaining('Should the seat repair it?')]);
    record(seen('merged'), { type: 'pull-request.merged', commit: 'c', as: 'm' });
    expect([phaseOf(task), wanted()]).toEqual(['landed', [expect.stringContaining('Retire the task?')]]);
  });

  test('a closed one, or one merged without the newest commit, has not landed', () => {
    const { state, task, record, wanted } = withPullRequest({ followed: true });
    record(seen('closed'));
    expect([phaseOf(task), wanted()]).toEqual(['committed', [expect.stringContaining('closed without being merged')]]);
    record(seen('merged'), { type: 'pull-request.merged', commit: 'earlier', as: 'm' });
    expect([phaseOf(task), wanted()]).toEqual(['committed', [expect.stringContaining('somebody rewrote its branch')]]);
    const [ask] = pullRequestWorkflow.next(task, state, { settings: {} });
    record(...ask.options[0].chosen({ by: 'cli' }));
    expect([phaseOf(task), wanted()]).toEqual(['landed', [expect.stringContaining('Retire the task?')]]);
  });

  test('with maxRepairs 0 nothing goes to the seat unasked', () => {
    const { record, wanted } = withPullRequest({ followed: true });
    record(seen('open'), ...failed);
    expect(wanted()).toEqual(['Sending the CI failure to the seat']);
    expect(wanted({ maxRepairs: 0 })).toEqual([expect.stringContaining('Should the seat repair it?')]);
  });

  test('a repair that the person added to is marked, and one that changed nothing ends with their words', () => {
    const said = { type: 'person.said', id: '1', text: 'And rename it', by: 'cli' };
    const { task, record } = withPullRequest({ followed: true });
    record(seen('open'), ...failed, { type: 'repair.requested', hasOtherWork: false }, said);
    expect(task.pullRequest.repair.hasOtherWork).toBe(true);
    const empty = { report: { summary: 'Not ours.' }, snapshot: 'tree', base: 'c', tip: 'c', empty: true };
    record({ type: 'report.received', ...empty }, { type: 'round.closed', round: 2, why: 'answered' }, said);
    expect(task.pullRequest.repair).toBeUndefined();
  });

  afterEach(() => void vi.useRealTimers());

  test('polling backs off, waits out a rate limit, and ends with the pull request', async () => {
    vi.useFakeTimers({ now: 0 });
    const { state, task, record } = withPullRequest();
    let changed = () => {};
    const store = { record, onChange: (listener) => (changed = listener) };
    const runner = { request: ({ run }) => run(new AbortController().signal) };
    const seconds = [];
    pollOpenPullRequests({ state, store, runner }, async () => {
      if (seconds.push(Date.now() / 1000) === 9) throw new ForgeError('rate-limit', 'Used up.', 'Wait.', 3_600_000);
      return false;
    });
    changed();
    await vi.advanceTimersByTimeAsync(3_000_000);
    expect(task.notes.get('pull request')).toContain('Used up.');
    await vi.advanceTimersByTimeAsync(600_000);
    expect(seconds).toEqual([0, 4, 12, 28, 60, 124, 252, 432, 612, 3600]);
    expect(task.notes.size).toBe(0);
    record(seen('closed'));
    changed();
    expect(vi.getTimerCount()).toBe(0);
  });
});
