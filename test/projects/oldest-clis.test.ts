import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { cache } from '../../scripts/editors.mjs';
import { clis, descriptors } from '../../src/core/candidate';
import { sampleGoal, sampleScript } from '../../src/demo/sample';
import { testRig } from '../support/rig';

/** Apart from the project's packages, where a second copy would contend for the same name in node_modules/.bin. */
async function oldest(cli) {
  const { package: name, oldest: version } = descriptors[cli].release;
  const prefix = join(cache, `${cli}-${version}`);
  const path = join(prefix, 'node_modules/.bin', cli);
  if (!existsSync(path))
    await execa('npm', ['install', '--prefix', prefix, `${name}@${version}`], { stdio: 'inherit' });
  return { path, version };
}

test.each(clis)('the oldest accepted %s asks, is caught, repairs, reviews and lands', async (cli) => {
  const { path, version } = await oldest(cli);
  const rig = await testRig(sampleScript());
  rig.configure({ [`${cli}Path`]: path });
  const { items } = await rig.json('doctor');
  expect(items.find(({ id }) => id === cli)).toMatchObject({ status: 'ok', message: expect.stringContaining(version) });

  const { task } = await rig.start(cli, sampleGoal);
  await rig.json('answer', (await rig.decision('ask')).id, 'Round down');
  expect(await rig.phase(task, 'committed')).toMatchObject({ rounds: 2 });
  expect(rig.reviews()).toHaveLength(1);
  expect(await rig.json('land', task)).toMatchObject({ phase: 'landed' });
});
