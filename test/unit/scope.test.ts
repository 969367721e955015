import { expect, test } from 'vitest';
import { inScope, scopesOverlap } from '../../src/core/scope';

test.each([
  [[], 'a/b.ts', true],
  [['.'], '.github/ci.yml', true],
  [['src'], 'src/a/b.ts', true],
  [['./src/'], 'src/.env', true],
  [['src'], 'src2/a.ts', false],
  [['src/*'], 'src/a/b.ts', false],
  [['src/**/*.ts'], 'src/a.ts', true],
  [['app/[id]/(auth)'], 'app/[id]/(auth)/page.tsx', true],
  [['src', '!src/gen'], 'src/gen/a.ts', false],
  [['!docs'], 'src/a.ts', true],
  [['!docs'], 'docs/a.md', false],
])('%j holds %s: %s', (scope, path, expected) => expect(inScope(scope, path)).toBe(expected));

test.each([
  [[], ['docs'], true],
  [['src'], ['src/a/**'], true],
  [['src/a'], ['src/ab'], false],
  [['src/**/*.ts'], ['src/**/*.css'], false],
  [['**/*.md'], ['docs'], true],
  [['*.md'], ['src/**'], false],
  [['packages/*/src'], ['packages/a/test'], false],
  [['src', '!src/ui'], ['src/ui/**'], false],
  [['{a,b}/**'], ['b/c.ts'], true],
])('%j overlaps %j: %s', (a, b, expected) => {
  expect([scopesOverlap(a, b), scopesOverlap(b, a)]).toEqual([expected, expected]);
});
