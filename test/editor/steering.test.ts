import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { type Editor, startEditor, stopAfterAll } from '../support/editor';
import { createRig, type Rig, report, script, write } from '../support/rig';

const single = script([
  { when: /Write the note/, steps: [write('src/note.js', '1;\n'), report(['src/note.js'])] },
  { when: /Take a note/, steps: [{ shell: 'sleep 600' }] },
]);
const play = (request) => {
  if (request.kind === 'headless' || request.messages[0].includes('Take a note')) return single(request);
  const firstTurn = request.cli === 'claude' && request.message.includes('iteration 1 of');
  const steps = firstTurn ? [write('NOTES.md', '# Notes\n'), report(['NOTES.md'])] : [];
  return steps[request.step] ?? { say: `Greetings from ${request.cli}.` };
};

let rig: Rig;
let editor: Editor;
let worktree: string;
const row = () => editor.treeItem(/^Take a note,/);

beforeAll(async () => {
  rig = await createRig(play);
  rig.git('branch', 'next');
  rig.write({ 'src/draft.js': '2;\n' });
  editor = await startEditor({
    folder: rig.root,
    env: rig.env,
    settings: { 'files.autoSave': 'off' },
    builtIns: ['git', 'git-base'],
  });
  await editor.showSidebar();
});
stopAfterAll(() => ({ editor, rig }));

test("Start Task's options reach the seat, which can be interrupted and held", async () => {
  await editor.command('Pair Watch: Start Task');
  await editor.page.getByPlaceholder('What should be done?').fill('Take a note');
  await editor.row('Enter to start').waitFor();
  for (const label of [/Agent/, 'Claude Code', /Effort/, 'high', /Base/, 'next', /Uncommitted changes/])
    await editor.pick(label);
  await editor.row('included').waitFor();
  await editor.pick(/Model/);
  await editor.enter(/A model of/, 'my-model');
  await editor.pick(/Scope/);
  await editor.enter(/Folders or globs/, 'src, docs');
  await editor.pick('Enter to start');

  const { tasks, seats } = await rig.until((overview) => overview.seats[0]?.activity && overview);
  ({ worktree } = tasks[0]);
  expect([seats[0].candidate, tasks[0].baseBranch]).toEqual(['claude:my-model(high)', 'next']);
  expect(existsSync(join(worktree, 'src/draft.js'))).toBe(true);
  expect(rig.messages()[0]).toContain('Change only:\n- src\n- docs');

  await editor.terminal.getByText('sleep 600').first().waitFor();
  await editor.contextMenu(row(), 'Interrupt Seat');
  await rig.until((overview) => overview.tasks[0].paused);
  await editor.contextMenu(row(), 'Hold Automatic Messages');
  await editor.treeItem(/held/).waitFor();
  await editor.contextMenu(row(), 'Release Automatic Messages');
  await rig.until((overview) => !overview.seats[0].held);
  await editor.contextMenu(row(), 'Edit Contract');
  await editor.page.locator('.tab', { hasText: 'TASK.md' }).waitFor();
});

test('text that is typed and not saved reaches the seat, whose work is then squashed, and Retire saves it', async () => {
  const { page } = editor;
  const file = join(worktree, 'src/draft.js');
  const openDraft = async () => {
    await editor.command('Go to File...');
    await editor.input.fill(file);
    await editor.pick('draft.js');
    await page.locator('.view-line', { hasText: /^2;$/ }).click();
  };
  await openDraft();
  await page.keyboard.insertText('UNSAVED');
  await expect.poll(async () => (await rig.json('sync', 'status')).sessions[0].pending).toEqual(['src/draft.js']);
  await rig.json('send', 'take-a-note', 'Write the note');
  await expect.poll(() => JSON.stringify(rig.model.requests)).toMatch(/not saved yet.*\+2;UNSAVED/);
  expect(readFileSync(file, 'utf8')).toBe('2;\n');
  await editor.command('View: Revert and Close Editor');

  await editor.press(editor.treeItem(/, Ready to land/), 'Land');
  await editor.pick(/Squash/);
  await editor.treeItem(/^Take a note, Landed/).waitFor();
  expect(rig.git('diff', '--name-only', 'main', 'next')).toBe('src/draft.js\nsrc/note.js');

  const [opened] = await Promise.all([
    page.context().waitForEvent('page'),
    editor.contextMenu(row(), 'Open Worktree in New Window'),
  ]);
  expect(decodeURIComponent(opened.url())).toContain(worktree);
  await opened.close();

  await openDraft();
  await page.keyboard.insertText('KEPT');
  await editor.press(row(), 'Retire');
  await rig.phase('take-a-note', 'retired');
  expect(rig.git('show', 'refs/pair-watch/take-a-note/retired-1:src/draft.js')).toBe('2;KEPT');
});

test('a loop and a duet start from the palette, and a reload leaves the duet as it was', async () => {
  const { page } = editor;
  const shows = (text) => page.locator('.xterm-rows', { hasText: text }).first().waitFor();
  await editor.command('Pair Watch: Start Loop');
  await page.getByPlaceholder(/take turns/).fill('Write the notes');
  await editor.row('Enter to start').waitFor();
  await editor.pick(/Checklist/);
  await page.getByPlaceholder(/What must be done/).press('Escape');
  await editor.pick('Enter to start');
  await editor.treeItem('Write the notes, Ready to land').waitFor();
  await editor.screenshot('pairs-loop');
  await rig.json('retire', 'write-the-notes');

  await editor.command('Pair Watch: Start Duet');
  await page.locator('.xterm-rows.xterm-focus', { hasText: 'duet>' }).waitFor();
  await page.keyboard.type('@both Hello\n');
  await shows('Greetings from claude');
  await shows('Greetings from codex');
  await page.keyboard.type('/watch\n');
  await editor.treeItem(/Relaying mentions/).waitFor();
  await editor.screenshot('pairs-duet');
  await page.keyboard.type('/focus codex\n');
  await page.locator('.editor-group-container.active .tab.active', { hasText: 'Codex' }).waitFor();

  const groups = () =>
    page
      .locator('.editor-group-container')
      .evaluateAll((all) =>
        all.map((group) => [
          group.offsetWidth,
          group.offsetHeight,
          ...[...group.querySelectorAll('.tab')].map((tab) => [tab.textContent, tab.ariaSelected]),
        ]),
      );
  const before = await groups();
  await editor.reload();
  await expect.poll(groups).toEqual(before);
  await editor.command('Pair Watch: Start Duet');
  await editor.pick(/Reopen/);
  await page.locator('.xterm-rows.xterm-focus', { hasText: 'duet>' }).waitFor();
  expect(await page.locator('.tab', { hasText: 'Console' }).count()).toBe(1);
});

test("a task's worktree is closed in Source Control, and can be reopened", async () => {
  await editor.command('Git: Reopen Closed Repositories...');
  await editor.row(/duet/).first().waitFor();
});
