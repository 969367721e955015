import { describe, expect, test } from 'vitest';
import { findQuote } from '../../src/watcher/workflows/chat/quote';
import { couldChange } from '../../src/watcher/workflows/chat/read-only';
import { parseRequest } from '../../src/watcher/workflows/chat/request';

describe("a lead's request", () => {
  test.each(['—', '–', '--', '-'])('takes options after %s', (dash) => {
    const read = (options: string) => parseRequest(`Fix the cart ${dash} ${options}`, 'claude');
    expect(read('implementer: opus(high)')).toEqual({ goal: 'Fix the cart', implementer: 'claude:opus(high)' });
    expect(read('peer: Codex CLI')).toEqual({ goal: 'Fix the cart', implementer: 'codex' });
    expect(read('seat: my other-chat')).toEqual({ goal: 'Fix the cart', seat: 'my other-chat' });
    expect(read(`peer: Codex CLI ${dash} implementer: local-7(low)`).implementer).toBe('codex:local-7(low)');
  });

  test("finds a model's CLI by its name, and otherwise keeps the lead's", () => {
    const chosen = (written: string) => parseRequest(`Go --implementer: ${written}`, 'codex').implementer;
    expect(['sonnet', 'claude-opus-5(max)', 'claude', 'local-7'].map(chosen)).toEqual([
      'claude:sonnet',
      'claude:claude-opus-5(max)',
      'claude',
      'codex:local-7',
    ]);
  });

  test('leaves the rest of the goal as it is', () => {
    const goal = 'Rename window-seat: it is unclear - see peer-to-peer: notes';
    expect(parseRequest(goal, 'claude')).toEqual({ goal });
    expect(parseRequest('One\r\n- peer: codex\r\nTwo', 'claude').goal).toBe('One\nTwo');
  });

  test.each([
    ['— peer: Gemini', 'is not a peer'],
    ['— seat:', 'exactly one value'],
    ['— peer: codex — peer: claude', 'exactly one value'],
    ['— peer: Codex CLI — implementer: opus', 'cannot run opus'],
    ['— implementer: opus(huge)', 'no effort'],
    ['— seat: mine — implementer: opus', 'keeps its own model'],
  ])('refuses %s', (options, error) => {
    expect(() => parseRequest(`Go ${options}`, 'claude')).toThrow(error);
  });
});

describe('a quotation', () => {
  const found = (text: string, quote: string) => findQuote([{ id: 'm', text }], 'd2', quote)[0]?.text;

  test.each([
    ['Merge.', 'Merge', 'Merge.'],
    ['Looks good. Merge', 'Merge', 'Merge'],
    ['d1: squash; d2: merge', 'merge', 'merge'],
    ['d1 squash, d2 merge', 'd2 merge', 'merge'],
    ['d1: no\r\nd2: Keep it. We need it.', 'Keep it. We need it.', 'Keep it. We need it.'],
  ])('is found in %j', (text, quote, words) => {
    expect(found(text, quote)).toBe(words);
  });

  test.each([
    ['do not merge', 'merge'],
    ['merge? I am not sure', 'merge'],
    ['d1: merge', 'merge'],
    ['d1: fine. merge', 'd2: merge'],
    ['d2:', ''],
  ])('is not found in %j', (text, quote) => {
    expect(found(text, quote)).toBeUndefined();
  });
});

describe('a lead', () => {
  const refused = (label: string) => couldChange({ id: '', kind: 'shell', label, paths: [] }, ['/repo']);

  test.each([
    'git -C ../x --no-pager log --oneline -5 | head',
    'rg -n "a > b" src/*.ts 2>/dev/null || true',
    "sed -n '1,80p' a.ts\nls -la",
    'find . -name "*.ts" | sort | wc -l',
    'git branch --show-current && git status --short',
  ])('may run %j', (command) => expect(refused(command)).toBe(false));

  test.each([
    'echo a > b',
    'cat a >> b',
    'ls\nrm a',
    'ls # list\nrm a',
    'echo "$(rm a)"',
    'sed -i s/a/b/ c',
    'sed -n 1p -i c',
    'find . -delete',
    'sort -o a a',
    'git commit -am x',
    'git branch -D main',
    'git diff --output=a',
    'npm test',
    'pair-watch audit --base main --check "rm a"',
    'cat a | tee b',
  ])('may not run %j', (command) => expect(refused(command)).toBe(true));

  test('may edit only outside the repository', () => {
    const edit = (path: string) => couldChange({ id: '', kind: 'edit', label: '', paths: [path] }, ['/repo']);
    expect(['/repo/new/a.ts', '/repo-notes/plan.md'].map(edit)).toEqual([true, false]);
  });
});
