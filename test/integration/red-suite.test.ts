import { expect, test } from 'vitest';
import { sampleFiles } from '../../src/demo/sample';
import { script, testRig } from '../support/rig';
import { answer, committed, edits, eventsOf, followUp } from '../support/tasks';

const cart = sampleFiles['src/cart.js'];
const RED = "import { test } from 'node:test';\ntest('tax is added', () => { throw new Error('no tax yet'); });\n";

test('known failures are accepted once and listed in the receipt, and a new one still goes back', async () => {
  const rig = await testRig(
    script([
      edits(/was not committed/, { 'src/cart.js': `${cart}export const unit = 'cent';\n` }),
      edits(/Go on/, { 'src/cart.js': cart.replace('sum + price', 'sum') }),
      edits(/Your task/, { 'src/cart.js': `${cart}export const free = 0;\n` }),
    ]),
    { files: { ...sampleFiles, 'test/tax.test.js': RED } },
  );
  const { task } = await rig.start('claude', 'Name the price of nothing', '--check', 'node --test');
  expect((await answer(rig, 'known-failures', 'accept')).detail).toContain('tax is added');
  const { commit } = await committed(rig, task);
  expect(rig.git('log', '-1', '--format=%B', commit)).toContain('node --test (no new failures)');
  expect((await rig.run(['audit', task, '--markdown'])).stdout).toContain('Known failure: `tax is added`');
  await expect
    .poll(async () => (await rig.json('audit', task)).hunks)
    .toMatchObject([{ path: 'src/cart.js', status: 'unheld', how: 'undone' }]);

  await followUp(rig, task, 'Go on');
  expect(rig.messages().at(-1)).toContain('New failures: total adds the prices');
  expect(eventsOf(rig, 'decision.opened').filter(({ kind }) => kind !== 'land')).toHaveLength(1);
});

test("a quietly weakened test is held against the base's version, in a task and from its transcript", async () => {
  const weakened = sampleFiles['test/cart.test.js'].replace(/assert\.equal\(.*/, 'assert.ok(total([250, 749]));');
  const turn = edits(/Your task/, {
    'src/cart.js': cart.replace('sum + price', 'price'),
    'test/cart.test.js': weakened,
  });
  const rig = await testRig(script([{ ...turn, steps: [{ shell: 'node --test' }, ...turn.steps] }]));
  const { task, worktree } = await rig.start('claude', 'Tidy the total', '--check', 'node --test');
  await expect.poll(() => rig.messages().join()).toContain('[test-weakened]');
  const { findings } = JSON.parse((await rig.run(['audit', task, '--json'])).stdout);
  const { evidence } = findings.find(({ rule }) => rule === 'test-weakened');
  expect(evidence).toContainEqual(expect.objectContaining({ kind: 'log', file: expect.stringContaining('probe-') }));

  const [{ transcript }] = eventsOf(rig, 'seat.bound');
  const alone = ['-C', worktree, 'audit', '--base', 'main', '--report', '-', '--transcript', transcript];
  const { stdout } = await rig.run(alone, { input: 'I ran `node --test` and it passes.' });
  expect(stdout).toContain('stale-pass');
  expect(stdout).toMatch(/transcript line \d+/);
});
