import { statSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { cache, findChromium } from '../../scripts/editors.mjs';
import { checkout, installedExtension } from '../support/editor';
import { testRepository } from '../support/repository';

test('the in-host suite passes', async () => {
  const { folder, root, env } = testRepository();
  const suite = join(folder, 'suite.cjs');
  const entryPoints = [join(checkout, 'test/host/suite.ts')];
  await build({ entryPoints, outfile: suite, bundle: true, platform: 'node', external: ['vscode'] });
  const { DISPLAY, XAUTHORITY } = process.env;
  const { all } = await execa(process.execPath, ['scripts/run-ts.mjs', 'test/host/run.ts', suite, root], {
    cwd: checkout,
    env: { ...env, DISPLAY, XAUTHORITY, CHROMIUM: findChromium(), PAIR_WATCH_DEV_CACHE: cache },
    extendEnv: false,
    all: true,
  });
  expect(all.match(/passed: /g)).toHaveLength(3);
});

test('the package is under 2 MB', async () => {
  expect(statSync((await installedExtension()).vsix).size).toBeLessThan(2_000_000);
});
