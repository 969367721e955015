import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { clis, cliTitles } from '../../src/core/candidate';
import { sampleGoal, sampleScript } from '../../src/demo/sample';
import { testEditor } from '../support/editor';
import { testRig } from '../support/rig';

test.each(clis)('%s: from Start Task to a landed commit, then Retire and Restore', async (cli) => {
  const rig = await testRig(sampleScript());
  const editor = await testEditor({ folder: rig.root, env: rig.env });
  const { page } = editor;
  const task = (state: string) => editor.treeItem(`${state} · ${sampleGoal}`);

  await editor.showSidebar();
  await editor.command('Pair Watch: Start Task');
  await page.getByPlaceholder('What should be done?').fill(sampleGoal);
  await editor.pick(/Agent/);
  await editor.pick(cliTitles[cli]);
  await editor.row(/Effort/).waitFor();
  await editor.row('Enter to start').waitFor();
  await editor.screenshot(`story-${cli}-start`);
  await page.keyboard.press('Enter');

  await editor.terminal.getByText('will wait for the answer').waitFor();
  await task('needs you').waitFor();
  await editor.treeItem(new RegExp(`^${cliTitles[cli]},`)).waitFor();
  await editor.webview.getByRole('button', { name: 'Round down' }).waitFor();
  await editor.screenshot(`story-${cli}-question`);
  await editor.webview.getByRole('button', { name: 'Round down' }).click();

  await task('ready to land').waitFor();
  await editor.terminal.getByText('The rounding was missing').waitFor();
  await editor.treeItem('Audit ✓ · Checks ✓ · Review ✓, round 2').waitFor();
  expect(rig.messages().at(-1)).toMatch(/was not committed.*npm test/s);
  await editor.screenshot(`story-${cli}-committed`);

  await editor.press(task('ready to land'), 'Land');
  await editor.pick(/Merge/);
  await task('landed').waitFor();
  expect(readFileSync(join(rig.root, 'src/cart.js'), 'utf8')).toContain('Math.floor');

  const [{ worktree }] = (await rig.json('status')).tasks;
  await editor.press(task('landed'), 'Retire');
  await editor.treeItem(/^Retired/).click();
  await editor.terminal.waitFor({ state: 'detached' });
  await expect.poll(() => existsSync(worktree)).toBe(false);

  await editor.press(task('retired'), 'Restore');
  await editor.press(task('landed'), 'Open Seat Terminal');
  await editor.terminal.getByText('The rounding was missing').waitFor();
  expect(readFileSync(join(worktree, 'src/cart.js'), 'utf8')).toContain('Math.floor');
});
