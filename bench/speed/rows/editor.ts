import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Locator } from 'playwright-core';
import type { Started } from '../../../src/protocol/operations';
import { type Editor, startEditor } from '../../../test/support/editor';
import { report } from '../../../test/support/rig';
import { type Figure, type Row, repeat } from '../figures';
import { sourceFiles, sourcePath } from '../inputs/repository';
import { CHECK, type Stage, withStage } from '../stage';
import { begin, playRound } from './repository';

const FILES = 5000;
const PATHS = Array.from({ length: FILES }, (_, index) => sourcePath(index));
const CODE: Sight = ['.multiDiffEntry .view-line', 'added\\d'];
const SEATS_ROW = '.sidebar .monaco-list-row';

/** A selector, and a pattern for the text of what it finds. */
type Sight = [string, string];
type Tell = (figure: Figure) => void;

/** The packaged extension in a real editor. A span begins at the person's last click and ends with the frame that shows the result. */
export const editor: Row = (tell) =>
  withEditor(async (window, stage, started) => {
    tell({ what: 'Extension activation', samples: await activations(window), target: 50 });
    await questions(window, stage, started, tell);
    await liveChanges(window, started, tell);
    await starts(window, stage, tell);
    await fiftyTasks(window, stage, started, tell);
  });

export const reviewPage: Row = (tell) => withEditor((window, stage, started) => reviews(window, stage, started, tell));

function withEditor(measure: (window: Editor, stage: Stage, started: Started) => Promise<void>): Promise<void> {
  return withStage(sourceFiles(FILES), async (stage) => {
    const started = await begin(stage);
    const settings = { 'pairWatch.notifications': false };
    const window = await startEditor({ folder: stage.root, env: stage.env, settings, complete: true });
    await window.page.addInitScript(noteTimes);
    await window.page.evaluate(noteTimes);
    await measure(window, stage, started).finally(window.stop);
  });
}

/** Runs in every frame, since a review page's is made after the click. Notes the last click, and that page's paint. */
function noteTimes(): void {
  addEventListener('click', () => (globalThis.clickedAt = Date.now()), true);
  if (window === top || parent !== top) return;
  // From the frame that holds the page, which hides it until it has loaded.
  const look = (): void => {
    const page = document.querySelector<HTMLIFrameElement>('#active-frame')?.contentDocument;
    const file = page?.querySelector('.file');
    if (file) file.setAttribute('data-painted-at', String(Date.now()));
    else requestAnimationFrame(look);
  };
  look();
}

/** Resolves with the time of the first frame in which something under `root` matches. */
function painted(root: Locator, selector: string, text: string): Promise<number> {
  return root.evaluate(
    async (element, [selector, text]) => {
      const matches = (each: Element): boolean => new RegExp(text).test(each.textContent) && each.checkVisibility();
      const there = (): boolean => [...element.querySelectorAll(selector)].some(matches);
      await new Promise<void>((resolve, reject) => {
        const observer = new MutationObserver(() => there() && resolve(observer.disconnect()));
        observer.observe(element, { subtree: true, childList: true, characterData: true, attributes: true });
        setTimeout(() => reject(new Error(`Never saw ${text} in ${selector}`)), 60_000);
      });
      await new Promise(requestAnimationFrame);
      return Date.now();
    },
    [selector, text],
  );
}

/** The time from the last click of `act` until each sight. */
async function spans({ page }: Editor, act: () => Promise<unknown>, ...sights: Sight[]): Promise<number[]> {
  const seen = sights.map(([selector, text]) => painted(page.locator('body'), selector, text));
  const [, ...times] = await Promise.all([act(), ...seen]);
  const clickedAt = await page.evaluate(() => globalThis.clickedAt);
  return times.map((time) => time - clickedAt);
}

/** As the editor itself reports it. */
function activations({ page, command, reload }: Editor): Promise<number[]> {
  return repeat(3, async (index) => {
    if (index > 0) await reload();
    await command('Developer: Show Running Extensions');
    const row = page.locator('.runtime-extensions-editor .monaco-list-row', { hasText: 'Pair Watch' });
    const time = await row.getByText(/Activation: \d+ms/).innerText();
    await command('View: Close All Editors');
    return Number(/(\d+)ms/.exec(time)[1]);
  });
}

