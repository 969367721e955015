import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { createRepository } from '../../src/demo/sample';
import { type Editor, installedExtension, startEditor, stopAfterAll } from '../support/editor';
import { untilItHolds } from '../support/editor-window';
import { createRig, type Rig, report, script, write } from '../support/rig';

const lines = Array.from({ length: 300 }, (_, index) => `Entry ${index + 1} of the history.`);
const ask = (question: string, options: string[]) => ({ tool: 'ask', input: { question, options } });
const play = script([
  { when: /first line\s+second line/, steps: [{ say: 'Got both lines.' }] },
  { when: /Still there/, steps: [{ say: 'Yes, I am here.' }] },
  {
    when: /Explain the totals/,
    steps: [
      write('src/cart.js', "// The seat's own copy.\nexport const total = 0;\n"),
      ask('Should totals include tax?', ['Yes', 'No']),
      { say: `${lines.join('\n\n')}\n\nsrc/cart.js:2` },
    ],
  },
  { when: /Migrate the orders/, steps: [ask('Drop the old orders table?', ['Drop it', 'Keep it']), { say: 'Asked.' }] },
  { when: /Document the cart/, steps: [write('README.md', '# Cart\n'), report(['README.md']), { say: 'Reported.' }] },
]);

let rig: Rig;
let editor: Editor;
let extensions: string;
let totals: { task: string; seat: string; worktree: string };
const task = (goal: string, state = '') => editor.treeItem(new RegExp(`^${goal}[^,]*, ${state}`, 'i')).first();

// One window serves the whole file, and each test goes on from the one before.
beforeAll(async () => {
  rig = await createRig(play);
  extensions = join(rig.home.root, 'extensions');
  const installed = (await installedExtension()).extensions;
  cpSync(installed, extensions, { recursive: true, filter: (file) => !file.endsWith('extensions.json') });
  editor = await startEditor({
    folder: rig.root,
    env: rig.env,
    extensions,
    settings: { 'terminal.integrated.confirmOnKill': 'never' },
  });
  await editor.showSidebar();
  await editor.page.getByText('Run Demo', { exact: true }).waitFor();
});
stopAfterAll(() => ({ editor, rig }));

test('tasks started outside the window appear, and one key goes through what needs the person', async () => {
  const { page } = editor;
  totals = await rig.start('claude', 'Explain the totals on the receipt');
  await task('Explain', 'needs your answer').waitFor();
  await Promise.all([
    rig.start('claude', 'Document the cart', '--check', 'sleep 600'),
    rig.start('codex', 'Migrate the orders to the new schema'),
  ]);
  await task('Migrate', 'needs your answer').waitFor();
  await task('Document', 'verifying').waitFor();
  await page.locator('.statusbar-item', { hasText: '2 need you · 1 working' }).waitFor();
  await expect.poll(() => editor.icon.getAttribute('aria-label')).toContain('2 need you');

  await editor.press(task('Explain'), 'Open Seat Terminal');
  await editor.terminal.getByText('Entry 300').waitFor();
  const focused = editor.webview.locator('article:focus-within');
  for (const question of ['include tax', 'old orders table']) {
    await page.keyboard.press('Control+Alt+j');
    await focused.getByText(question).waitFor();
  }
  await editor.screenshot('seats');
  await editor.resizeSidebar(200);
  const screens = async () =>
    [await editor.terminal.innerText(), rig.screen(totals.seat)].map((text) => text.replace(/\s+/g, ' ').trim());
  await expect.poll(screens).toSatisfy(([shown, real]) => shown === real);
  await editor.screenshot('seats-narrow');
  await editor.resizeSidebar(340);
});

