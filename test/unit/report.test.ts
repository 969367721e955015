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

test.each([
  ['```json\n{"summary":"Done.","files":["a.ts"]}\n```\n', 'Done.'],
  [
    'My report:\r\n\r\n```\r\n{\r\n"summary":"Done.",\r\n"files":["a.ts"]\r\n}\r\n```\r\nAll pass.',
    'My report:\n\nDone.\n\nAll pass.',
  ],
])('JSON in a fence keeps its file list and the words around it: %j', (text, summary) => {
  expect(parseReport(text, 'r.md')).toEqual({ summary, files: ['a.ts'] });
});

test('other JSON in a fence is a quotation', () => {
  const text = 'It now returns:\n\n```json\n{"summary": "x", "total": 3}\n```';
  expect(parseReport(text, 'r.md')).toEqual({ summary: text });
});

test('criteria and test changes may be strings or objects', () => {
  const criteria = ['Rounds', 'Halves: not met', { text: 'Logs', status: 'failed' }];
  const text = JSON.stringify({ summary: 'Done.', criteria, testChanges: [{ path: 'a.test.ts', why: 'slow' }] });
  expect(parseReport(text, 'r.json')).toMatchObject({
    criteria: [{ criterion: 'Rounds', met: true }, { met: false }, { criterion: 'Logs', met: false }],
    testChanges: ['a.test.ts: slow'],
  });
});

test.each([
  ['{\n"summary": "a"\n"files": []}', 'r.json:3: this is not valid JSON (comma expected).'],
  ['{\n"summary": "a",\n"fiels": []}', 'r.json:3: "fiels" is not a known key.'],
  ['{"summary": "a",\n"checks": [{"command": "x"}]}', 'r.json:2: "checks.0.passed" is not valid'],
  ['{"summary": "cut of', 'r.json:1: this is not valid JSON'],
  ['Here it is.\n\n```json\n{"summary": "a",\n"files": [], "cheks": []}\n```', 'r.json:5: "cheks" is not a known key.'],
  [' \n', 'r.json is empty.'],
  ['é'.repeat(600_000), 'over the limit of 1 MB'],
])('bad input is refused with its cause (%#)', (text, message) => {
  expect(() => parseReport(text, 'r.json')).toThrow(message);
});
