import { test } from 'vitest';
import { approve } from '../../src/demo/sample';
import { testEditor } from '../support/editor';
import { report, testRig, write } from '../support/rig';

test('a loop and a duet start from the palette and show in the sidebar', async () => {
  const rig = await testRig((request) => {
    if (request.kind === 'headless') return approve(request);
    const firstTurn = request.cli === 'claude' && request.message.includes('iteration 1 of');
    return (
      (firstTurn && [write('NOTES.md', '# Notes\n'), report(['NOTES.md'])][request.step]) || {
        say: `Greetings from ${request.cli}.`,
      }
    );
  });
  const editor = await testEditor({ folder: rig.root, env: rig.env });
  const { page } = editor;
  const shows = (text) => page.locator('.xterm-rows', { hasText: text }).first().waitFor();
  await editor.showSidebar();

  await editor.command('Pair Watch: Start Loop');
  await page.getByPlaceholder(/take turns/).fill('Write the notes');
  await page.keyboard.press('Enter');
  await editor.row('The checks pass').waitFor();
  await page.keyboard.press('Enter');
  await editor.treeItem('ready to land · Write the notes').waitFor();
  await editor.screenshot('pairs-loop');
  await rig.json('retire', 'write-the-notes');

  await editor.command('Pair Watch: Start Duet');
  await shows('duet>');
  await page.locator('.xterm-rows.xterm-focus', { hasText: 'duet>' }).waitFor();
  await page.keyboard.type('@both Hello\n');
  await shows('Greetings from claude');
  await shows('Greetings from codex');
  await page.keyboard.type('/watch\n');
  await editor.treeItem(/Relaying mentions/).waitFor();
  await editor.screenshot('pairs-duet');
  await page.keyboard.type('/focus codex\n');
  await page.locator('.editor-group-container.active .tab.active', { hasText: 'Codex' }).waitFor();
});
