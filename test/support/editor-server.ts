import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { chromium } from 'playwright-core';
import { findChromium, findCodeServer } from '../../scripts/editors.mjs';
import { endProcessTree } from '../../src/system/processes';

const SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.tips.enabled': false,
  'workbench.colorTheme': 'Default Dark Modern',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
  'workbench.reduceMotion': 'on',
  // Else a terminal or a panel that takes the focus late would close the palette.
  'workbench.quickOpen.closeOnFocusLost': false,
  'editor.cursorBlinking': 'solid',
  'comments.openView': 'never',
  'remote.autoForwardPorts': false,
  'typescript.disableAutomaticTypeAcquisition': true,
  'npm.fetchOnlinePackageInfo': false,
  'json.schemaDownload.enable': false,
  'chat.disableAIFeatures': true,
  // With the GPU off, a terminal's text is in the DOM.
  'terminal.integrated.gpuAcceleration': 'off',
  'telemetry.telemetryLevel': 'off',
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'extensions.ignoreRecommendations': true,
  'git.openRepositoryInParentFolders': 'never',
};
const FLAGS = ['telemetry', 'update-check', 'proxy', 'workspace-trust', 'getting-started-override'];
/** The others bring language servers and git polling, which cost more than the tests themselves. */
const LIGHT_BUILT_INS = ['theme-defaults', 'theme-seti', 'javascript', 'log', 'yaml'];

export function codeServer(folder: string, extensions: string, env: Record<string, string>, args: string[]) {
  const { node, root } = findCodeServer() ?? {};
  if (!node) throw new Error('code-server is not installed. Run node scripts/ensure.mjs editor.');
  const places = ['--config', join(folder, 'config.yaml'), '--user-data-dir', folder, '--extensions-dir', extensions];
  return execa(node, [join(root, 'out/node/entry.js'), ...places, ...args], {
    env: { ...env, EXTENSIONS_GALLERY: '{}' },
    extendEnv: false,
    all: true,
  });
}

export interface ServerOptions {
  /** The editor's whole environment. Build it from nothing. */
  env: Record<string, string>;
  extensions?: string;
  settings?: object;
  /** Loads all of the editor's built-in extensions, as a person's editor does. */
  complete?: boolean;
  /** Loads these too. */
  builtIns?: string[];
}

/** A throwaway code-server on loopback, and a headless Chromium that can reach nothing else. */
export async function startServer({ env, extensions, settings, complete, builtIns = [] }: ServerOptions) {
  const folder = mkdtempSync('/var/tmp/pw-editor-');
  mkdirSync(join(folder, 'User'));
  writeFileSync(join(folder, 'User/settings.json'), JSON.stringify({ ...SETTINGS, ...settings }));
  const flags = ['--auth', 'none', '--bind-addr', '127.0.0.1:0', ...FLAGS.map((flag) => `--disable-${flag}`)];
  if (!complete) flags.push('--builtin-extensions-dir', linkBuiltIns(folder, [...LIGHT_BUILT_INS, ...builtIns]));
  const server = codeServer(folder, extensions ?? join(folder, 'extensions'), env, flags);
  const listening = new Promise<string>((resolve, reject) => {
    server.all.on('data', (chunk) => {
      const url = /listening on (http:\S+)/.exec(String(chunk))?.[1];
      if (url) resolve(url);
    });
    server.catch(reject);
  });
  const [url, browser] = await Promise.all([
    listening,
    chromium.launch({
      executablePath: findChromium(),
      args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
    }),
  ]);
  const browserContext = await browser.newContext({
    viewport: { width: 1400, height: 900 },
    permissions: ['clipboard-read', 'clipboard-write'],
    // Else the server compresses the whole workbench for each load.
    extraHTTPHeaders: { 'Accept-Encoding': 'identity' },
  });
  browserContext.setDefaultTimeout(Number(process.env.PAIR_WATCH_UI_TIMEOUT_MS ?? 90_000));
  const stop = async () => {
    await browser.close();
    await endProcessTree(server.pid);
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  };
  return { url, folder, page: await browserContext.newPage(), stop };
}

function linkBuiltIns(folder: string, names: string[]) {
  const builtIns = join(folder, 'built-in');
  mkdirSync(builtIns);
  for (const name of names)
    symlinkSync(join(findCodeServer().root, 'lib/vscode/extensions', name), join(builtIns, name));
  return builtIns;
}
