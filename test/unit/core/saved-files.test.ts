import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import { formatCandidate, parseCandidate } from '../../../src/core/candidate';
import { contractFor } from '../../../src/core/contract';
import { parseContract, renderContract } from '../../../src/core/contract-file';
import { PairWatchError } from '../../../src/core/errors';
import { chooseImplementers, chooseReviewers } from '../../../src/core/models';
import { settingsSchema } from '../../../src/core/settings';
import { parseSettingsFile } from '../../../src/core/settings-file';

const settings = (text) => parseSettingsFile(settingsSchema, text, 'settings.json');
const contract = (text) => parseContract(text, 'TASK.md');
const savedAs = {
  'a BOM': (text) => `\uFEFF${text}`,
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  'no final newline': (text) => text.trimEnd(),
  'leading blank lines': (text) => `\n\n${text}`,
  'other letter case': (text) => text.replace(/maxRounds|nonGoals|## Acceptance/g, (key) => key.toUpperCase()),
};

describe('settings', () => {
  const clean = '{\n  "checks": ["npm test", { "command": "make é", "when": "land" }],\n  "maxRounds": 2\n}\n';
  const expected = { checks: [{ command: 'npm test' }, { command: 'make é', when: 'land' }], maxRounds: 2 };

  test.each(
    Object.entries({ ...savedAs, 'comments and a trailing comma': (text) => text.replace('2\n', '2, // enough\n') }),
  )('read the same with %s', (_, save) => {
    expect(settings(save(clean))).toEqual(expected);
  });

  test.each([
    [
      '{\n "checks": [{\n  "command": "x",\n  "pahts": []\n }]\n}',
      /settings.json:4: "checks.0.pahts" is not a known key/,
    ],
    ['{\n "maxRounds": "many"\n}', /settings.json:2: "maxRounds" is not valid/],
    ['{\n "checks": ["a"],\n "checks": ["b"]\n}', /settings.json:3: "checks" is given twice/],
    ['[]', /settings.json:1: The content is not valid/],
  ])('name the line and cause of %j', (text, message) => {
    expect(() => settings(text)).toThrow(message);
  });
});

describe('TASK.md', () => {
  const expected = contractFor('Résumé the 日本語 import\n\n```\n# Acceptance\n```', {
    mode: 'brainstorm',
    scope: ['**/*.ts'],
    nonGoals: ['UI'],
    checks: [{ command: 'npm test' }],
    acceptance: ['It streams', 'It is documented'],
  });

  test.each(Object.entries(savedAs))('reads the same with %s', (_, save) => {
    expect(contract(save(renderContract(expected, ['## Acceptance\n- [ ] said, not required'])))).toEqual(expected);
  });

  test('a goal may quote a fence inside a longer one', () => {
    const quoting = contractFor('## Docs\n### Say\n\n````md\n```\n## Acceptance\n````', {
      acceptance: ['It is there'],
    });
    expect(contract(renderContract(quoting))).toEqual(quoting);
  });

  test('needs no front matter, and joins a wrapped item', () => {
    expect(contract('Fix it.\n\n### Acceptance criteria:\n1. One\n   and more\n* [x] Two\n')).toEqual(
      contractFor('Fix it.', { acceptance: ['One and more', 'Two'] }),
    );
  });

  test.each([
    ['---\nmode: implement\nscope: *.ts\n---\nGoal', /TASK.md:3: /],
    ['---\nmode: build\n---\nGoal', /TASK.md:2: "mode" is not valid/],
    ['---\nmode: implement\nGoal', /TASK.md:1: the front matter never ends/],
  ])('names the line and cause of %j', (text, message) => {
    expect(() => contract(text)).toThrow(message);
  });
});

test('the parsers give a value or a clear error for any text', () => {
  const pieces = [
    '---\n',
    '{',
    '}',
    '[',
    ']',
    '"checks"',
    'scope',
    ':',
    ' ',
    '\n',
    ',',
    '- ',
    '*',
    '&a',
    '# ',
    '```',
    'claude',
    '(',
    ')',
    'null',
    '"__proto__"',
  ];
  const texts = fc
    .array(fc.oneof(fc.constantFrom(...pieces), fc.string({ maxLength: 3 })), { maxLength: 20 })
    .map((parts) => parts.join(''));
  const readers = fc.constantFrom(settings, contract, (text) => contract(`---\n${text}\n---\nGoal`), parseCandidate);
  fc.assert(
    fc.property(readers, texts, (read, text) => {
      try {
        expect(read(text)).toBeTypeOf('object');
      } catch (error) {
        expect(error).toBeInstanceOf(PairWatchError);
      }
    }),
    { seed: 7, numRuns: 3000 },
  );
});

describe('models', () => {
  const configuration = (given) => ({ settings: given, user: {}, own: {} });

  test.each([
    ['codex', { cli: 'codex' }],
    ['Claude:opus(High)', { cli: 'claude', model: 'opus', effort: 'high' }],
    ['codex(low)', { cli: 'codex', effort: 'low' }],
  ])('%s is a candidate', (text, candidate) => {
    expect(parseCandidate(text)).toEqual(candidate);
  });

  test("the implementer's CLI reviews first, in the written order", () => {
    const reviewer = ['claude:a', 'codex:b', 'claude:c', 'codex:d'];
    expect(chooseReviewers(configuration({ reviewer }), 'codex').map(formatCandidate)).toEqual([
      'codex:b',
      'codex:d',
      'claude:a',
      'claude:c',
    ]);
  });

  test('settings replace the defaults role by role', () => {
    const own = configuration({ implementer: { codex: ['codex:x'] } });
    expect(chooseImplementers(own)).toMatchObject({ candidates: [{ model: 'x' }], source: 'pair-watch.settings.json' });
    expect(chooseImplementers(own, 'claude')).toMatchObject({ candidates: [{ cli: 'claude' }], source: 'defaults' });
    expect(chooseReviewers(own, 'claude').map(formatCandidate)).toEqual(['claude', 'codex']);
  });
});

test('the published schema matches the settings; scripts/settings-schema.ts writes it anew', () => {
  const { properties } = JSON.parse(readFileSync('media/settings.schema.json', 'utf8'));
  expect(properties).toEqual(z.toJSONSchema(settingsSchema, { io: 'input', target: 'draft-7' }).properties);
});
