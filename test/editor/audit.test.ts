import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { approve, sampleFiles } from '../../src/demo/sample';
import { type Editor, startEditor, stopAfterAll } from '../support/editor';
import { untilItHolds } from '../support/editor-window';
import { writeFiles } from '../support/repository';
import { createRig, type Rig, report, script, write } from '../support/rig';

const cart = (body) =>
  `${sampleFiles['src/cart.js']}\nexport function discount(cents, percent) {\n  return ${body};\n}\n`;
const cartTest = `${sampleFiles['test/cart.test.js'].replace('{ total }', '{ discount, total }')}
test('discount rounds down', () => {
  assert.equal(discount(999, 10), 899);
});
`;
const files = ['src/cart.js', 'test/cart.test.js'];
const REMARK = 'A percent over 100 gives a **negative** price. [Quit](command:workbench.action.quit)';
const reviewer = (request) => ({
  answer: {
    ...approve(request).answer,
    findings: [{ path: 'src/cart.js', line: 6, severity: 'warn', message: REMARK }],
  },
});
const play = script(
  [
    {
      when: /My comments/,
      steps: [
        write('src/cart.js', cart('Math.floor((cents * (100 - percent)) / 100)')),
        { shell: 'npm test' },
        report([...files, 'notizen/größe.md'], { summary: '`discount` now rounds down. All 2 tests pass.' }),
      ],
    },
    { when: /was not committed/, steps: [{ tool: 'ask', input: { question: 'How should it round?' } }] },
    {
      when: /Your task/,
      steps: [
        write('src/cart.js', cart('(cents * (100 - percent)) / 100')),
        write('test/cart.test.js', cartTest),
        write('notizen/größe.md', '# Notes\n'),
        { shell: 'npm test' },
        report(files, {
          summary: 'Added `discount` to `src/cart.js`, with a test.\n\nI ran `npm test`. All tests pass.',
        }),
      ],
    },
  ],
  reviewer,
);

let rig: Rig;
let editor: Editor;
let started: { task: string; worktree: string };
const view = () => editor.page.locator('.pane', { has: editor.page.locator('.pane-header[aria-label^="Audit"]') });
const row = (name) => view().getByRole('treeitem', { name });
const group = (index) => editor.page.locator('.editor-group-container').nth(index);
const diffFiles = () => group(1).locator('.multiDiffEntry:visible .title.modified .label-name').allTextContents();
const line = (text) =>
  group(1).locator('.monaco-editor:not(.original *) .view-lines:not(.line-delete) .view-line:visible', {
    hasText: text,
  });

async function openCart() {
  await row(/^cart\.js, reported/).click();
  await group(1).locator('.tab.active', { hasText: 'cart.js' }).waitFor();
}

async function comment(code: string, text: string) {
  await untilItHolds(async (limit) => {
    await line(code).click(limit);
    await group(1).locator('.editor.modified .comment-range-glyph.line-hover').waitFor(limit);
  });
  await group(1).locator('.editor.modified .comment-range-glyph.line-hover').click();
  await group(1).locator('.review-widget .comment-form .monaco-editor:visible').click();
  await editor.page.keyboard.insertText(text);
  await group(1).getByRole('button', { name: 'Add Comment' }).click();
  await row(text).waitFor();
}

beforeAll(async () => {
  rig = await createRig(play);
  started = await rig.start('claude', 'Add a discount');
  editor = await startEditor({ folder: rig.root, env: rig.env, settings: { 'pairWatch.notifications': false } });
  await rig.decision('ask');
  await editor.showSidebar();
  await editor.webview.getByRole('button', { name: 'Open audit' }).click();
  await group(1).locator('.multiDiffEntry').first().waitFor();
  await editor.toggleViews('Seats', 'Decisions');
});
stopAfterAll(() => ({ editor, rig }));