async function questions(
  { webview, showSidebar }: Editor,
  stage: Stage,
  { task, seat }: Started,
  tell: Tell,
): Promise<void> {
  await showSidebar();
  await webview.getByText('Nothing needs you').waitFor();
  const samples = await repeat(5, async (index) => {
    const question = `Question ${index}`;
    const seen = painted(webview.locator('body'), 'article .question', question);
    await stage.client.call('send', { seat, text: stage.messageFor([{ tool: 'ask', input: { question } }]) });
    const time = await seen;
    const [{ id, openedAt }] = (await stage.client.call('status', {})).decisions;
    await stage.client.call('answer', { decision: id, text: stage.messageFor([report([])]) });
    await stage.finished(task);
    return time - openedAt;
  });
  tell({ what: 'Editor: question → painted in the panel', samples, target: 100 });
}

async function closeAll({ page, command }: Editor): Promise<void> {
  await command('View: Close All Editors');
  await page.locator('.multiDiffEditor').waitFor({ state: 'hidden' });
}

async function reviews(window: Editor, stage: Stage, started: Started, tell: Tell): Promise<void> {
  const { page, review } = window;
  for (const [round, [count, target]] of [
    [10, 300],
    [FILES, 1000],
  ].entries()) {
    await playRound(stage, started, PATHS.slice(0, count), round, 1);
    const times = await repeat(5, async () => {
      await window.command('Pair Watch: Open Review');
      const clickedAt = await page.evaluate(() => globalThis.clickedAt);
      const paintedAt = Number(await review.locator('[data-painted-at]').getAttribute('data-painted-at'));
      const seen = painted(page.locator('body'), ...CODE);
      // The page is gone once the diff is in front, so it tells the time of its own click.
      const pressedAt = await review
        .getByRole('button', { name: 'Open the whole diff' })
        .evaluate((button: HTMLElement) => {
          button.click();
          return Date.now();
        });
      const diff = (await seen) - pressedAt;
      await closeAll(window);
      return [paintedAt - clickedAt, diff];
    });
    const size = `${count.toLocaleString('en')} files changed`;
    tell({ what: `Editor: Open Review → page, ${size}`, samples: times.map(([painted]) => painted), target });
    tell({ what: `Editor: review page → whole diff, ${size}`, samples: times.map(([, diff]) => diff) });
  }
}

async function liveChanges(window: Editor, { worktree }: Started, tell: Tell): Promise<void> {
  for (const path of PATHS) appendFileSync(join(worktree, path), 'export const added9 = 1;\n');
  const samples = await repeat(3, async () => {
    const [time] = await spans(window, () => window.command('Pair Watch: Open Live Changes'), CODE);
    await closeAll(window);
    return time;
  });
  tell({ what: 'Editor: Open Live Changes, 5,000 files changed', samples });
}

async function starts(window: Editor, stage: Stage, tell: Tell): Promise<void> {
  const started = await repeat(3, async (index) => {
    const task = `task-${index}`;
    const found = await spans(window, () => window.startTask(task), [SEATS_ROW, task], ['.tab', task]);
    await stage.finished(task);
    return found;
  });
  tell({ what: 'Editor: Start Task → its row', samples: started.map(([row]) => row) });
  tell({ what: 'Editor: Start Task → its tab', samples: started.map(([, tab]) => tab) });
  await window.command('View: Close All Editors');
  const samples = await repeat(3, (index) => {
    const task = `task-${index}`;
    const act = (): Promise<void> => window.command('Pair Watch: Open Seat Terminal').then(() => window.pick(task));
    return spans(window, act, ['.terminal-wrapper.active .xterm-rows', task]);
  });
  tell({ what: 'Editor: Open Seat Terminal', samples: samples.flat() });
  await window.command('View: Close All Editors');
}

/** Tasks that wait for another have rows like any, and no CLI. */
async function fiftyTasks(window: Editor, { client }: Stage, { task, seat }: Started, tell: Tell): Promise<void> {
  await repeat(46, (index) =>
    client.call('start', { goal: `Later ${index}`, after: [task], implementer: 'claude', checks: [CHECK] }),
  );
  const { goal } = (await client.call('status', {})).tasks.find(({ id }) => id === task);
  // The seat's row shows once its task is unfolded.
  await window.page.locator('.sidebar .monaco-list').first().press('End');
  await window.treeItem(goal.split('\n')[0]).locator('.monaco-tl-twistie').click();
  const samples = await repeat(5, async (index) => {
    const held = index % 2 === 0;
    const seen = painted(
      window.page.locator('.sidebar'),
      '.monaco-list-row[aria-level="2"]',
      held ? 'held' : '^(?!.*held)',
    );
    // The watch must be in place first, and the editor gathers a tree's changes for 200 ms after the last.
    await sleep(500);
    const start = Date.now();
    await client.call('hold', { seat, held });
    return (await seen) - start;
  });
  tell({ what: 'Editor: change → painted in Seats, 50 tasks', samples });
}
