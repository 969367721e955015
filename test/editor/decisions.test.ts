import { beforeAll, expect, test } from 'vitest';
import { turns } from '../../src/demo/model';
import { type Editor, startEditor, stopAfterAll } from '../support/editor';
import { createRig, type Rig, write } from '../support/rig';

const HOSTILE = `<img src="https://example.invalid/a.png" onerror="document.title='ran'"> [run](command:workbench.action.quit) ![b](https://example.invalid/b.png)`;
const ask = (question, options = []) => ({ tool: 'ask', input: { question, options } });
const call = (name) => ({ raw: { type: 'tool_use', name, input: {} } });
const planFile = ({ body }) => /\/[^\s"\\]+\/\.claude\/plans\/[\w-]+\.md/.exec(JSON.stringify(body))?.[0];
const play = (request) =>
  turns([
    { when: /The person answered|keep the carts/, steps: [] },
    { when: /job:hostile/, steps: [ask(`Shall I ${HOSTILE}?`)] },
    { when: /job:two/, steps: [ask('Which currency?', ['Euro', 'Yen']), ask('Delete the old table?', ['Yes', 'No'])] },
    {
      when: /job:multi/,
      steps: [{ question: { question: 'Which formats?', options: ['CSV', 'JSON', 'PDF'], multiSelect: true } }],
    },
    {
      when: /job:plan/,
      steps: [
        call('EnterPlanMode'),
        write(planFile(request), `1. **Bold** step\n\n${HOSTILE}${'\n\nMore.'.repeat(15)}`),
        call('ExitPlanMode'),
      ],
    },
    { when: /Your task/, steps: [ask('How should it round?', ['Down', 'Up'])] },
  ])(request);

let rig: Rig;
let editor: Editor;
let seat: string;
const card = (question) => editor.webview.getByRole('article', { name: question });
const questions = () => editor.webview.locator('.question').allTextContents();
const focused = () =>
  editor.webview.locator(':focus').evaluate((at) => `${at.tagName} ${at.closest('article')?.ariaLabel}`);
const opened = (question) => rig.until(({ decisions }) => decisions.find((each) => each.question.match(question)));
const hidePanel = async () => {
  await editor.command('View: Show Explorer');
  await editor.page.locator('iframe.webview').waitFor({ state: 'detached' });
};

beforeAll(async () => {
  rig = await createRig(play);
  ({ seat } = await rig.start('claude', 'Add a discount'));
  // A question that came after the window would get a notification of its own.
  await opened('round');
  editor = await startEditor({ folder: rig.root, env: rig.env });
  await editor.page.locator('.statusbar').getByText('1 needs you').waitFor();
});
stopAfterAll(() => ({ editor, rig }));

test('a notification is inert and leads to its decision; a draft survives hiding and a refusal', async () => {
  await rig.json('send', seat, 'job:hostile');
  const notification = editor.notification('Shall I');
  await notification.waitFor();
  expect(await notification.locator('.notification-list-item-message a').count()).toBe(0);
  await notification.getByRole('button', { name: 'Show' }).click();
  await expect.poll(focused).toMatch(/^ARTICLE Shall I <img/);
  await expect.poll(() => editor.icon.getAttribute('aria-label')).toContain('2 need');

  const box = card('Shall I').getByRole('textbox');
  await box.fill('Only if');
  await hidePanel();
  await editor.showSidebar();
  expect(await box.inputValue()).toBe('Only if');

  await box.fill('x '.repeat(100_002));
  await box.press('Enter');
  await card('Shall I').getByRole('alert').getByText('The answer is longer than').waitFor();
  expect(await box.inputValue()).toHaveLength(200_004);
  await box.fill('No, never');
  await box.press('Enter');
  await expect.poll(rig.messages).toContainEqual(expect.stringContaining('The person answered: No, never'));
  await expect.poll(focused).toBe('ARTICLE How should it round?');
});

test('arrivals take no focus, no card slides under a click, and an answer from elsewhere is named', async () => {
  await card('round').getByRole('textbox').fill('Half');
  await rig.json('send', seat, 'job:two');
  await card('old table').waitFor();
  expect(await focused()).toBe('TEXTAREA How should it round?');

  await rig.json('answer', (await opened('round')).id, 'Down');
  await card('round').getByText('Answered in the CLI: Down').waitFor();
  expect(await card('round').getByRole('textbox').inputValue()).toBe('Half');

  await card('currency').getByRole('button', { name: 'Later' }).press('Enter');
  await expect.poll(questions).toEqual(['Delete the old table?', 'Which currency?']);
  // What a second click would hit at the instant when the next card moves up.
  const euro = card('currency').getByRole('button', { name: 'Euro' });
  await euro.evaluate((button) => {
    new MutationObserver(() => {
      const { x, y, width, height } = button.getBoundingClientRect();
      button.dataset.hit ??= document.elementFromPoint(x + width / 2, y + height / 2)?.tagName;
    }).observe(document.querySelector('main'), { childList: true });
  });
  await card('old table').getByRole('button', { name: 'Yes' }).click();
  await expect.poll(() => euro.getAttribute('data-hit')).toBe('MAIN');
  await editor.webview.getByText('History').click();
  await expect
    .poll(() => editor.webview.locator('.history .ending').allTextContents())
    .toEqual([
      'Answered in the editor: Yes',
      'Answered in the CLI: Down',
      'Not sent: Half',
      'Answered in the editor: No, never',
    ]);
  expect((await rig.json('status')).decisions).toMatchObject([{ question: 'Which currency?' }]);
});

test('several options are chosen from the keyboard', async () => {
  await rig.json('send', seat, 'job:multi');
  await card('formats').focus();
  for (const key of ['Tab', 'Space', 'Tab', 'Tab', 'Space', 'Tab', 'Tab', 'Enter'])
    await editor.page.keyboard.press(key);
  await expect.poll(() => rig.model.requests.at(-1).lastResult).toContain('CSV, PDF');
});

test('a long plan opens at full width, where its markup does nothing and typed words go with the approval', async () => {
  const requested: string[] = [];
  editor.page.on('request', (request) => requested.push(request.url()));
  await rig.json('send', seat, 'job:plan');
  await card('this plan').getByRole('textbox').fill('But keep the carts table');
  await card('this plan').getByRole('button', { name: 'Read in full' }).click();
  const plan = editor.review.getByRole('article', { name: 'this plan' });
  const detail = plan.getByRole('region', { name: 'Details' });
  await expect.poll(() => plan.getByRole('textbox').inputValue()).toBe('But keep the carts table');
  expect(await plan.getByRole('button', { name: 'Read in full' }).count()).toBe(0);

  expect(await detail.locator('strong').textContent()).toBe('Bold');
  expect(await detail.textContent()).toContain(HOSTILE);
  expect(await editor.review.locator('body a, body img').count()).toBe(0);
  expect(await detail.evaluate(() => document.title)).not.toBe('ran');
  expect(requested.filter((url) => url.includes('example.invalid'))).toEqual([]);
  const policy = await editor.review.locator('meta[http-equiv="Content-Security-Policy"]').getAttribute('content');
  expect(policy).toMatch(/^default-src 'none'; style-src 'nonce-[\w-]+'; script-src 'nonce-[\w-]+';/);
  await editor.screenshot('decisions');

  await plan.focus();
  for (const key of ['1', 'Enter']) await editor.page.keyboard.press(key);
  await expect
    .poll(async () => (await rig.json('log')).timeline.map(({ text }) => text).join())
    .toContain('Approve: But keep the carts table');
});
