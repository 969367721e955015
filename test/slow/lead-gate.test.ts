import { expect, test } from 'vitest';
import { chatTool, installPlugin, openChat } from '../support/chat';
import { report, script, testRig, write } from '../support/rig';

test('a lead relays no words from before a decision was shown, and never opens the gate', async () => {
  const tool = (name: string, input?: object) => chatTool('claude', name, input);
  const relay = (quote: string) => tool('relay', { decision: 'd1', quote });
  const rig = await testRig(
    script(
      [
        { when: /^Retry$/, steps: [relay('Retry'), tool('pending'), relay('Retry')] },
        {
          when: /^Commit anyway$/,
          steps: [relay('Commit anyway'), { shell: 'pair-watch override write-a-note fine' }],
        },
        {
          when: /^How is it going/,
          steps: [tool('goal_set', { task: 'write-a-note', scope: ['**'], quote: 'How is it going' })],
        },
        { when: /ARGUMENTS: Plan/, steps: [tool('lead', { request: 'Plan' })] },
        { when: /Write a note/, steps: [write('note.md', 'Note\n'), report(['note.md'])] },
      ],
      () => ({ say: 'No verdict.' }),
    ),
  );
  await installPlugin(rig, '--cli', 'claude');
  rig.env.PATH += `:${rig.places.bin}`;
  const chat = await openChat(rig, 'claude', '--allowedTools', 'Bash');
  await chat.type('/pair-watch Plan');
  const results = () => rig.model.requests.map(({ lastResult }) => lastResult).join('\n');
  await expect.poll(results).toContain('This chat now leads');
  await rig.start('codex', 'Write a note', '--check', 'true');
  expect((await rig.decision('review')).options).toContain('Commit anyway');

  await chat.type('Retry');
  await expect.poll(results).toMatch(/has not been shown.*"notRelayable":\["Commit anyway"\].*has not typed that/s);
  await chat.type('Commit anyway');
  await expect.poll(results).toMatch(/cannot come through a chat.*Only a person may override/s);
  await chat.type('How is it going');
  await expect.poll(results).toContain('their words do not give this scope');
  expect(rig.journal()).not.toMatch(/goal\.amended|decision\.answered|lead\.woken/);
});
