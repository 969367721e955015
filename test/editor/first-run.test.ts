import { existsSync, mkdirSync, readdirSync, renameSync, symlinkSync, unlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import which from 'which';
import { type Editor, startEditor, stopAfterAll } from '../support/editor';
import { untilItHolds } from '../support/editor-window';
import { makeRepository, type TestRepository, writeFiles } from '../support/repository';
import { pathWithClis } from '../support/rig';

let made: TestRepository;
let editor: Editor;
let bin: string;

// A folder that is not yet a repository, on a machine with no Node.
beforeAll(async () => {
  made = makeRepository();
  const { folder, root, env } = made;
  renameSync(join(root, '.git'), join(folder, 'git'));
  bin = join(folder, 'bin');
  mkdirSync(bin);
  const system = ['/usr/bin', '/bin', dirname(which.sync('tmux'))].flatMap((each) =>
    readdirSync(each).map((name): [string, string] => [name, join(each, name)]),
  );
  for (const [name, program] of new Map([...system, ['claude', which.sync('claude', { path: pathWithClis })]])) {
    if (!/^(node|nodejs|npm|npx|apt-get|sudo)$/.test(name)) symlinkSync(program, join(bin, name));
  }
  writeFiles(bin, {
    'apt-get': `#!/bin/sh\nln -s ${which.sync('tmux')} ${bin} && echo Installed\n`,
    sudo: '#!/bin/sh\n"$@"\n',
  });
  // The editor takes its environment from a login shell, and the system's profile resets PATH.
  writeFiles(env.HOME, { '.profile': `export PATH='${bin}'\n` });
  editor = await startEditor({ folder: root, env: { ...env, PATH: bin, SHELL: '/bin/sh' } });
});
stopAfterAll(() => ({ editor, rig: { close: made.remove } }));

test('the demo runs with no repository and no Node on PATH, and leaves nothing behind', async () => {
  await editor.showSidebar();
  await editor.page.getByText('Tasks run in a git repository').waitFor();
  await editor.page.getByText('Run Demo', { exact: true }).click();
  await editor.notification('The model is scripted').waitFor();
  await editor.treeItem(/Demo, the model is scripted/).waitFor();
  await editor.terminal.getByText('will wait for the answer').waitFor();
  let repository: string;
  await untilItHolds(async (limit) => {
    await editor.page.locator('.tab').hover(limit);
    await editor.treeItem(/Demo, the model is scripted/).hover(limit);
    repository = (await editor.page.locator('.monaco-hover', { hasText: '/var/tmp/pw-' }).innerText(limit)).trim();
  });
  await editor.webview.getByRole('button', { name: 'Round down' }).waitFor();
  await editor.screenshot('demo-question');
  await editor.webview.getByRole('button', { name: 'Round down' }).click();
  await editor.review.locator('.report .contradicted', { hasText: 'All tests pass' }).waitFor();
  await editor.screenshot('demo-caught');
  await editor.review.getByRole('button', { name: 'Open the whole diff' }).dispatchEvent('click');
  await editor.page.locator('.multiDiffEntry').first().waitFor();
  expect(existsSync(repository)).toBe(true);
  await editor.webview.getByRole('button', { name: 'Keep the branch' }).click();
  await editor.notification('That was the demo').waitFor();
  expect(existsSync(dirname(repository))).toBe(false);
  await expect.poll(() => editor.page.locator('.tab').count()).toBe(0);

  await editor.command('Pair Watch: Check Setup');
  await editor.row(/No git repository is open/).waitFor();
  await editor.input.press('Escape');
});

test('a first task without tmux keeps the goal, names the cause, and fixes it with a button', async () => {
  const { page } = editor;
  unlinkSync(join(bin, 'tmux'));
  renameSync(join(made.folder, 'git'), join(made.root, '.git'));
  await editor.command('Welcome: Open Walkthrough...');
  await editor.pick('Get Started with Pair Watch');
  await page.getByText('Watch a false report get caught').waitFor();

  await editor.startTask('Base');
  await editor.notification('tmux was not found').getByRole('button', { name: 'Check Setup' }).click();
  await page.locator('.sidebar').getByRole('button', { name: 'Start Task' }).getByText('Start Task').waitFor();
  await editor.row(/tmux was not found/).waitFor();
  await editor.screenshot('doctor');
  await editor.pick(/tmux was not found/);
  await editor.terminal.getByText('Installed').waitFor();
  await editor.command('Pair Watch: Check Setup');
  await editor.row(/tmux \d/).waitFor();
  await editor.input.press('Escape');

  await editor.command('Pair Watch: Start Task');
  await page.getByPlaceholder('What should be done?').waitFor();
  await expect.poll(() => editor.input.inputValue()).toBe('Base');
  expect(made.git('branch', '--list', 'pair-watch/*')).toBe('');
});
