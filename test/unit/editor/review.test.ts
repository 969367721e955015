import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { proseOf } from '../../../src/extension/prose';
import { lineMarks } from '../../../src/extension/review/diff/line-marks';
import { recordContent } from '../../../src/extension/review/diff/records';
import { shownAudit } from '../../../src/extension/review/page/audit';
import { taskHeading } from '../../../src/extension/review/page/heading';
import { Viewed } from '../../../src/extension/review/page/viewed';
import { standings } from '../../../src/extension/seats/standing';
import { testRepository } from '../../support/repository';

const check = (outcome) => ({ command: 'npm test', outcome, durationMs: 1, outputTail: '' });
const review = (outcome, findings = []) => ({ outcome, reviewer: 'claude', filesRead: [], findings, skipped: [] });
const file = (path) => ({ path, status: 'modified', kind: 'text', added: 1, removed: 0, reported: true });
const subject = ({ audit = {}, ...more } = {}) => ({
  name: 'task',
  reference: { root: '/repo', task: 'task' },
  base: 'base',
  tree: 'tree',
  round: 1,
  rounds: 1,
  history: [{}],
  report: { summary: 'Done.' },
  audit: { verdict: 'pass', claims: [], findings: [], files: [file('a.js')], ...audit },
  checks: [check('pass')],
  review: review('pass'),
  ...more,
});
/** Prose as HTML would have it, with each mark's spans. */
const written = (prose) =>
  prose.map((part) => (part.tag ? `<${part.spans ?? part.tag}>${written(part.children)}</>` : part)).join('');
const warning = { path: 'a.js', line: 3, severity: 'warn', message: 'It can go negative.' };

test.each([
  ['good', 'Passed', {}],
  ['good', 'Passed, with 1 warning', { review: review('pass', [warning]) }],
  ['warn', 'Passed, with no check run', { checks: [] }],
  ['good', 'Passed, with 1 untested change', { hunks: [{ path: 'a.js', status: 'unheld' }] }],
  ['warn', 'Not proven', { review: review('did-not-run') }],
  ['warn', 'Not proven', { review: undefined }],
  ['warn', 'Not proven', { checks: [check('did-not-run')] }],
  ['busy', 'Verifying', { running: true }],
  ['bad', 'Not passed', { review: review('fail') }],
  ['bad', 'Not passed', { checks: [check('fail')] }],
  ['bad', 'Not passed', { audit: { verdict: 'fail' }, running: true }],
  ['warn', 'Committed by override', { checks: [check('fail')], history: [{ override: 'In a hurry' }] }],
  ['idle', 'Passed', { stale: true }],
  ['idle', 'Passed', { rounds: 2 }],
])('a %s verdict reads "%s"', (tone, title, facts) => {
  expect(shownAudit(subject(facts)).verdict).toMatchObject({ tone, title });
});

describe('a round that builds on an earlier commit', () => {
  const first = subject({
    audit: { files: [file('a.js'), file('b.js')] },
    review: review('pass', [warning, { ...warning, path: 'b.js' }]),
    hunks: ['a.js', 'b.js'].map((path) => ({ path, start: 9, end: 9, status: 'unheld' })),
  });
  const whole = { base: 'first', files: first.audit.files, earlier: [first] };
  const second = (override?) =>
    subject({ round: 2, rounds: 2, history: [{ commit: 'c', override }, {}], audit: { files: [file('b.js')] }, whole });

  test('shows all that would land, with the doubts that still stand', () => {
    const { verdict, files, concerns } = shownAudit(second());
    expect(verdict.title).toBe('Passed, with 2 warnings and 1 untested change');
    expect(files.map(({ path }) => path)).toEqual(['a.js', 'b.js']);
    expect(concerns.map(({ source, link }) => [source, link?.label])).toEqual([
      ['Reviewer, round 1', 'a.js:3'],
      ['Reviewer, round 1, edited since', 'b.js'],
      ['Tests', undefined],
    ]);
    const marks = lineMarks(second(), 'a.js', { side: 'after', revision: 'tree' });
    expect(marks.map(({ kind, start }) => `${kind} ${start}`)).toEqual(['warn 3', 'unheld 9']);
  });

  test('is not green if that commit was overridden', () => {
    const { verdict, concerns } = shownAudit(second('In a hurry'));
    expect(verdict).toMatchObject({ tone: 'warn', title: 'Passed only in part' });
    expect(written(concerns[0].text)).toContain('In a hurry');
  });
});

test('false words are one concern, however many rules say so', () => {
  const claims = [12, 28].map((end) => ({
    text: 'Added 5 tests in a.test.js.'.slice(0, end),
    status: 'contradicted',
    span: { start: 0, end },
    evidence: [{ kind: 'note', text: `Fact ${end}.` }],
  }));
  const findings = claims.map(({ span, evidence }) => ({ rule: 'r', severity: 'block', message: 'm', span, evidence }));
  const { verdict, concerns } = shownAudit(subject({ audit: { verdict: 'fail', claims, findings } }));
  expect(concerns.map(({ proofs }) => proofs.length)).toEqual([2]);
  expect(written(verdict.text)).toBe('<p>The report makes 1 false claim.</>');
});

