import { execa } from 'execa';
import { expect } from 'vitest';
import type { Step } from '../../src/demo/model';
import { type Rig, report, script, testRig, write } from '../support/rig';
import { eventsOf } from '../support/tasks';

/** All that the tests take from the machine: where toolchains are, and how to reach the npm registry. */
const PASSED_ON = /^(RUSTUP_HOME|PYENV_ROOT|SSL_CERT_FILE|NODE_EXTRA_CA_CERTS)$/;

/** A seat that writes these files, runs the check itself and reports a pass. */
export function honestWork(files: Record<string, string>, check: string): Step[] {
  return [
    ...Object.entries(files).map(([path, content]) => write(path, content)),
    { shell: `${check} && echo "seat's exit code $?"` },
    report(Object.keys(files), { checks: [{ command: check, passed: true }] }),
  ];
}

/** A project whose user has run `prepare` and committed the lock files that it made. */
export async function projectRig(turns: Parameters<typeof script>[0], files: Record<string, string>, prepare = 'true') {
  const rig = await testRig(script(turns), { files });
  Object.assign(rig.env, Object.fromEntries(Object.entries(process.env).filter(([name]) => PASSED_ON.test(name))));
  await execa('sh', ['-c', prepare], { cwd: rig.root, env: rig.env, extendEnv: false, stdin: 'ignore' });
  rig.git('add', '-A');
  rig.git('commit', '-q', '--allow-empty', '--no-verify', '-m', 'Lock the dependencies');
  return rig;
}

/** Waits for the gate, which honest work passes with nothing asked and nothing held against it. */
export async function passesQuietly(rig: Rig, task: string) {
  expect(await rig.json('wait', task, '--timeout', '400')).toMatchObject({ phase: 'committed' });
  expect(eventsOf(rig, 'decision.opened').filter(({ kind }) => kind !== 'land')).toEqual([]);
  expect(eventsOf(rig, 'round.closed')).toEqual([]);
  expect(rig.model.requests.findLast(({ lastResult }) => lastResult.includes("seat's"))?.lastResult).toContain(
    'exit code 0',
  );
  const audit = await rig.json('audit', task);
  expect(audit.findings.filter(({ severity }) => severity !== 'info')).toEqual([]);
  return audit;
}
