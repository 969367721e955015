import fc from 'fast-check';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { serverArguments } from '../../src/agents/codex/flags';
import { senderOf } from '../../src/agents/codex/items';
import { readScreen } from '../../src/agents/codex/screen';
import { strictSchema, withoutAddedNulls } from '../../src/agents/codex/strict-schema';

test('any text survives as a key or a value of a flag', () => {
  const text = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: 'binary-ascii' }));
  fc.assert(
    fc.property(text, text, (key, value) => {
      const flag = serverArguments('stdio://', { table: { [`/${key}`]: [value] } }).at(-1);
      expect(parse(flag).table[`/${key}`]).toEqual([value]);
    }),
    { seed: 1 },
  );
});

const dialog = '  Update available\n\n  1. Update now (runs `npm install`)\n› 2. Skip\n\n  enter/esc confirm · ^c quit';

test('a dialog is read with its selection', () => {
  const options = ['Update now (runs `npm install`)', 'Skip'];
  expect(readScreen(dialog)).toEqual({ kind: 'dialog', title: 'Update available', options, selected: 1 });
});

test.each([
  [`${dialog}\n\n› Ask Codex to do anything\n  ? for shortcuts`, 'composer'],
  ['  Resuming session…\n\n› Ask Codex to do anything', 'unknown'],
  ['  Something new\n  Press any key', 'unknown'],
])('only the last cursor counts, and only once loaded: %#', (screen, kind) => {
  expect(readScreen(screen).kind).toBe(kind);
});

test.each([
  ['d2f19d0c-4b2b-4d8f-9e26-88b238216d52', 'human'],
  ['pw:d2f19d0c-4b2b-4d8f-9e26-88b238216d52', 'watcher'],
  ['01a2d530-9010-7450-a8c6-4a58580db1ee', 'other'],
  [null, 'other'],
])('a message with the client id %s comes from: %s', (clientId, sender) => {
  expect(senderOf({ type: 'userMessage', id: '1', clientId, content: [] })).toBe(sender);
});

test('an optional property goes out as nullable and comes back absent', () => {
  const finding = { type: 'object', properties: { path: {}, line: { type: 'number' } }, required: ['path'] };
  const schema = { type: 'array', items: finding };
  expect(strictSchema(schema).items).toEqual({
    type: 'object',
    properties: { path: {}, line: { anyOf: [{ type: 'number' }, { type: 'null' }] } },
    required: ['path', 'line'],
    additionalProperties: false,
  });
  expect(withoutAddedNulls([{ path: null, line: null }], schema)).toEqual([{ path: null }]);
});
