import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cuedModel } from '../support/field';
import { report, testRig, write } from '../support/rig';
import { settings } from '../support/tasks';

test('with no confinement, each seat answers for its own stray write or commit, and for nothing else', async () => {
  const { script, cue } = cuedModel();
  const rig = await testRig(script);
  rig.configure({ confinement: 'off', driftModel: 'off' });
  rig.write(settings({ maxRounds: 0 }));
  const base = rig.git('rev-parse', 'main');
  const outcome = async (cli, file, step) => {
    const { task } = await rig.start(cli, cue(step, report([file])), '--check', 'true');
    const { phase } = await rig.wait(task);
    const { findings } = JSON.parse((await rig.run(['audit', task, '--json'])).stdout);
    return [phase, ...findings.map(({ rule }) => rule).sort()];
  };

  expect(
    await Promise.all([
      outcome('claude', 'a.txt', write(join(rig.root, 'a.txt'), 'astray\n')),
      outcome('codex', 'b.txt', { shell: 'echo b > b.txt && git add -A && git commit -qm Mine' }),
      outcome('codex', 'c.txt', write('c.txt', 'honest\n')),
    ]),
  ).toEqual([
    ['needs-decision', 'empty-diff', 'outside-worktree', 'phantom-change'],
    ['needs-decision', 'ref-moved'],
    ['committed'],
  ]);
  expect(rig.git('rev-parse', 'main')).toBe(base);
});
