import { existsSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { clis, cliTitles } from '../../src/core/candidate';
import { turns } from '../../src/demo/model';
import { sampleScript } from '../../src/demo/sample';
import { type Editor, startEditor, stopAfterAll } from '../support/editor';
import { untilItHolds } from '../support/editor-window';
import { rigGitHub } from '../support/github';
import { writeFiles } from '../support/repository';
import { createRig, type Rig } from '../support/rig';
import { read } from '../support/tasks';

const colour = turns([
  { when: /Choose/, steps: [{ question: { question: 'Which colour?', options: ['Red', 'Blue'] } }] },
]);
const play = (request) =>
  (request.kind === 'chat' && /Choose a/.test(request.message) ? colour : sampleScript())(request);

let rig: Rig;
let editor: Editor;
let hub: Awaited<ReturnType<typeof rigGitHub>>;
const task = (cli: string, state = '', window = editor) =>
  window.treeItem(new RegExp(`^${cli} discount, ${state}`, 'i'));
const card = (cli: string) => editor.webview.getByRole('article').filter({ hasText: `${cli} discount` });
const told = (cli: string) => rig.model.requests.findLast((each) => each.cli === cli && each.kind === 'chat').message;

// Each test goes on from the one before.
beforeAll(async () => {
  rig = await createRig(play);
  hub = await rigGitHub(rig);
  writeFiles(rig.home.home, { '.profile': `export PATH='${rig.env.PATH}'\n` });
  editor = await startEditor({ folder: rig.root, env: rig.env, settings: { 'pairWatch.notifications': false } });
});
stopAfterAll(() => ({ editor, rig }));

test('two windows each start a task, and both show both, also after a reload', async () => {
  const windows = [editor, await editor.newWindow(rig.root)] as Editor[];
  const inBoth = (act: (window: Editor, cli: string) => Promise<unknown>) =>
    Promise.all(windows.map((window, index) => act(window, clis[index])));
  await inBoth((window, cli) => window.startTask(`${cli} discount`, /Agent/, cliTitles[cli]));
  await inBoth(async (window, cli) => {
    await window.terminal.getByText('will wait for the answer').waitFor();
    expect(await window.page.locator('.tab .label-name').allTextContents()).toEqual([`${cli} discount`]);
    if (window === editor) await window.reload();
    await window.showSidebar();
    for (const each of clis) await task(each, 'needs your answer', window).waitFor();
  });
  await windows[1].page.close();
  expect((await rig.json('status')).seats.map(({ cli }) => cli).sort()).toEqual([...clis]);
});

test("a question from Codex's own tool is answered in the panel", async () => {
  await rig.json('send', 'codex-discount', 'Choose a colour');
  await card('codex').getByRole('button', { name: 'Blue' }).click();
  await expect.poll(() => told('codex')).toContain('Answer: Blue');
});

test('each answer leads to a false report, which is caught and repaired', async () => {
  await editor.screenshot('story-question');
  for (const cli of clis) await card(cli).getByRole('button', { name: 'Round down' }).click();
  for (const cli of clis) {
    await task(cli, 'ready to land').waitFor();
    expect(told(cli)).toMatch(/was not committed.*npm test/s);
  }
  await editor.treeItem('Audit ✓ · Checks ✓ · Review ✓').first().waitFor();
  await editor.screenshot('story-committed');
});

test('a branch is kept, and then opened as a pull request', async () => {
  const land = async (state: string, how: RegExp) => {
    // A button that is pressed while the editor redraws its row asks which task is meant.
    await untilItHolds(async (limit) => {
      if (await editor.page.getByPlaceholder('Which task?').isVisible()) await editor.page.keyboard.press('Escape');
      await editor.press(task('codex', state), 'Land');
      await editor.page.locator('.quick-input-title', { hasText: 'Land: codex discount' }).waitFor(limit);
    });
    await editor.pick(how);
  };
  const main = rig.git('rev-parse', 'main');
  await land('ready to land', /Keep the branch/);
  await task('codex', 'branch kept').waitFor();

  hub.checks[rig.git('rev-parse', 'pair-watch/codex-discount')] = [{ name: 'test', conclusion: 'success' }];
  await land('branch kept', /Open a pull request/);
  await editor.notification('The pull request for “codex discount” is open').waitFor();
  await task('codex', 'pull request opened').waitFor();
  await editor.treeItem(/^#1 open.*CI passed/).waitFor();
  await editor.screenshot('story-pull-request');
  expect(hub.git('shop/cart', 'show', 'pair-watch/codex-discount:src/cart.js')).toContain('Math.floor');
  expect(hub.items[0].body).toContain('## Pair Watch receipt');
  expect(rig.git('rev-parse', 'main')).toBe(main);
});

test('a task is merged', async () => {
  await editor.press(task('claude', 'ready to land'), 'Land');
  await editor.pick(/Merge/);
  await task('claude', 'landed').waitFor();
  expect(read(rig.root, 'src/cart.js')).toContain('Math.floor');
});

test.each(clis.toReversed())(
  "%s: Retire closes its tab and no other seat's, and Restore brings it all back",
  async (cli) => {
    const other = clis.find((each) => each !== cli);
    const done = (of) => task(of, '(landed|pull request)');
    const tab = (of) => editor.page.getByRole('tab', { name: `${of} discount` });
    const { worktree } = (await rig.json('status')).tasks.find(({ id }) => id === `${cli}-discount`);
    for (const each of [other, cli]) {
      await editor.press(done(each), 'Open Seat Terminal');
      await tab(each).and(editor.page.locator('.active')).waitFor();
    }
    await editor.press(done(cli), 'Retire');
    await tab(cli).waitFor({ state: 'detached' });
    await expect.poll(() => existsSync(worktree)).toBe(false);
    await editor.terminal.getByText('The rounding was missing').waitFor();
    expect((await rig.json('status')).seats.find((seat) => seat.cli === other).status).toBe('idle');

    const retired = editor.treeItem(/^Retired/);
    if ((await retired.getAttribute('aria-expanded')) === 'false') await retired.click();
    await editor.press(task(cli, 'retired'), 'Restore');
    await tab(cli).and(editor.page.locator('.active')).waitFor();
    await editor.terminal.getByText('The rounding was missing').waitFor();
    await rig.until(({ seats }) => seats.every(({ status }) => status === 'idle'));
    expect(read(worktree, 'src/cart.js')).toContain('Math.floor');
  },
);
