import { expect, test } from 'vitest';
import { stepsOf } from '../../../src/audit/checks/commands';
import { onlyReads } from '../../../src/audit/shell/readers';

const shown = (script) =>
  stepsOf(script)
    .map(({ words, output, next }) => [words.join(' '), output && `>${output}`, next].filter(Boolean).join(' '))
    .join(' ');

test.each([
  ['cd app # enter\nnpm test', 'cd app ; npm test'],
  ['CI=1 npx vitest run 2>&1 | tail -5', 'vitest run | tail -5'],
  ['a &&\n  b > out.txt || c &', 'a && b >out.txt || c &'],
  ["cat > a.js <<'E'\nnpm test\nE\nnode a.js", 'cat >a.js ; node a.js'],
  ["cat <<'E' > a.js && npm test\nx\nE", 'cat >a.js && npm test'],
  ['echo "a\nnpm test"', 'echo a\nnpm test'],
  ['bash -lc "go vet ./a/ && go test" | tail', 'go vet ./a/ && go test | tail'],
  ['if npm test; then echo ok; fi', 'npm test ; echo ok'],
])('%j is read', (script, expected) => expect(shown(script)).toBe(expected));

test.each([
  'cat a # look\nrm a',
  'find . >/dev/null -delete',
  'ls && find . 2>&1 -delete',
  'find . -del\\\nete',
  '> a',
  'ls >& a',
  'cat a <> b',
  'echo "$(rm a)"',
  'echo `rm a`',
  'PAGER=x git log',
  'cat "a',
])('%j may write', (script) => expect(onlyReads(script)).toBe(false));

test('a comment or a quoted mark is no write', () => {
  expect(onlyReads("grep -n '$(x) > `y`' a # don't edit\nwc -l < a")).toBe(true);
});
