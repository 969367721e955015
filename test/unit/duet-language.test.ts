import { expect, test } from 'vitest';
import { complete, parseCommand } from '../../src/cli/duet/language';
import { mentions } from '../../src/watcher/workflows/duet/mentions';

test.each([
  ['@both a\nb', { action: { type: 'say', to: ['claude', 'codex'], text: 'a\nb' } }],
  ['@relay codex>claude Check it', { action: { type: 'relay', from: 'codex', prompt: 'Check it' } }],
  ['/converse Tabs', { action: { rounds: 10, topic: 'Tabs' } }],
  ['/converse 2 3 spaces', { action: { rounds: 2, topic: '3 spaces' } }],
  ['/snap codex 5', { type: 'snap', cli: 'codex', lines: 5 }],
])('the console reads %j', (line, command) => {
  expect(parseCommand(line)).toMatchObject(command);
});

test.each([
  ['@claud hi', /is not a command/],
  ['/converse 3', /Write \/converse \[N\] TOPIC/],
  ['@relay claude>claude', /Write @relay/],
  ['@codex', /Write @codex TEXT/],
])('the console refuses %j', (line, message) => {
  expect(() => parseCommand(line)).toThrow(message);
});

test('commands and their arguments are completed', () => {
  expect(complete('/s')[0]).toEqual(['/stop ', '/status ', '/snap ']);
  expect(complete('@relay co')[0]).toEqual(['@relay codex>claude ']);
});

test.each([
  ['What do you think, @codex?', true],
  ['- **@Codex** should look', true],
  ['Use `@codex` here', false],
  ['```\n@codex\n```', false],
  ['Install @codex/sdk', false],
  ['Mail me@codex.example', false],
])('%j mentions Codex: %s', (reply, expected) => {
  expect(mentions(reply, 'codex')).toBe(expected);
});