test('a running check is cancelled, and the gate is overridden with a reason', async () => {
  await editor.press(task('Document', 'verifying'), 'Cancel Running Step');
  await task('Document', '(idle|waiting)').waitFor();
  const contract = join(rig.root, '_ai/tasks/document-the-cart/TASK.md');
  writeFileSync(contract, readFileSync(contract, 'utf8').replace('sleep 600', 'exit 1'));
  await editor.contextMenu(task('Document'), 'Hold Automatic Messages');
  await task('Document').locator('.monaco-tl-twistie').click();
  await editor.treeItem(/^Claude Code, .*held/).waitFor();
  await editor.press(task('Document'), 'Verify Now');
  await editor.treeItem(/Checks ✗/).waitFor();
  await task('Document', 'verifying').waitFor({ state: 'detached' });
  await editor.contextMenu(task('Document'), 'Override Gate');
  await editor.enter('Reason', 'Only words changed');
  await editor.pick('Do not commit');
  await editor.contextMenu(task('Document'), 'Override Gate');
  expect(await editor.page.getByPlaceholder('Reason').inputValue()).toBe('Only words changed');
  await editor.input.press('Enter');
  await editor.pick('Commit with this reason');
  await task('Document', 'committed, not passed').waitFor();
  expect(rig.git('log', '-1', 'pair-watch/document-the-cart')).toContain('Only words changed');
  await editor.contextMenu(task('Document'), 'Show Timeline');
  await editor.review.getByRole('region', { name: 'Timeline' }).getByText('Only words changed').first().waitFor();
  await editor.review.getByRole('heading', { name: 'Committed by override' }).waitFor();
  await editor.screenshot('timeline');
  await editor.command('View: Close Editor');
});

