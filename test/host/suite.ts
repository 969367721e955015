import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { userPlaces } from '../../src/system/places';

const extension = vscode.extensions.getExtension('pair-watch.pair-watch');
const { contributes, version } = extension.packageJSON;
const places = userPlaces(process.env);

async function until(condition: () => unknown) {
  for (const deadline = Date.now() + 90_000; !condition(); await sleep(50))
    assert.ok(Date.now() < deadline, `${condition}`);
}

const tests = {
  async 'every command that the manifest names exists'() {
    const registered = await vscode.commands.getCommands();
    const named = JSON.stringify(contributes).matchAll(/command(?:":"|:)([\w.]+)/g);
    const missing = [...named].map(([, id]) => id).filter((id) => !registered.includes(id));
    assert.deepEqual(missing, []);
  },

  async 'pair-watch runs in a terminal that has no Node on its PATH'() {
    await until(() => existsSync(join(places.bin, 'pair-watch')));
    const output = join(process.env.HOME, 'version');
    const terminal = vscode.window.createTerminal({ shellPath: '/bin/sh' });
    terminal.sendText(`cli=$(command -v pair-watch); PATH=/nowhere "$cli" --version >'${output}' 2>&1`);
    await until(() => existsSync(output) && readFileSync(output, 'utf8'));
    assert.equal(readFileSync(output, 'utf8').trim(), version);
  },

  async 'opening a repository starts no watcher and writes nothing in it'() {
    await vscode.commands.executeCommand('pairWatch.goToNext');
    assert.deepEqual(readdirSync(places.stateRoot), []);
    assert.deepEqual(readdirSync(vscode.workspace.workspaceFolders[0].uri.fsPath).sort(), ['.git', 'README.md']);
  },
};

export async function run() {
  await extension.activate();
  for (const [name, test] of Object.entries(tests)) {
    await test();
    console.log(`passed: ${name}`);
  }
}
