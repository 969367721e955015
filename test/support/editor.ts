import { existsSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import { afterAll, afterEach } from 'vitest';
import { codeServer, type ServerOptions, startServer } from './editor-server';
import { windowOn } from './editor-window';

export const checkout = resolve('.');
const output = join(checkout, '.test-output');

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
  const window = windowOn(server.page, server.url, output);
  await window.open(folder).catch(async (error) => {
    await server.stop();
    throw error;
  });
  async function newWindow(path: string) {
    const other = windowOn(await server.page.context().newPage(), server.url, output);
    await other.open(path);
    return other;
  }
  return { ...window, newWindow, stop: server.stop };
}

export type Editor = Awaited<ReturnType<typeof startEditor>>;

/** One editor serves a whole file, as a start costs more than a test. A failure leaves a screenshot. */
export function stopAfterAll(current: () => { editor?: Editor; rig?: { close(): unknown } }) {
  afterEach(async ({ task }) => {
    if (task.result?.state !== 'fail') return;
    await current().editor?.screenshot(`failed-${task.name.replace(/\W+/g, '-').slice(0, 40)}`);
  });
  afterAll(async () => {
    // In this order, as an open window would start the watcher again.
    await current().editor?.stop();
    await current().rig?.close();
  });
}
