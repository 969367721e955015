import { beforeAll, expect, test } from 'vitest';
import { type Editor, startEditor, stopAfterAll } from '../support/editor';
import { createRig, type Rig, script } from '../support/rig';
import { commit, edits, settings } from '../support/tasks';

const plan = '1. Reject an empty address in `src/signup.js`.\n2. Add a test for it.';
let rig: Rig;
let editor: Editor;

beforeAll(async () => {
  rig = await createRig(
    script([
      edits(/approved your plan/, { 'src/signup.js': 'export const valid = (email) => email !== "";\n' }),
      { when: /wants a plan first/, steps: [{ tool: 'plan', input: { plan } }] },
    ]),
    { files: settings({ checks: ['true'] }) },
  );
  rig.model.headers['x-codex-primary-used-percent'] = '17';
  rig.git('switch', '-qc', 'signup');
  commit(rig, { 'src/signup.js': 'export const valid = () => true;\n' });
  rig.git('switch', '-q', 'main');
  rig.write({ 'error.log': 'TypeError\n', '.git/info/exclude': '*.log\n' });
  editor = await startEditor({ folder: rig.root, env: rig.env, settings: { 'pairWatch.notifications': false } });
});
stopAfterAll(() => ({ editor, rig }));

test('Start Task takes existing work, a file and a branch name, and its plan is amended in Decisions', async () => {
  await editor.showSidebar();
  await editor.command('Pair Watch: Start Task');
  for (const choice of [/Agent/, 'Codex', /Plan first/, /Existing work/, 'signup']) await editor.pick(choice);
  // Existing work needs no goal.
  await editor.row('Enter to start').waitFor();
  await editor.page.getByPlaceholder('What should be done?').fill('Reject an empty email address');
  await editor.pick('named after the task');
  await editor.enter(/The name of a new branch/, 'fix/empty-email');
  await editor.pick(/Attachments/);
  await editor.pick('error.log');
  await editor.row('fix/empty-email').waitFor();
  await editor.page.mouse.move(0, 0);
  await editor.page.locator('.quick-input-widget').screenshot({ path: '.test-output/start-task.png' });
  await editor.pick('Enter to start');

  const card = editor.webview.getByRole('article').filter({ hasText: 'Add a test for it.' });
  await card.getByRole('textbox').fill('Skip the test');
  await editor.screenshot('start-plan');
  await card.getByRole('button', { name: 'Approve' }).click();
  await editor.treeItem(/tokens.*17%/s).waitFor();
  await editor.treeItem('Audit ✓ · Checks ✓ · Review ✓').waitFor();
  await editor.screenshot('start-usage');
  expect(rig.git('log', '--format=%s', 'signup..fix/empty-email')).toBe('Reject an empty email address');
  expect(rig.messages()[0]).toContain('attachments/error.log');
  expect(rig.reviews()[0].message).toContain('The person amended it: Skip the test');
});
