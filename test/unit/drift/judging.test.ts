import { describe, expect, test } from 'vitest';
import { onlyReads } from '../../../src/audit/shell/readers';
import { type Goal, splitList, splitTerms, unsaidChange } from '../../../src/core/drift/goal';
import { interventions } from '../../../src/core/drift/interventions';
import { standings } from '../../../src/core/drift/terms';
import { lastTurns } from '../../../src/core/drift/turns';

const goalWith = (terms: Partial<Goal>): Goal => ({
  statement: 'Fix login',
  mode: 'implement',
  scope: [],
  nonGoals: [],
  ...terms,
});
const wrote = (...writes: string[]) => ({ writes, actions: [] });
const ran = (label: string, outputs: (string | true)[]) => ({
  writes: [],
  actions: outputs.map((output) => ({ label, failed: output !== true, output: output === true ? '' : output })),
});
const times = <Value>(count: number, make: (index: number) => Value) =>
  Array.from({ length: count }, (_, index) => make(index));

function tagsOf(terms: Partial<Goal>, turns, words: string[] = []) {
  const goal = goalWith(terms);
  const standing = standings(goal, words, () => false);
  return [...interventions({ goal, turns, isStray: (path) => standing(path) === 'stray' })].map(({ tag }) => tag);
}

describe('scope', () => {
  const scope = ['src/auth'];
  const strays = [wrote('docs/a.md'), wrote('src/auth/a.ts', 'docs/b.md'), wrote('docs/c.md')];

  test('takes three turns, however many files', () => {
    expect(tagsOf({ scope }, [wrote('a.md', 'b.md', 'c.md'), wrote('d.md')])).toEqual([]);
    expect(tagsOf({ scope }, strays)).toEqual(['WATCHER']);
    expect(tagsOf({ nonGoals: ['Docs'] }, strays)).toEqual(['WATCHER']);
  });

  test('is silent once the agent is back, or if the person named the file', () => {
    expect(tagsOf({ scope }, [...strays, wrote('src/auth/a.ts')])).toEqual([]);
    expect(tagsOf({ scope }, strays, ['Please update c.md.'])).toEqual([]);
  });

  test('leaves topics to the model', () => {
    const standing = standings(goalWith({ scope: ['auth', 'lib/**'] }), [], () => false);
    expect(['src/auth/a.ts', 'lib/a.ts', 'src/login.ts'].map(standing)).toEqual(['inside', 'inside', 'open']);
    const entries = [
      'auth',
      'UI/UX',
      'Node.js',
      'error handling',
      'docs',
      'src/a',
      'README.md',
      '*.ts',
      'Sources/App/a.swift',
    ];
    const { topics } = splitTerms(entries, (path) => ['docs', 'README.md'].includes(path));
    expect(topics).toEqual(['auth', 'UI/UX', 'Node.js', 'error handling']);
    expect(splitList('auth, src/*.{ts,js},')).toEqual(['auth', 'src/*.{ts,js}']);
  });
});

describe('loops', () => {
  const same = (index: number) => `1 failed in 0.${index}s at 10:00:0${index}, see /tmp/run-${index}.log`;

  test('are five failures that differ only in noise', () => {
    expect(tagsOf({}, [ran('npm test', times(4, same))])).toEqual([]);
    expect(tagsOf({}, [ran('npm test', times(5, same))])).toEqual(['WATCHER:LOOP']);
  });

  test.each([
    [
      'a failure that changes',
      ran(
        'npm test',
        times(8, (index) => `${9 - index} failed`),
      ),
    ],
    ['one that was fixed', ran('npm test', [...times(5, same), true])],
    [
      'a search that finds nothing',
      ran(
        'cd src && grep -r old .',
        times(6, () => ''),
      ),
    ],
    [
      'waiting for a server',
      ran(
        'sleep 2; curl localhost:3000',
        times(6, () => 'refused'),
      ),
    ],
  ])('%s is none', (_, turn) => expect(tagsOf({}, [turn])).toEqual([]));
});

test('mode outranks scope, and scope a loop', () => {
  const turns = [
    ...times(3, () => wrote('a.md')),
    ran(
      'make',
      times(5, () => 'no rule'),
    ),
  ];
  expect(tagsOf({ mode: 'brainstorm', scope: ['src/'] }, turns)).toEqual(['WATCHER:MODE', 'WATCHER', 'WATCHER:LOOP']);
});

test('only the last 20 turns count, and only writes in the checkout since the goal was set', () => {
  const at = (time: number) => ({ file: '', line: time, time });
  const edits = [
    ...times(30, (turn) => ({ ...at(turn * 10 + 1), path: `/repo/${turn}` })),
    { ...at(292), path: '/tmp/x' },
  ];
  const turns = lastTurns({ commands: [], edits, breaks: times(30, (turn) => at(turn * 10)) }, '/repo', 280);
  expect(turns.map(({ writes }) => writes.join())).toEqual([...times(18, () => ''), '28', '29']);
});

test('a shell line is taken as read-only only when it surely is', () => {
  const reading = ['cat a | grep "x > y" 2>/dev/null', 'git diff && sleep 5', 'sed -n 1,20p a'];
  const writing = [
    'echo a > b',
    'cat $(touch x)',
    'sleep 1 & ls',
    'ls\nrm a',
    'sed -i s/a/b/ f',
    'git checkout .',
    'npm test',
  ];
  expect([...reading, ...writing].filter((script) => onlyReads(script))).toEqual(reading);
});

test("a chat amends a task only as far as the person's words spell it out", () => {
  const unsaid = (terms: Partial<Goal>, words: string) =>
    unsaidChange(
      goalWith({ scope: ['src'], nonGoals: ['billing'] }),
      goalWith({ scope: ['src'], nonGoals: ['billing'], ...terms }),
      words,
    );
  expect([
    unsaid({ scope: ['src', 'docs/**'] }, 'Add docs/** to the scope.'),
    unsaid(
      { statement: 'Fix logout', mode: 'brainstorm', nonGoals: [] },
      '"Fix logout" --mode=brainstorm --non-goals ""',
    ),
    unsaid({ scope: [] }, 'send the findings back'),
    unsaid({ scope: ['src', '**'] }, 'Add docs/** to the scope.'),
    unsaid({ nonGoals: [] }, 'Keep to the scope'),
    unsaid({ statement: 'Do anything' }, 'Please carry on now'),
    unsaid({ mode: 'brainstorm' }, 'Please carry on now'),
  ]).toEqual([undefined, undefined, 'scope', 'scope', 'list of non-goals', 'statement', 'mode']);
});
