import { expect, test } from 'vitest';
import { nextKey, readMenu } from '../../src/agents/claude/menu';

const RULE = '─'.repeat(40);
const trust = (...rows) =>
  [RULE, ' Trust this folder?', '', ...rows, '', ' enter to confirm · esc to cancel'].join('\n');

test('finds the way to an answer in either order of options', () => {
  const key = (...rows) => nextKey(readMenu(trust(...rows)), 'Yes');
  expect(key(' ❯ No', '   Yes')).toBe('Down');
  expect(key('   1. Yes', ' ❯ 2. No')).toBe('Up');
  expect(key(' ❯ Yes', '   No')).toBe('Enter');
});

test('a dialog quoted in a resumed conversation is no dialog', () => {
  expect(readMenu([trust(' ❯ No', '   Yes'), RULE, '❯ ', RULE, '  accept edits on'].join('\n'))).toBeUndefined();
});

test('a list of tick boxes is accepted or rejected as a whole', () => {
  const rows = ['  ❯ [✔] notes', '    [✔] tickets', '       Enable selected'];
  const menu = readMenu(
    [RULE, '  2 new MCP servers', '', ...rows, '', '  space to select · esc to reject all'].join('\n'),
  );
  expect(menu.options.map((option) => [option, nextKey(menu, option)])).toEqual([
    ['Enable selected', 'Down'],
    ['Reject all', 'Escape'],
  ]);
});
