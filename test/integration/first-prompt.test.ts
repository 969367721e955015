import { expect, test } from 'vitest';
import { sampleFiles } from '../../src/demo/sample';
import { ask, kill, watcherPid } from '../support/field';
import { script, testRig } from '../support/rig';

test("Claude Code gets the goal as the person's own prompt, once, though set-up fails and the watcher is killed", async () => {
  const files = {
    ...sampleFiles,
    'spec.txt': 'The word is marmalade.\n',
    '.claude/commands/note.md': 'Write the note that $ARGUMENTS asks for.\n',
    'pair-watch.settings.json': JSON.stringify({ setup: 'exit 1' }),
  };
  const rig = await testRig(script([{ when: /Write the note/, steps: [ask('Which note?')] }]), { files });
  const { seat } = await rig.start('claude', '/note @spec.txt');
  await rig.decision('setup');
  await kill(watcherPid(rig));
  const { id } = await rig.decision('setup');

  await rig.json('answer', id, 'Start without it');
  await rig.decision('ask');
  const first = JSON.stringify(rig.model.requests[0].body);
  for (const text of ['marmalade', 'These checks must pass', 'testChanges', rig.git('log', '-1', '--format=%s')])
    expect(first).toContain(text);
  expect(first).not.toContain('Another Claude session');
  expect(rig.messages()).toHaveLength(1);
  expect(rig.journal()).not.toContain('person.said');

  await rig.seatIs(seat, 'waiting');
  await rig.json('send', seat, 'Thank you');
  await expect.poll(() => JSON.stringify(rig.model.requests.at(-1).body)).toContain('comes from your user');
});
