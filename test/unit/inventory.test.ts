import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { readInventory, restoreInventory, writeInventory } from '../../src/verify/checkout/inventory';
import { writeFiles } from '../support/repository';

/** Whether an install is used again after a check has run `script` in it. */
async function afterCheck(script: string) {
  const directory = mkdtempSync(join(tmpdir(), 'inventory-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  writeFiles(directory, { 'packages/strict/index.js': 'strict', 'packages/lax é/index.js': 'lax' });
  const file = join(directory, 'stage.json');
  await writeInventory(file, directory, { stamp: '', roots: ['packages/'] });
  // A real check starts later than the file system's next tick.
  const later = 'until touch tick && test -n "$(find tick -cnewer stage.json)"; do :; done';
  execaSync('sh', ['-ec', `${later}; cd packages; ${script}`], { cwd: directory });
  return { directory, isUsed: await restoreInventory(file, directory, await readInventory(file)) };
}

test.for([
  ['swaps two packages', 'mv strict x; mv lax* strict; mv x "lax é"'],
  ['puts a folder in place of a file', 'rm strict/index.js; mkdir strict/index.js'],
  ["changes a folder's mode", 'chmod 500 strict; chmod 711 strict'],
  ['changes a file', 'echo lax >strict/index.js'],
])('an install is not used again after a check that %s', async ([, script]) => {
  expect((await afterCheck(script)).isUsed).toBe(false);
});

test('what a check only added is removed, and the install is used again', async () => {
  const { directory, isUsed } = await afterCheck('mkdir .cache; touch .cache/a "lax é/b"');
  expect(isUsed).toBe(true);
  expect(['.cache', 'lax é/b'].filter((name) => existsSync(join(directory, 'packages', name)))).toEqual([]);
});
