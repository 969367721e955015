import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { testEditor } from '../support/editor';
import { script, testRig } from '../support/rig';

test('text that is typed and not saved reaches the seat', async () => {
  const ask = { tool: 'ask', input: { question: 'Go on?' } };
  const rig = await testRig(script([{ when: /Tidy the notes/, steps: [ask] }]), { files: { 'notes.txt': 'one\n' } });
  const { seat, worktree } = await rig.start('claude', 'Tidy the notes', '--check', 'true');
  const { id } = await rig.decision('ask');
  const { page, treeItem } = await testEditor({
    folder: worktree,
    env: rig.env,
    settings: { 'files.autoSave': 'off' },
  });
  const pending = async () => (await rig.json('sync', 'status', seat)).sessions[0].pending;

  await treeItem('notes.txt').click();
  await page.locator('.monaco-editor .view-lines').first().click();
  await page.keyboard.type('UNSAVED');
  await page.locator('.tab.dirty').waitFor();
  await expect.poll(pending).toEqual(['notes.txt']);
  await rig.json('answer', id, 'Yes');
  await expect.poll(() => JSON.stringify(rig.model.requests.at(-1).body)).toMatch(/not saved yet.*\+U/);
  expect(readFileSync(join(worktree, 'notes.txt'), 'utf8')).toBe('one\n');
});
