import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { report, script, testRig, write } from '../support/rig';
import { committed, eventsOf, read } from '../support/tasks';

const settings = (values: object) => ({ 'pair-watch.settings.json': JSON.stringify(values) });
const UNTIL_GO = 'echo fetching; until [ -e go ] || [ -d .git ]; do sleep 0.1; done; echo ready >tool';
const files = {
  '.gitignore': 'go\ntool\n',
  'spec.txt': 'marmalade\n',
  ...settings({ setup: UNTIL_GO, checks: ['test -e tool'] }),
};

test.for(['claude', 'codex'])('a %s seat reads during set-up, and its commands wait', async (cli) => {
  const steps = [
    { shell: 'cat spec.txt' },
    { shell: 'cp tool seen' },
    write('notes', 'a\n'),
    report(['seen', 'notes']),
  ];
  const rig = await testRig(script([{ when: /Your task/, steps }]), { files });
  const { task, worktree } = await rig.start(cli, 'Use the tool');
  await expect.poll(() => rig.model.requests.map(({ lastResult }) => lastResult).join()).toContain('marmalade');
  await rig.until(({ tasks }) => /Running set-up \(\d+ s\): fetching/.test(tasks[0].step));
  expect(rig.model.requests).toHaveLength(2);

  writeFileSync(join(worktree, 'go'), '');
  await committed(rig, task);
  expect(read(worktree, 'seen')).toBe('ready\n');
  expect(eventsOf(rig, 'person.edited')).toEqual([]);
});

test('a report that comes during set-up is taken at its end', async () => {
  const rig = await testRig(script([{ when: /Your task/, steps: [report([])] }]), { files });
  const { task, worktree } = await rig.start('claude', 'Say what the spec asks');
  await expect.poll(() => eventsOf(rig, 'seat.turn-ended')).toHaveLength(1);
  expect(eventsOf(rig, 'report.received')).toEqual([]);
  writeFileSync(join(worktree, 'go'), '');
  await rig.phase(task, 'answered');
  expect(existsSync(join(worktree, 'tool'))).toBe(true);
});
