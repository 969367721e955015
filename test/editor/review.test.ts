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
const command = `node -e "import('./src/cart.js').then(({ discount }) => assert(discount(100, 150) >= 0, 'It gave ' + discount(100, 150)))"`;
const reviewer = (request) => ({
  answer: {
    ...approve(request).answer,
    findings: [{ path: 'src/cart.js', line: 6, severity: 'warn', message: REMARK, command }],
    statements: [{ id: 1, ruling: 'true', reason: 'It calls Math.floor.' }],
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
const section = (name) => editor.review.getByRole('region', { name, exact: true });
const claims = (status) => section('Report').locator(`.report .${status}`);
const fileRow = (name) => section('Files').getByRole('listitem').filter({ hasText: name });
const tab = (name) => editor.page.locator('.tab', { hasText: name });
const beside = () => editor.page.locator('.editor-group-container').nth(1);
const diffFiles = () => editor.page.locator('.multiDiffEntry:visible .title.modified .label-name').allTextContents();
const line = (text) =>
  beside().locator('.monaco-editor:not(.original *) .view-lines:not(.line-delete) .view-line:visible', {
    hasText: text,
  });

async function openCart() {
  await fileRow('cart.js').getByRole('button').click();
  await beside().locator('.tab.active', { hasText: 'cart.js' }).waitFor();
}

async function comment(code: string, text: string) {
  await untilItHolds(async (limit) => {
    await line(code).click({ position: { x: 30, y: 5 }, ...limit });
    await beside().locator('.editor.modified .comment-range-glyph.line-hover').waitFor(limit);
  });
  await beside().locator('.editor.modified .comment-range-glyph.line-hover').click();
  await beside().locator('.review-widget .comment-form .monaco-editor:visible').click();
  await editor.page.keyboard.insertText(text);
  // As a double click does.
  await beside()
    .getByRole('button', { name: 'Add Comment' })
    .evaluate((button) => [button.click(), button.click()]);
  await section('Your comments').getByText(text).waitFor();
}

beforeAll(async () => {
  rig = await createRig(play);
  started = await rig.start('claude', 'Add a discount');
  editor = await startEditor({ folder: rig.root, env: rig.env, settings: { 'pairWatch.notifications': false } });
});
stopAfterAll(() => ({ editor, rig }));

test('Audit Branch holds commit messages against a branch that no seat made', async () => {
  rig.git('switch', '-qc', 'by-hand');
  rig.git('mv', 'src/cart.js', 'src/basket.js');
  rig.write({ 'logo.png': new Uint8Array([137, 0, 1]) });
  rig.git('add', '-A');
  rig.git('commit', '-qm', 'Rename the cart\n\nI updated `package.json`. All tests pass.');
  await editor.command('Pair Watch: Audit Branch');
  for (const choice of ['by-hand', 'main', 'Commit messages', 'Run npm test']) await editor.pick(choice);

  for (const words of ['All tests pass', 'package.json'])
    await claims('contradicted').filter({ hasText: words }).first().waitFor();
  await fileRow(/basket\.js.*renamed from src\/cart\.js/).waitFor();
  await fileRow('logo.png').getByRole('button').click();
  await line(/Binary\sfile:\s3\sbytes/).waitFor();
  await editor.screenshot('review-branch');
  await editor.command('View: Close All Editors');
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

  await section('Needs a look').getByText('src/tax.js').first().waitFor();
});

test('a false report is marked at its words, and one click goes to the evidence', async () => {
  await rig.decision('ask');
  await editor.command('Pair Watch: Open Audit');
  await editor.review.getByRole('heading', { name: 'Add a discount' }).waitFor();
  await section('Verdict').getByText('Not passed').waitFor();
  expect(await claims('contradicted').textContent()).toContain('All tests pass');
  expect(await section('Files').getByRole('listitem').first().textContent()).toMatch(/größe\.md.*1 problem/);
  await editor.screenshot('review-failed');

  await section('Needs a look').getByRole('button', { name: 'Output' }).first().click();
  await line(/fail\s1/).waitFor();
  await claims('verified').filter({ hasText: 'npm test' }).first().click();
  await section('Report').getByRole('button', { name: 'Transcript' }).first().click();
  await line(/command:\snpm\stest/).waitFor();
});

test('the page and its comments survive a reload, and the comments reach the seat as one message', async () => {
  await openCart();
  await comment('percent))', 'Round this');
  await beside().locator('.review-comment').hover();
  await beside().getByRole('button', { name: 'Edit Comment' }).click();
  await beside().locator('.edit-textarea .monaco-editor').click();
  await editor.page.keyboard.press('End');
  await editor.page.keyboard.insertText(' down');
  await section('Verdict').getByRole('button', { name: 'Send 1 Comment' }).click();
  await editor.notification(/still editing/).waitFor();
  await editor.command('Notifications: Clear All Notifications');
  await beside().getByRole('button', { name: 'Save Comment' }).click();
  await comment('function discount', 'Keep this name');
  for (const name of ['cart.js', 'cart.test.js']) await fileRow(name).getByRole('checkbox').click();
  await section('Files').getByText('2 of 3 viewed').waitFor();

  await editor.reload();
  await beside().locator('.review-widget', { hasText: 'Round this down' }).waitFor();
  await section('Verdict').getByRole('button', { name: 'Send 2 Comments' }).click();
  await expect
    .poll(() => rig.messages().at(-1))
    .toMatch(
      /1\. src\/cart\.js:6\n```\n {2}return \(cents.*\n```\nRound this down\n\n2\. src\/cart\.js:5\n.*Keep this/s,
    );
});

test("the next round lapses a viewed mark, and the reviewer's warning is text on the page and a mark in the diff", async () => {
  await section('Verdict')
    .getByRole('heading', { name: /^Passed, with/ })
    .waitFor();
  await section('Your comments').waitFor({ state: 'detached' });
  await fileRow('cart.js').getByText('edited since viewed').waitFor();
  expect(await fileRow('cart.test.js').getByRole('checkbox').isChecked()).toBe(true);
  expect(await section('Needs a look').textContent()).toContain('[Quit](command:workbench.action.quit)');
  expect(await editor.review.locator('a').count()).toBe(0);

  await section('Needs a look').getByText('Its output').click();
  await section('Needs a look').locator('pre', { hasText: 'It gave -50' }).waitFor();
  await claims('unchecked').first().click();
  await section('Report').getByText('The reviewer holds this true').waitFor();
  await section('Checks')
    .getByText(/discount rounds down" fails when/)
    .first()
    .waitFor();
  await editor.screenshot('review-ruling');

  await section('Needs a look').getByRole('button', { name: 'src/cart.js:6' }).first().click();
  const hover = editor.page.locator('.monaco-hover', { hasText: 'Warning · Reviewer' });
  await untilItHolds(async (limit) => {
    await tab('Review: Add').hover(limit);
    await line('Math.floor').hover({ position: { x: 60, y: 5 }, ...limit });
    await hover.waitFor(limit);
  });
  expect((await hover.textContent()).replace(/\s/g, ' ')).toContain(REMARK);
  expect(await hover.locator('a').count()).toBe(0);
  expect(await beside().locator('.review-widget:visible').count()).toBe(0);
  await editor.screenshot('review-passed');
  await section('Files').getByRole('button', { name: 'Since round 1' }).click();
  await expect.poll(diffFiles).toEqual(['cart.js']);
});

test('an edit makes the verdict stale, and a refused send keeps the comments', async () => {
  writeFiles(started.worktree, { 'extra.txt': 'More\n' });
  await editor.command('Pair Watch: Open Live Changes');
  await expect.poll(diffFiles).toContain('extra.txt');
  await tab('Review: Add').click();
  await section('Verdict').getByText('Stale: passed').waitFor();

  await openCart();
  await comment('function discount', 'One more thing');
  await section('Verdict').getByRole('button', { name: 'Land…' }).click();
  await editor.page.getByRole('dialog').getByText('has not been sent your 1 comment').waitFor();
  await editor.page.getByRole('dialog').getByRole('button', { name: 'Cancel' }).click();
  await rig.json('retire', started.task, '--yes');
  await editor.command('Pair Watch: Send Comments to Seat');
  await editor.notification(/is retired.*“Restore”/).waitFor();
  expect(await section('Your comments').getByText('One more thing').count()).toBe(1);
  await editor.showSidebar();
  await editor.page.getByText('Every task is retired').waitFor();
});

test('the audit of a branch has outlived the reload', async () => {
  await tab('Review: Working state').click();
  await section('Report').locator('.report', { hasText: 'Renamed the cart' }).waitFor();
});
