import { existsSync, lstatSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import which from 'which';
import { testEditor } from '../support/editor';
import { testRepository, writeFiles } from '../support/repository';
import { pathWithClis } from '../support/rig';

/** The editor takes its environment from a login shell, and the system's profile resets PATH. */
function withPath(env: Record<string, string>, path: string) {
  writeFiles(env.HOME, { '.profile': `export PATH='${path}'\n` });
  return { ...env, PATH: path, SHELL: '/bin/sh' };
}

test('a first run without tmux keeps the goal, names the cause, and fixes it with a button', async () => {
  const { folder, root, env, git } = testRepository();
  const bin = join(folder, 'bin');
  mkdirSync(bin);
  for (const program of ['git', 'sh', 'ln']) symlinkSync(which.sync(program), join(bin, program));
  writeFiles(bin, {
    'apt-get': `#!/bin/sh\nln -s ${which.sync('tmux')} ${bin} && echo Installed\n`,
    sudo: '#!/bin/sh\n"$@"\n',
  });
  const editor = await testEditor({ folder: root, env: withPath(env, bin) });
  const { page } = editor;

  await editor.showSidebar();
  await page.getByRole('button', { name: 'Start Task' }).last().waitFor();
  await editor.command('Welcome: Open Walkthrough...');
  await editor.pick('Get Started with Pair Watch');
  await page.getByText('Watch a false report get caught').waitFor();
  await editor.screenshot('first-run');

  await editor.startTask('Base');
  await editor.notification('tmux was not found').getByRole('button', { name: 'Check Setup' }).click();
  await editor.row(/tmux was not found/).waitFor();
  await editor.screenshot('doctor');
  await editor.pick(/tmux was not found/);
  await editor.terminal.getByText('Installed').waitFor();
  await editor.command('Pair Watch: Check Setup');
  await editor.row(/tmux \d/).waitFor();
  await page.keyboard.press('Escape');

  await editor.command('Pair Watch: Start Task');
  await page.getByPlaceholder('What should be done?').waitFor();
  await expect.poll(() => editor.input.inputValue()).toBe('Base');
  await editor.screenshot('start-task');
  expect(git('branch', '--list', 'pair-watch/*')).toBe('');
});

test('the demo runs with no Node on PATH, and leaves nothing behind', async () => {
  const { folder, home, env } = testRepository();
  const bin = join(folder, 'bin');
  mkdirSync(bin);
  symlinkSync(which.sync('claude', { path: pathWithClis }), join(bin, 'claude'));
  const system = ['/usr/bin', '/bin', dirname(which.sync('tmux'))].flatMap((each) =>
    readdirSync(each).map((name) => join(each, name)),
  );
  for (const program of system) {
    const link = join(bin, basename(program));
    if (!/\/(node|nodejs|npm|npx|claude)$/.test(program) && !lstatSync(link, { throwIfNoEntry: false }))
      symlinkSync(program, link);
  }
  const editor = await testEditor({ folder: home, env: withPath(env, bin) });
  await editor.showSidebar();
  await editor.page.getByText('Run Demo', { exact: true }).click();
  await editor.notification('The model is scripted').waitFor();
  await editor.treeItem(/Demo, the model is scripted/).waitFor();
  await editor.terminal.getByText('will wait for the answer').waitFor();
  // The brief names the worktree, which lies in the demo's throwaway folder.
  const repository = join(/\/var\/tmp\/pw-\w+/.exec(await editor.terminal.innerText())[0], 'cart');
  await editor.webview.getByRole('button', { name: 'Round down' }).waitFor();
  await editor.screenshot('demo-question');
  await editor.webview.getByRole('button', { name: 'Round down' }).click();
  await editor.notification('was caught').getByRole('button', { name: 'See What Was Caught' }).click();
  await editor.pick(/Round 1/);
  await editor
    .treeItem(/contradicted/i)
    .first()
    .waitFor();
  await editor.screenshot('demo-caught');
  expect(existsSync(repository)).toBe(true);
  await editor.webview.getByRole('button', { name: 'Merge' }).click();
  await editor.notification('That was the demo').waitFor();
  expect(existsSync(dirname(repository))).toBe(false);
});