test("after an update and a reload, terminals have their places, sizes and history, and a seat's has its keys and links", async () => {
  const { page, terminal } = editor;
  const before = (await rig.json('status')).watcher.pid;
  const pane = () => rig.tmux('display', '-p', '-t', `=${totals.seat}:`, '#{pane_pid}');
  const seatPid = pane();
  const installed = readdirSync(extensions).find((name) => name.startsWith('pair-watch'));
  const build = join(extensions, installed, 'dist/programs/build.json');
  writeFileSync(build, JSON.stringify({ version: '99.0.0', builtAt: 1 }));
  await editor.command('Pair Watch: Start Lead Chat');
  await editor.pick('Claude Code');
  await editor.enter('What should the seats do?', 'Still there?');
  await terminal.getByText('Yes, I am here').waitFor();
  for (const goal of ['Migrate', 'Explain']) {
    await editor.press(task(goal), 'Open Seat Terminal');
    await page.locator('.tab.active', { hasText: goal }).waitFor();
  }
  const tabs = () => page.locator('.tab .label-name').allTextContents();
  const order = await tabs();
  const { seats } = await rig.json('status');
  const width = (cli) =>
    rig.tmux('display', '-p', '-t', `=${seats.find((seat) => seat.cli === cli).id}:`, '#{pane_width}');

  await editor.reload();
  await expect.poll(tabs).toEqual(order);
  await page.locator('.tab.active', { hasText: 'Explain' }).waitFor();
  await expect.poll(() => width('codex') - width('claude')).toBe(0);
  await page.locator('.tab', { hasText: 'Lead' }).click();
  await terminal.getByText('Yes, I am here').waitFor();
  await page.locator('.tab', { hasText: 'Explain' }).click();
  await terminal.getByText('Entry 300').waitFor();
  expect((await rig.json('status')).watcher.pid).not.toBe(before);
  expect(pane()).toBe(seatPid);

  await page.locator('.terminal-wrapper.active').click();
  await page.keyboard.press('Control+f');
  await untilItHolds(async (limit) => {
    // A tab that has just been given its width is drawn once more, which ends a search.
    for (const text of ['', 'Entry 1 of']) await page.locator('.simple-find-part').getByRole('textbox').fill(text);
    await terminal.getByText('Entry 2 of').waitFor(limit);
  });
  await page.keyboard.press('Escape');

  await page.keyboard.type('first line');
  await page.keyboard.press('Shift+Enter');
  await page.evaluate(() => navigator.clipboard.writeText('second line'));
  await page.keyboard.press('Control+Shift+v');
  await terminal.getByText('second line').waitFor();
  await page.keyboard.press('Enter');
  await terminal.getByText('Got both lines').waitFor();
  expect(rig.messages()).toContain('first line\nsecond line');

  const opened = page.locator('.tab', { hasText: 'cart.js' });
  await untilItHolds(async (limit) => {
    if (await opened.isVisible()) return;
    const { x, y } = await terminal.getByText('src/cart.js:2').last().boundingBox(limit);
    await page.mouse.move(x + 300, y - 30);
    await page.mouse.move(x + 40, y + 5);
    await page.getByText("Open the seat's copy").waitFor(limit);
    await page.keyboard.down('Control');
    await page.mouse.click(x + 40, y + 5);
    await page.keyboard.up('Control');
    await opened.waitFor(limit);
  });
  await page.locator('.view-line', { hasText: /seat's.own.copy/ }).waitFor();
  await page.locator('.statusbar-item', { hasText: 'Ln 2,' }).waitFor();

  await editor.command('View: Close All Editors');
  await terminal.waitFor({ state: 'detached' });
  expect(pane()).toBe(seatPid);
});

test('an open tab follows its seat through a killed watcher, an exit and a resume', async () => {
  await editor.press(task('Explain'), 'Open Seat Terminal');
  await editor.terminal.getByText('Got both lines').waitFor();
  process.kill((await rig.json('status')).watcher.pid, 'SIGKILL');
  rig.tmux('kill-session', '-t', `=${totals.seat}`);
  await editor.terminal.getByText('The seat has exited').waitFor();
  await editor.screenshot('seat-exited');
  await editor.command('Pair Watch: Resume Seat');
  await editor.terminal.getByText('The seat has exited').waitFor({ state: 'detached' });
  await editor.contextMenu(task('Explain', 'waiting for your message'), 'Message Seat');
  await editor.page.locator('.quick-input-title', { hasText: /Message.*Explain/ }).waitFor();
  await editor.input.fill('Still there?');
  await editor.input.press('Enter');
  await editor.terminal.getByText('Yes, I am here').waitFor();
});

test('a task starts from a contract file, shows its set-up, takes in a moved base and runs its app', async () => {
  const { page, terminal } = editor;
  const settings = { setup: 'until [ -e go ]; do sleep 0.1; done; rm go', run: 'cat NEWS' };
  rig.write({
    'pair-watch.settings.json': JSON.stringify(settings),
    'plan.md': '\uFEFF---\r\nscope: [docs]\r\n---\r\nMigrate the orders again\r\n',
  });
  await editor.command('View: Close All Editors');
  await editor.command('Pair Watch: Start Task from Contract File');
  await editor.pick('plan.md');
  await editor.notification('Left out').waitFor();
  await task('Migrate the orders again', '(starting|working)').waitFor();
  const { worktree } = await rig.until(({ tasks }) => tasks.find(({ id }) => id === 'migrate-the-orders-again'));
  writeFileSync(join(worktree, 'go'), '');
  await terminal.getByText('Asked.').waitFor();

  rig.write({ NEWS: 'The base has moved\n', 'pair-watch.settings.json': JSON.stringify({ run: settings.run }) });
  rig.git('add', 'NEWS');
  rig.git('commit', '-m', 'Add news');
  await editor.command('Pair Watch: Update from Base');
  await editor.pick(/orders again/);
  await page.locator('.statusbar-item', { hasText: 'was updated' }).waitFor();
  await editor.command('Pair Watch: Run App');
  await editor.pick(/orders again/);
  await terminal.getByText('The base has moved').waitFor();
});

test("a workspace of a seat's worktree and another repository shows the same tasks, and starts from a selection", async () => {
  const other = join(rig.home.root, 'shop');
  await createRepository(other, rig.env);
  const workspace = join(rig.home.root, 'both.code-workspace');
  writeFileSync(workspace, JSON.stringify({ folders: [{ path: other }, { path: totals.worktree }] }));
  // The editor sometimes opens a new workspace file with none of its folders.
  await untilItHolds(async (limit) => {
    await editor.open(workspace);
    await editor.command('View: Show Explorer');
    await editor.treeItem('shop').waitFor(limit);
  });
  await editor.showSidebar();
  await editor.treeItem(/^cart/).waitFor();
  await task('Explain', '.*this window').waitFor();

  await editor.command('Go to File...');
  await editor.input.fill(join(totals.worktree, 'src/cart.js'));
  await editor.pick('cart.js');
  await editor.page.locator('.view-line', { hasText: /seat's.own.copy/ }).click({ clickCount: 3 });
  await editor.command('Pair Watch: Start Task from Selection');
  await editor.page.getByPlaceholder('What should be done?').fill('Reword this [comment](command:x) $(bug)');
  await editor
    .row(/Repository/)
    .getByText('cart')
    .waitFor();
  await editor.pick('Enter to start');
  await editor.page.getByRole('tab', { name: /Reword/ }).waitFor();
  const { goal } = await rig.until(({ tasks }) => tasks.find(({ id }) => id.startsWith('reword')));
  expect(goal).toMatch(/^Reword this \[comment\]\(command:x\) \$\(bug\)\n\nFrom src\/cart.js, line 1:.*own copy/s);
  await editor.screenshot('multi-root');
});
