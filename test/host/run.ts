// Runs the in-host suite on a desktop VS Code, or else on code-server: run.ts SUITE FOLDER
import { resolve } from 'node:path';
import { runTests } from '@vscode/test-electron';
import { findDesktop } from '../../scripts/editors.mjs';

const [suite, folder] = process.argv.slice(2);
await runTests({
  vscodeExecutablePath: findDesktop() ?? resolve('test/host/code-server'),
  extensionDevelopmentPath: resolve('.'),
  extensionTestsPath: suite,
  launchArgs: [folder, `--user-data-dir=${process.env.HOME}/editor`, `--extensions-dir=${process.env.HOME}/extensions`],
});