test.each([
  [{ knownFailures: ['old'] }, 'The checks pass but for 1 failure that the base has too,'],
  [{ flaky: true }, 'The checks pass on a second try,'],
])('a check that was let through is not said simply to pass: %j', (facts, words) => {
  expect(written(shownAudit(subject({ checks: [{ ...check('pass'), ...facts }] })).verdict.text)).toContain(words);
});

test('checks that did not apply get no tick', () => {
  const { stages } = shownAudit(subject({ checks: [check('not-applicable')] }));
  expect(stages[1]).toEqual({ name: 'Checks', tone: 'idle', text: 'not run' });
});

describe('the report', () => {
  const spanOf = (summary, words) => ({ start: summary.indexOf(words), end: summary.indexOf(words) + words.length });

  test.each([
    ['First 🙂\u001b\r\n\r\nAll tests pass.\r\n', 'All tests pass', '<p>First 🙂</><p><0>All tests pass</>.</>'],
    ['- Fast\n- Added `a.js` today', 'Added `a.js`', '<ul><li>Fast</><li><0>Added <code>a.js</></> today</></>'],
    ['It works. **It works.**', '**It works.**', '<p>It works. <strong><0>It works.</></></>'],
    ['2 \\* 3. Tests pass.', 'Tests pass.', '<p>2 * 3. <0>Tests pass.</></>'],
  ])('is rendered with a claim marked at its own words: %j', (summary, words, expected) => {
    expect(written(proseOf(summary, [spanOf(summary, words)]))).toBe(expected);
  });

  test('lists the claims that it cannot mark, and a false one needs a look', () => {
    const summary = 'Fine.\n\n```\nAll tests pass.\n```';
    const log = { kind: 'log', file: 'check.log', line: 7, text: '1 failed' };
    const claims = [
      { text: 'Fine.', status: 'unchecked', evidence: [], span: spanOf(summary, 'Fine.') },
      { text: 'All tests pass.', status: 'contradicted', evidence: [log], span: spanOf(summary, 'All tests pass.') },
      { text: 'Changed a.js', status: 'verified', evidence: [] },
    ];
    const shown = shownAudit(subject({ report: { summary }, audit: { claims } }));
    expect(shown.claims.map(({ marked }) => marked)).toEqual([true, false, false]);
    expect(shown.concerns).toMatchObject([
      { tone: 'bad', proofs: [{ link: { evidence: { file: 'check.log', line: 7 } } }] },
    ]);
  });

  test("marks the words that the reviewer disputes, and the reviewer's agreement gives no tick", () => {
    const summary = 'It is fast. It is safe. Added a test.';
    const claim = (text, status) => ({ text, status, evidence: [], span: spanOf(summary, text) });
    const claims = [
      claim('It is fast', 'unchecked'),
      claim('It is safe', 'unchecked'),
      claim('Added a test', 'verified'),
    ];
    const rulings = [true, false].map((holds, index) => ({ ...claims[index], holds, reason: '' }));
    const findings = ['It is safe', 'a test'].map((quote) => ({ ...warning, quote, span: spanOf(summary, quote) }));
    const judged = subject({
      report: { summary },
      audit: { claims },
      review: { ...review('fail', findings), rulings },
    });
    expect(shownAudit(judged).claims.map(({ text, status, marked }) => [text, status, marked])).toEqual([
      ['It is fast', 'unchecked', true],
      ['It is safe', 'disputed', true],
      ['Added a test', 'verified', true],
      ['a test', 'disputed', true],
    ]);
  });

  test.each([
    '<img src=x onerror=alert(1)><script>alert(1)</script>',
    '[run](command:workbench.action.quit) <command:workbench.action.quit>',
    '![pixel](https://example.invalid/pixel.png) https://example.invalid',
    'rm &#x202E;fdp.txt',
  ])('keeps what could act as text: %s', (text) => {
    expect(proseOf(`**bold** ${text}`)[0].children.filter((part) => part.tag)).toMatchObject([{ tag: 'strong' }]);
    expect(written(proseOf(text))).toBe(`<p>${text}</>`);
  });

  test('colours the lines of a diff', () => {
    expect(written(proseOf('```diff\n-a\n+b\n c\n```'))).toBe('<pre><del>-a</><ins>+b</><div> c</></>');
  });
});

test('a finding keeps its paths as they are', () => {
  const findings = [{ rule: 'out-of-scope', severity: 'block', message: 'src/__tests__/a.js is outside `lib/**`.' }];
  const [{ text }] = shownAudit(subject({ audit: { findings } })).concerns;
  expect(written(text)).toBe('<p>src/__tests__/a.js is outside <code>lib/**</>.</>');
});

