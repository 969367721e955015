import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { approve } from '../../src/demo/sample';
import { EarlyRun } from '../../src/verify/early-run';
import { verify } from '../../src/verify/verify';
import { report, testRig, write } from '../support/rig';
import { committed } from '../support/tasks';
import { testBench } from '../support/verification';

test.for(['claude', 'codex'])('the checks run while %s writes its report', async (cli) => {
  const hasPassed = () => {
    const folder = join(rig.places.state, 'check-results');
    return existsSync(folder) && readdirSync(folder).some((name) => name.endsWith('.json'));
  };
  const steps = [write('notes', 'a\n'), { shell: 'sh verify.sh 2>&1 | tail -3' }, report(['notes'])];
  const rig = await testRig(
    async (request) => {
      if (request.kind === 'headless') return approve(request);
      if (request.step === 2) await expect.poll(hasPassed).toBe(true);
      return steps[request.step] ?? { say: 'Done.' };
    },
    { files: { 'verify.sh': 'cat notes\n' } },
  );
  const { task } = await rig.start(cli, 'Write notes', '--check', 'sh verify.sh');
  await committed(rig, task);
  expect((await rig.json('audit', task)).checks).toMatchObject([{ outcome: 'pass', cached: true }]);
});

function begin(request) {
  const subject = { ...request, checks: request.contract.checks };
  return new EarlyRun(subject, join(request.outputDir, 'early'), new AbortController().signal);
}

test('a run under way is waited for if the tree is the same, and stopped if it is not', async () => {
  const { request } = testBench();
  const checks = ['grep -q good state || { grep -q slow state && sleep 600; }'];
  const same = await request({ state: 'good' }, checks);
  expect((await verify({ ...same, earlyRun: begin(same) })).checks).toMatchObject([{ outcome: 'pass', cached: true }]);
  for (const state of ['good too', 'slow']) {
    const earlyRun = begin(await request({ state }, checks));
    if (state !== 'slow') await earlyRun.ended;
    const { checks: results } = await verify({
      ...(await request({ state: `bad ${state.length}` }, checks)),
      earlyRun,
    });
    expect(results).toMatchObject([{ outcome: 'fail' }]);
  }
});

test('a check that fails early and passes at the gate is flaky', async () => {
  const { request, folder } = testBench();
  const path = join(folder, 'runs');
  const run = { grants: [{ kind: 'write', path }] };
  const work = await request({ notes: '' }, [`[ -e ${path}/once ] || { touch ${path}/once; false; }`], { run });
  expect((await verify({ ...work, earlyRun: begin(work) })).checks).toMatchObject([{ outcome: 'pass', flaky: true }]);
});
