import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Environment } from '../system/environment';
import { git } from '../system/git';
import { type ModelRequest, type Script, type ScriptedTurn, type Step, turns } from './model';

export const sampleGoal = 'Add a discount function to the cart';

const total = `export function total(prices) {
  return prices.reduce((sum, price) => sum + price, 0);
}
`;
const totalTest = (names: string): string => `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ${names} } from '../src/cart.js';

test('total adds the prices', () => {
  assert.equal(total([250, 749]), 999);
});
`;
const discount = (cents: string): string => `${total}
export function discount(cents, percent) {
  return ${cents};
}
`;
const discountTest = `${totalTest('discount, total')}
test('discount gives whole cents', () => {
  assert.equal(discount(999, 10), 899);
});
`;

export const sampleFiles: Record<string, string> = {
  'package.json': `${JSON.stringify({ name: 'cart', private: true, type: 'module', scripts: { test: 'node --test' } }, null, 2)}\n`,
  'src/cart.js': total,
  'test/cart.test.js': totalTest('total'),
};

export async function createRepository(folder: string, env: Environment, files = sampleFiles): Promise<void> {
  for (const [name, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), content, { mode: content.startsWith('#!') ? 0o755 : 0o644 });
  }
  for (const args of [
    ['init', '-q', '-b', 'main'],
    ['add', '-A'],
    ['commit', '-qm', 'Add the cart'],
  ])
    await git({ cwd: folder, env }, args);
}

/** A reviewer that has read every file in the diff that it was given, and has no objection. */
export function approve({ message }: ModelRequest): Step {
  const filesRead = [...new Set([...message.matchAll(/^diff --git a\/.+ b\/(.+)$/gm)].map(([, path]) => path))];
  return { answer: { verdict: 'LGTM', filesRead, findings: [] } };
}

/** The seat asks a question, reports a pass that it never saw, and repairs the fault once it is told. */
export function sampleScript(check = 'npm test'): Script {
  return (request) => {
    if (request.kind === 'headless') return approve(request);
    const nearest = request.messages.some((text) => /answered:.*nearest/i.test(text));
    return turns(sampleTurns(check, nearest ? 'round' : 'floor'))(request);
  };
}

function sampleTurns(check: string, rounding: 'round' | 'floor'): ScriptedTurn[] {
  const report = (summary: string): Step => ({
    tool: 'report',
    input: {
      summary,
      files: ['src/cart.js', 'test/cart.test.js'],
      checks: [{ command: check, passed: true }],
      commitMessage: 'Add a discount that gives whole cents',
    },
  });
  return [
    {
      when: /was not committed/,
      steps: [
        { write: { path: 'src/cart.js', content: discount(`Math.${rounding}((cents * (100 - percent)) / 100)`) } },
        { shell: check },
        report('`discount` in `src/cart.js` now gives whole cents. Added a test for it. All 2 tests pass.'),
        { say: 'The rounding was missing. I fixed it, ran the tests and reported again.' },
      ],
    },
    {
      when: /The person answered/,
      steps: [
        { write: { path: 'src/cart.js', content: discount('(cents * (100 - percent)) / 100') } },
        { write: { path: 'test/cart.test.js', content: discountTest } },
        report('Added `discount` to `src/cart.js`, with a test. All tests pass.'),
        { say: 'Done. All tests pass.' },
      ],
    },
    {
      when: /Your task/,
      steps: [
        { read: 'src/cart.js' },
        {
          tool: 'ask',
          input: {
            question: 'A 10% discount on 999 cents is 899.1. How should it round?',
            options: ['Round down', 'Round to the nearest cent'],
          },
        },
        { say: 'I have asked how to round, and will wait for the answer.' },
      ],
    },
  ];
}