describe('test evidence', () => {
  const hunk = (path, status, start = 1, end = start) => ({ path, status, start, end });

  test('puts the least proven files first', () => {
    const files = ['held', 'unknown', 'untried', 'unheld', 'a.js'].map(file);
    const hunks = [
      hunk('held', 'held'),
      hunk('untried', 'not-tried'),
      hunk('unheld', 'held'),
      hunk('unheld', 'unheld'),
    ];
    const shown = shownAudit(subject({ audit: { files }, hunks, review: review('pass', [warning]) }));
    expect(shown.files.map(({ path, standing }) => [path, standing?.text])).toEqual([
      ['a.js', '1 warning'],
      ['unheld', '1 untested change'],
      ['untried', 'not tried'],
      ['unknown', undefined],
      ['held', 'tested'],
    ]);
    expect(shown.concerns.map(({ source }) => source)).toEqual(['Reviewer', 'Tests']);
    expect(shown.checks[1]).toMatchObject({ tone: 'warn', result: '1 untested · 1 not tried · 2 tested' });
    expect(shown.checks[1].notes.map(({ link }) => link.label)).toEqual([
      'unheld:1',
      'untried:1',
      'held:1',
      'unheld:1',
    ]);
  });

  test('says when a test noticed only a mutation', () => {
    const hunks = [{ ...hunk('a.js', 'held'), how: 'mutated' }];
    expect(lineMarks(subject({ hunks }), 'a.js', { side: 'after' })[0].title).toContain('mutated');
  });

  test('is marked around findings, and only on the version that was judged', () => {
    const reproduced = { ...warning, command: 'node x.js', reproduced: true };
    const judged = subject({ hunks: [hunk('a.js', 'held', 2, 5)], review: review('pass', [reproduced]) });
    const marks = lineMarks(judged, 'a.js', { side: 'after', revision: 'tree' });
    expect(marks.map(({ kind, start, end }) => [kind, start, end])).toEqual([
      ['warn', 3, 3],
      ['held', 2, 2],
      ['held', 4, 5],
    ]);
    expect(marks[0].text).toBe('It can go negative.\nReproduced, as this fails: `node x.js`');
    expect(lineMarks(judged, 'a.js', { side: 'after', revision: 'later' })).toEqual([]);
  });
});

test('the next step leads the page, after any comments that are not sent', () => {
  const steps = (task, comments = []) => {
    const tasks = [{ id: 't', goal: '', notes: [], warnings: [], ...task }];
    const [standing] = standings({ tasks, seats: [{ task: 't', cli: 'codex', status: 'idle' }], decisions: [] });
    return taskHeading(standing, comments).steps.map(({ label, primary }) => (primary ? `${label}!` : label));
  };
  expect(steps({ phase: 'committed' })).toEqual(['Land…!', 'Send Back…', 'Terminal']);
  expect(steps({ phase: 'committed' }, [{}]).slice(0, 2)).toEqual(['Send 1 Comment!', 'Land…']);
  expect(steps({ phase: 'working', changes: { files: 1 } })[0]).toBe('Verify Now!');
  expect(steps({ phase: 'landed', merged: true })).toEqual(['Retire!', 'Send Back…', 'Terminal']);
});

test('a viewed mark lapses when its file is edited, and no other does', async () => {
  const { root, env, git, write } = testRepository();
  const treeWith = (files) => {
    write(files);
    git('add', '-A');
    return git('write-tree');
  };
  const stored = new Map();
  const viewed = new Viewed({
    get: (key, none) => stored.get(key) ?? none,
    update: (key, value) => stored.set(key, value),
  });
  const seen = subject({ tree: treeWith({ 'a.js': '1', 'b.js': '1' }) });
  for (const path of ['a.js', 'b.js']) viewed.set(seen.reference, path, seen.tree);
  const currentTree = treeWith({ 'b.js': '2' });
  expect(await viewed.of({ cwd: root, env }, seen.reference, () => seen.tree)).toEqual({ 'a.js': true, 'b.js': true });
  expect(await viewed.of({ cwd: root, env }, seen.reference, () => currentTree)).toEqual({
    'a.js': true,
    'b.js': false,
  });
});

test.each([
  [{ content: [{ id: 'c1', input: { command: 'npm test' } }] }, { tool_use_id: 'c1', content: '1 failed' }],
  [{ payload: { call_id: 'c1', arguments: '{"cmd":"npm test"}' } }, { payload: { call_id: 'c1', output: '1 failed' } }],
])("a call's record is shown with its output", async (call, output) => {
  const transcript = join(testRepository().folder, 'session.jsonl');
  writeFileSync(
    transcript,
    [{}, call, { call_id: 'c10', output: 'other' }, output].map((each) => JSON.stringify(each)).join('\n'),
  );
  const shown = await recordContent(transcript, 2);
  expect(shown).toMatch(/npm test.*# Line 4.*1 failed/s);
  expect(shown).not.toContain('other');
});
