import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { testEditor } from '../support/editor';
import { report, script, testRig, write } from '../support/rig';

test("Start Task's options reach the seat, which can be interrupted, held, redirected and squashed", async () => {
  const rig = await testRig(
    script([
      { when: /Write the note/, steps: [write('src/note.js', '1;\n'), report(['src/note.js'])] },
      { when: /Your task/, steps: [{ shell: 'sleep 600' }] },
    ]),
  );
  rig.git('branch', 'next');
  rig.write({ 'src/draft.js': '2;\n' });
  const editor = await testEditor({ folder: rig.root, env: rig.env });
  const { page } = editor;
  const enter = async (placeholder, text) => {
    await page.getByPlaceholder(placeholder).fill(text);
    await page.keyboard.press('Enter');
  };
  await editor.showSidebar();

  await editor.command('Pair Watch: Start Task');
  await page.getByPlaceholder('What should be done?').fill('Take a note');
  for (const label of [/Agent/, 'Claude Code', /Effort/, 'high', /Base/, 'next', /Uncommitted changes/, /Model/])
    await editor.pick(label);
  await enter(/A model of/, 'my-model');
  await editor.pick(/Scope/);
  await enter(/Folders or globs/, 'src, docs');
  await editor.row('src, docs').waitFor();
  await page.keyboard.press('Enter');

  const { tasks, seats } = await rig.until((overview) => overview.seats[0]?.activity && overview);
  expect([seats[0].candidate, tasks[0].baseBranch]).toEqual(['claude:my-model(high)', 'next']);
  expect(existsSync(join(tasks[0].worktree, 'src/draft.js'))).toBe(true);
  expect(rig.messages()[0]).toContain('Change only:\n- src\n- docs');

  const row = editor.treeItem(/^take-a-note,/);
  await editor.contextMenu(row, 'Interrupt Seat');
  await rig.until((overview) => overview.tasks[0].paused);
  await editor.contextMenu(row, 'Hold Automatic Messages');
  await editor.treeItem(/held/).waitFor();
  await editor.contextMenu(row, 'Release Automatic Messages');
  await rig.until((overview) => !overview.seats[0].held);
  await editor.contextMenu(row, 'Edit Contract');
  await page.locator('.tab', { hasText: 'TASK.md' }).waitFor();

  await rig.json('send', 'take-a-note', 'Write the note');
  await editor.press(editor.treeItem(/ready to land/), 'Land');
  await editor.pick(/Squash/);
  await rig.phase('take-a-note', 'landed');
  expect(rig.git('diff', '--name-only', 'main', 'next')).toBe('src/draft.js\nsrc/note.js');

  const [opened] = await Promise.all([
    page.context().waitForEvent('page'),
    editor.contextMenu(row, 'Open Worktree in New Window'),
  ]);
  expect(decodeURIComponent(opened.url())).toContain(tasks[0].worktree);
});
