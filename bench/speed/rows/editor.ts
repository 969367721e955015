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
const SEATS_ROW = '.sidebar .monaco-list-row';

/** A selector, and a pattern for the text of what it finds. */
type Sight = [string, string];
type Tell = (figure: Figure) => void;

/** The packaged extension in a real editor. A span begins at the person's last click and ends with the frame that shows the result. */
export const editor: Row = (tell) =>
  withStage(sourceFiles(FILES), async (stage) => {
    const started = await begin(stage);
    const settings = { 'pairWatch.notifications': false };
    const window = await startEditor({ folder: stage.root, env: stage.env, settings, complete: true });
    try {
      tell({ what: 'Extension activation', samples: await activations(window), target: 50 });
      await window.page.evaluate(() => addEventListener('click', () => (globalThis.clickedAt = Date.now()), true));
      await window.showSidebar();
      await questions(window, stage, started, tell);
      await audits(window, stage, started, tell);
      await starts(window, stage, tell);
      await fiftyTasks(window, stage, started, tell);
    } finally {
      await window.stop();
    }
  });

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

async function questions({ webview }: Editor, stage: Stage, { task, seat }: Started, tell: Tell): Promise<void> {
  await webview.getByText('Nothing needs you').waitFor();
  const samples = await repeat(5, async (index) => {
    const question = `Question ${index}`;
    const seen = painted(webview.locator('body'), 'article h2', question);
    await stage.client.call('send', { seat, text: stage.messageFor([{ tool: 'ask', input: { question } }]) });
    const time = await seen;
    const [{ id, openedAt }] = (await stage.client.call('status', {})).decisions;
    await stage.client.call('answer', { decision: id, text: stage.messageFor([report([])]) });
    await stage.finished(task);
    return time - openedAt;
  });
  tell({ what: 'Editor: question → painted in the panel', samples, target: 100 });
}

async function audits(window: Editor, stage: Stage, started: Started, tell: Tell): Promise<void> {
  const code: Sight = ['.multiDiffEntry .view-line', 'added\\d'];
  const times = (title: string, ...sights: Sight[]): Promise<number[][]> =>
    repeat(3, async () => {
      const found = await spans(window, () => window.command(`Pair Watch: ${title}`), ...sights);
      await window.command('View: Close All Editors');
      await window.page.locator('.multiDiffEditor').waitFor({ state: 'hidden' });
      return found;
    });
  const paths = Array.from({ length: FILES }, (_, index) => sourcePath(index));
  for (const [round, count] of [10, FILES].entries()) {
    await playRound(stage, started, paths.slice(0, count), round, 1);
    const size = `${count.toLocaleString('en')} files changed`;
    const opened = await times('Open Audit', ['.view-line', 'round\\s\\d+:'], code);
    tell({ what: `Editor: Open Audit → report, ${size}`, samples: opened.map(([report]) => report) });
    tell({ what: `Editor: Open Audit → diff, ${size}`, samples: opened.map(([, diff]) => diff) });
  }
  for (const path of paths) appendFileSync(join(started.worktree, path), 'export const added9 = 1;\n');
  tell({
    what: 'Editor: Open Live Changes, 5,000 files changed',
    samples: (await times('Open Live Changes', code)).flat(),
  });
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
  const sights: Record<string, (task: string) => Sight> = {
    'Open Seat Terminal': (task) => ['.terminal-wrapper.active .xterm-rows', task],
    'Show Timeline': (task) => ['.view-line', task],
  };
  for (const [title, sight] of Object.entries(sights)) {
    const samples = await repeat(3, async (index) => {
      const act = (): Promise<void> => window.command(`Pair Watch: ${title}`).then(() => window.pick(`task-${index}`));
      return spans(window, act, sight(`task-${index}`));
    });
    tell({ what: `Editor: ${title}`, samples: samples.flat() });
    await window.command('View: Close All Editors');
  }
}

/** Tasks that wait for another have rows like any, and no CLI. */
async function fiftyTasks(window: Editor, { client }: Stage, { task, seat }: Started, tell: Tell): Promise<void> {
  await repeat(46, (index) =>
    client.call('start', { goal: `Later ${index}`, after: [task], implementer: 'claude', checks: [CHECK] }),
  );
  const samples = await repeat(5, async (index) => {
    const held = index % 2 === 0;
    const seen = painted(
      window.page.locator('.sidebar'),
      '.monaco-list-row[data-index="1"]',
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
