import { expect, test } from 'vitest';
import { parseReport } from '../../src/core/report';

test.each(['Done.\nAll good.', '\uFEFFDone.\r\nAll good.\r\n', 'Done.\nAll good.\n'])(
  'prose reads the same however it was saved: %j',
  (text) => {
    expect(parseReport(text, 'r.md')).toEqual({ summary: 'Done.\nAll good.' });
  },
);

test.each(['[x] Done', '{{name}} is now escaped', '[docs](a.md) updated'])(
  'prose may open with a bracket: %j',
  (text) => {
    expect(parseReport(text, 'r.md')).toEqual({ summary: text });
  },
);

test.each([
  '{"summary":"Done.","files":["a.ts"]}',
  '\uFEFF// Report\r\n{\r\n"summary": "Done.", /* all */\r\n"files": ["./a.ts",],\r\n}',
])('JSON reads the same however it was saved: %j', (text) =>
  expect(parseReport(text, 'r.json')).toEqual({ summary: 'Done.', files: ['a.ts'] }),
);

test('criteria and test changes may be strings or objects', () => {
  const criteria = ['Rounds', 'Halves: not met', { text: 'Logs', status: 'failed' }];
  const text = JSON.stringify({ summary: 'Done.', criteria, testChanges: [{ path: 'a.test.ts', why: 'slow' }] });
  expect(parseReport(text, 'r.json')).toMatchObject({
    criteria: [{ criterion: 'Rounds', met: true }, { met: false }, { criterion: 'Logs', met: false }],
    testChanges: ['a.test.ts: slow'],
  });
});

test.each([
  ['{\n"summary": "a"\n"files": []}', 'r.json, line 3: broken JSON (comma expected).'],
  ['{\n"summary": "a",\n"fiels": []}', 'r.json, line 3: unknown key "fiels".'],
  ['{"summary": "a",\n"checks": [{"command": "x"}]}', 'r.json, line 2: checks.0.passed'],
  ['{"summary": "cut of', 'r.json, line 1: broken JSON'],
  [' \n', 'r.json is empty.'],
  ['é'.repeat(600_000), 'over the limit of 1 MB'],
])('bad input is refused with its cause (%#)', (text, message) => {
  expect(() => parseReport(text, 'r.json')).toThrow(message);
});
