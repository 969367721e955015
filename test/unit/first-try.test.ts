import { expect, test } from 'vitest';
import { useCheck } from '../../src/watcher/tasks/check-choice';
import { withPathsFromTop } from '../../src/watcher/tasks/rounds/report';

const answerWith = (command) => {
  const watcher = { configuration: () => ({ settings: {}, own: {} }), state: { tasks: new Map() } };
  const task = { id: 'a', folder: 'web', checkPlan: { source: 'detected' }, contract: { checks: [] } };
  return useCheck(watcher, task, command, 'person')[0].contract.checks;
};

test.each([
  ['npm install', /only installs/],
  ['python3 -m venv .venv && .venv/bin/pip install -e .', /only installs/],
  ['yes', /not a command/],
])('%j is not taken as the check', (command, message) => {
  expect(() => answerWith(command)).toThrow(message);
});

test.each(['npm install && npm test', 'yarn test', 'go test ./...'])('%j is taken as the check', (command) => {
  expect(answerWith(command)).toEqual([{ command }]);
});

test('a seat in a subfolder may name its files from there or from the top', () => {
  const changed = ['web/a.js', 'web/b.js', 'web/lib/c.js', 'README.md'];
  const files = ['a.js', 'web/b.js', 'lib', '../README.md', 'untouched.js'];
  expect(withPathsFromTop({ summary: 'Done.', files }, 'web', changed).files).toEqual([
    'web/a.js',
    'web/b.js',
    'web/lib',
    'README.md',
    'untouched.js',
  ]);
});