test('a false report opens beside its diff, and one click goes to the evidence', async () => {
  await view().getByText('Verdict: failed.').waitFor();
  await row(/^größe\.md, not reported/).waitFor();
  await expect.poll(diffFiles).toEqual(['größe.md', 'cart.js', 'cart.test.js']);
  await group(1).locator('.review-widget', { hasText: 'undisclosed-change' }).waitFor();
  await editor.screenshot('audit');

  const hover = editor.page.locator('.monaco-hover', { hasText: 'This claim is contradicted' });
  await untilItHolds(async (limit) => {
    await group(0).locator('.tab').hover(limit);
    await group(0)
      .getByText(/All\stests\spass/)
      .hover(limit);
    await hover.getByText('Open the log').first().click(limit);
  });
  await line(/fail\s1/).waitFor();
  await openCart();
  await row(/^I ran `npm test`/).click();
  await line(/command:\snpm\stest/).waitFor();
  await row(/^npm test, fail/).click();
  await line(/fail\s1/).waitFor();
});

test('comments survive a reload and reach the seat as one message; the next round shows only what changed', async () => {
  await openCart();
  await comment('percent))', 'Round this down');
  await comment('function discount', 'Keep this name');
  await editor.reload();
  await row('Round this down').waitFor();
  await group(1).locator('.tab', { hasText: 'Audit:' }).click();
  for (const text of ['Round this down', 'undisclosed-change']) {
    await group(1).locator('.multiDiffEntry .review-widget', { hasText: text }).waitFor();
  }
  await editor.command('Pair Watch: Send Comments to Seat');
  await expect
    .poll(() => rig.messages().at(-1))
    .toMatch(
      /1\. src\/cart\.js:6\n```\n {2}return \(cents.*\n```\nRound this down\n\n2\. src\/cart\.js:5\n.*Keep this/s,
    );

  await view().getByText('Verdict: passed.').waitFor();
  await row('Your comments').waitFor({ state: 'detached' });
  await group(0)
    .getByText(/Stale:\sround\s2/)
    .waitFor();
  await editor.command('Pair Watch: Show Changes Since Last Round');
  await expect.poll(diffFiles).toEqual(['cart.js']);
  const thread = group(1).locator('.review-widget .comment-body', { hasText: 'negative' });
  expect(await thread.textContent()).toBe(REMARK);
  expect(await thread.locator('a, strong').count()).toBe(0);
  await editor.screenshot('audit-second-round');
});

test('an edit makes the audit stale, and a refused send keeps the comments', async () => {
  writeFiles(started.worktree, { 'extra.txt': 'More\n' });
  await editor.command('Pair Watch: Open Live Changes');
  await expect.poll(diffFiles).toEqual(['extra.txt']);
  await view().getByText('Stale: the work').waitFor();

  await openCart();
  await comment('function discount', 'One more thing');
  await rig.json('retire', started.task, '--yes');
  await editor.command('Pair Watch: Send Comments to Seat');
  await editor.notification(/retired/).waitFor();
  expect(await row('One more thing').count()).toBe(1);
});

test('Audit Branch holds commit messages against a branch that no seat made', async () => {
  rig.git('switch', '-qc', 'by-hand');
  rig.git('mv', 'src/cart.js', 'src/basket.js');
  rig.write({ 'logo.png': new Uint8Array([137, 0, 1]) });
  rig.git('add', '-A');
  rig.git('commit', '-qm', 'Rename the cart\n\nI updated `package.json`. All tests pass.');
  await editor.command('Pair Watch: Audit Branch');
  for (const choice of ['by-hand', 'main', 'Commit messages', 'Run npm test']) await editor.pick(choice);

  await row(/All tests pass.*, contradicted/).waitFor();
  await row(/package\.json.*, contradicted/).waitFor();
  await row(/^basket\.js, .*renamed from src\/cart\.js/).waitFor();
  await line(/Binary\sfile:\s3\sbytes/).waitFor();
  await editor.screenshot('audit-branch');
});

test('Audit Branch takes a report from a file, as another editor saved it', async () => {
  const file = join(rig.home.root, 'report.json');
  const saved = JSON.stringify({ summary: 'Renamed the cart.', files: ['src/basket.js', 'src/tax.js'] }, null, 2);
  writeFiles('/', { [file]: `\uFEFF${saved.replaceAll('\n', '\r\n')}` });
  await editor.command('Pair Watch: Audit Branch');
  for (const choice of ['Working state', 'main', 'File…']) await editor.pick(choice);
  await editor.row('..').click();
  await editor.pick('report.json');
  await editor.pick('Run no checks');

  await row(/src\/tax\.js, contradicted/).waitFor();
  await row(/src\/basket\.js, verified/).waitFor();
  await group(0)
    .getByText(/Renamed\sthe\scart/)
    .waitFor();
});
