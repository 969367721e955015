import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Locator, Page } from 'playwright-core';

const THEMES = {
  dark: ['Dark Modern', 'vs-dark'],
  light: ['Light Modern', 'vs'],
  contrast: ['Dark High Contrast', 'hc-black'],
};

const IN_EDITOR_AREA = '[data-parent-flow-to-element-id^="webview-editor"]';

/** For what the editor shows once or not at all, such as a hover over a thing that moves. `aim` must be safe to repeat. */
export async function untilItHolds(aim: (limit: { timeout: number }) => Promise<void>) {
  for (const deadline = Date.now() + 90_000; ; await sleep(50)) {
    try {
      return await aim({ timeout: 5000 });
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** What a person can do in one window of the editor at `url`. Screenshots go to `output`. */
export function windowOn(page: Page, url: string, output: string) {
  const icon = page.locator('.activitybar a.action-label[aria-label^="Pair Watch"]');
  const input = page.locator('.quick-input-box input');
  // A closed list keeps its rows, and the next one puts other words in them.
  const row = (label: string | RegExp) =>
    page.locator('.quick-input-list .monaco-list-row:visible').filter({ has: page.getByText(label, { exact: true }) });
  const pick = (label: string | RegExp) => row(label).first().click();

  const inWebview = (holder: string) =>
    page.frameLocator(`${holder} > iframe.webview.ready:visible`).frameLocator('#active-frame');

  /** Takes the whole title, such as "Pair Watch: Start Task". */
  async function command(title: string) {
    // An open palette never learns of commands that come later, as ours do in a window that is still loading.
    await untilItHolds(async (limit) => {
      if (await input.isVisible()) await input.press('Escape', limit);
      // A click works wherever the focus is; a webview or a terminal may keep F1.
      await page.locator('.command-center-center').click(limit);
      await input.fill(`>${title}`, limit);
      await row(title).first().waitFor(limit);
    });
    await pick(title);
  }

  /** Answers the question that has this placeholder. */
  async function enter(placeholder: string | RegExp, text: string) {
    await page.getByPlaceholder(placeholder).fill(text);
    await input.press('Enter');
  }

  /** `choices` are the rows to pick under the goal, in order. */
  async function startTask(goal: string, ...choices: (string | RegExp)[]) {
    await command('Pair Watch: Start Task');
    await page.getByPlaceholder('What should be done?').fill(goal);
    await row('Enter to start').waitFor();
    for (const choice of choices) await pick(choice);
    await pick('Enter to start');
  }

  return {
    page,
    icon,
    input,
    row,
    pick,
    command,
    enter,
    startTask,
    /** The page of the Decisions view, and that of the only review page or Decisions panel in sight. */
    webview: inWebview(`div:not(${IN_EDITOR_AREA})`),
    review: inWebview(IN_EDITOR_AREA),
    terminal: page.locator('.terminal-wrapper.active .xterm-rows'),
    treeItem: (name: string | RegExp) => page.getByRole('treeitem', { name }),
    notification: (text: string | RegExp) => page.locator('.notification-list-item', { hasText: text }),
    /** Takes a folder or a .code-workspace file. */
    async open(path: string) {
      const query = new URLSearchParams({ [/\.code-workspace$/.test(path) ? 'workspace' : 'folder']: path });
      await page.goto(`${url}?${query}`);
      await icon.waitFor();
    },
    /** Presses one of a row's inline buttons. The mouse stays out of it, as rows move while their tasks go on. */
    press: (item: Locator, button: string) =>
      item.locator(`.action-label[aria-label^="${button}"]`).dispatchEvent('click'),
    async contextMenu(item: Locator, entry: string) {
      await untilItHolds(async (limit) => {
        if (await page.getByRole('menu').isVisible()) await page.keyboard.press('Escape');
        await item.click({ button: 'right', ...limit });
        await page.getByRole('menuitem', { name: entry }).hover(limit);
        // Another row may have moved under the click.
        await item.and(page.locator('.focused')).waitFor(limit);
      });
      // A menu ignores clicks for a moment after it opens.
      await page.keyboard.press('Enter');
    },
    /** The icon would hide a sidebar that the window has just restored. */
    showSidebar: () => command('Pair Watch: Focus on Seats View'),
    async resizeSidebar(width: number) {
      const box = await page.locator('.part.sidebar').boundingBox();
      await page.mouse.move(box.x + box.width, 450);
      await page.mouse.down();
      await page.mouse.move(box.x + width, 450, { steps: 3 });
      await page.mouse.up();
    },
    async theme(name: keyof typeof THEMES) {
      const [title, className] = THEMES[name];
      await command('Preferences: Color Theme');
      await page.getByPlaceholder(/Select Color Theme/).fill(title);
      await pick(title);
      await page.locator(`.monaco-workbench.${className}`).waitFor();
    },
    async reload() {
      await Promise.all([page.waitForEvent('load'), command('Developer: Reload Window')]);
      await icon.waitFor();
    },
    /** Saves NAME.png. */
    screenshot: (name: string) => page.screenshot({ animations: 'disabled', path: join(output, `${name}.png`) }),
  };
}
