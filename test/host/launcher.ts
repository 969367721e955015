import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { startServer } from '../support/editor-server';

/** A host that fails to start reports nothing. */
const LIMIT_MS = 240_000;

const { values, positionals } = parseArgs({ strict: false });
const { url, page, stop } = await startServer({ env: process.env });
try {
  const remote = (name: string) => [name, `vscode-remote://${new URL(url).host}${encodeURI(String(values[name]))}`];
  const payload = JSON.stringify([remote('extensionDevelopmentPath'), remote('extensionTestsPath')]);
  const exited = new Promise((resolve) => page.exposeFunction('codeAutomationExit', resolve));
  await page.exposeFunction('codeAutomationLog', (_type, parts) => console.log(...parts));
  await page.goto(`${url}?${new URLSearchParams({ folder: positionals[0], payload })}`);
  process.exitCode = await Promise.race([exited, sleep(LIMIT_MS, 124, { ref: false })]);
} finally {
  await stop();
}
