import { existsSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import type { Locator } from 'playwright-core';
import { onTestFinished, vi } from 'vitest';
import { codeServer, type ServerOptions, startServer } from './editor-server';

export const checkout = resolve('.');
const output = join(checkout, '.test-output');

export const themes = {
  dark: ['Dark Modern', 'vs-dark'],
  light: ['Light Modern', 'vs'],
  contrast: ['Dark High Contrast', 'hc-black'],
};

/** A tree row can move from under the mouse as its task goes on, so aiming at one is tried until it holds. */
function whileRowsMove(aim: (timeout: number) => Promise<void>) {
  return vi.waitFor(() => aim(5000), { timeout: 90_000 });
}

/** Packages what is in dist/ and installs it, once for each build. */
export async function installedExtension() {
  const { builtAt } = JSON.parse(readFileSync(join(checkout, 'dist/programs/build.json'), 'utf8'));
  const builds = join(output, 'installed');
  const folder = join(builds, String(builtAt));
  const found = { vsix: join(folder, 'pair-watch.vsix'), extensions: join(folder, 'extensions') };
  if (existsSync(found.vsix)) return found;
  rmSync(builds, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const packed = join(folder, 'packed.vsix');
  await execa(process.execPath, ['scripts/package.mjs', packed], { cwd: checkout });
  await codeServer(folder, found.extensions, { HOME: folder }, ['--install-extension', packed]);
  renameSync(packed, found.vsix);
  return found;
}

/** Opens a folder, or a .code-workspace file, in a real VS Code with the packaged extension. Call `stop` after. */
export async function startEditor({ folder, ...options }: ServerOptions & { folder: string }) {
  const server = await startServer({ extensions: (await installedExtension()).extensions, ...options });
  const { page } = server;
  const icon = page.locator('.activitybar a.action-label[aria-label^="Pair Watch"]');
  const input = page.locator('.quick-input-box input');
  const row = (label: string | RegExp) =>
    page.locator('.quick-input-list .monaco-list-row').filter({ has: page.getByText(label, { exact: true }) });
  const pick = (label: string | RegExp) => row(label).first().click();

  async function open(path: string) {
    await page.goto(
      `${server.url}?${new URLSearchParams({ [/\.code-workspace$/.test(path) ? 'workspace' : 'folder']: path })}`,
    );
    await icon.waitFor();
  }

  /** Takes the whole title, such as "Pair Watch: Start Task". */
  async function command(title: string) {
    // A click works wherever the focus is; a webview or a terminal may keep F1.
    await page.locator('.command-center-center').click();
    await input.fill(`>${title}`);
    await pick(title);
  }

  await open(folder).catch(async (error) => {
    await server.stop();
    throw error;
  });
  return {
    ...server,
    icon,
    input,
    row,
    pick,
    open,
    command,
    /** The page inside the only visible webview. */
    webview: page.frameLocator('iframe.webview.ready').frameLocator('#active-frame'),
    terminal: page.locator('.terminal-wrapper.active .xterm-rows'),
    treeItem: (name: string | RegExp) => page.getByRole('treeitem', { name }),
    notification: (text: string | RegExp) => page.locator('.notification-list-item', { hasText: text }),
    async startTask(goal: string) {
      await command('Pair Watch: Start Task');
      await page.getByPlaceholder('What should be done?').fill(goal);
      await row('Enter to start').waitFor();
      await page.keyboard.press('Enter');
    },
    /** Presses one of a row's inline buttons. */
    press: (item: Locator, button: string) =>
      whileRowsMove(async (timeout) => {
        await item.hover({ timeout });
        await item.getByRole('button', { name: button }).click({ timeout, trial: true });
      }).then(() => item.getByRole('button', { name: button }).click()),
    async contextMenu(item: Locator, entry: string) {
      await whileRowsMove(async (timeout) => {
        if (await page.getByRole('menu').isVisible()) await page.keyboard.press('Escape');
        await item.click({ button: 'right', timeout });
        await page.getByRole('menuitem', { name: entry }).hover({ timeout });
      });
      // A menu ignores clicks for a moment after it opens.
      await page.keyboard.press('Enter');
    },
    async showSidebar() {
      if (!(await page.locator('.sidebar .title-label', { hasText: 'Pair Watch' }).isVisible()))
        await icon.locator('..').click();
    },
    async resizeSidebar(width: number) {
      const box = await page.locator('.part.sidebar').boundingBox();
      await page.mouse.move(box.x + box.width, 450);
      await page.mouse.down();
      await page.mouse.move(box.x + width, 450, { steps: 3 });
      await page.mouse.up();
    },
    async theme(name: keyof typeof themes) {
      const [title, className] = themes[name];
      await command('Preferences: Color Theme');
      await page.getByPlaceholder(/Select Color Theme/).fill(title);
      await pick(title);
      await page.locator(`.monaco-workbench.${className}`).waitFor();
    },
    async reload() {
      await Promise.all([page.waitForEvent('load'), command('Developer: Reload Window')]);
      await icon.waitFor();
    },
    /** Saves .test-output/NAME.png. */
    screenshot: (name: string) => page.screenshot({ animations: 'disabled', path: join(output, `${name}.png`) }),
  };
}

export type Editor = Awaited<ReturnType<typeof startEditor>>;

/** The same, stopped when the running test ends. A failure leaves a screenshot. */
export async function testEditor(...parameters: Parameters<typeof startEditor>) {
  const editor = await startEditor(...parameters);
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') await editor.screenshot(`failed-${task.name.replace(/\W+/g, '-').slice(0, 40)}`);
    await editor.stop();
  });
  return editor;
}
