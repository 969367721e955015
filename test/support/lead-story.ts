import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { chatTool, installPlugin, openChat } from './chat';
import { report, script, testRig, write } from './rig';

/** A lead chat splits a goal between a Claude Code and a Codex seat, relays one answer, and sees two commits. */
export async function leadTwoSeats(cli: string) {
  const tool = (name: string, input?: object) => chatTool(cli, name, input);
  const start = (name: string, implementer: string) =>
    tool('start', {
      goal: `Write ${name}`,
      scope: [`${name}/**`],
      implementer,
      reviewer: implementer,
      checks: ['true'],
    });
  const play = script([
    {
      when: /Add two notes/,
      steps: [
        tool('lead', { request: 'Add two notes' }),
        write('by-lead.txt', 'no\n'),
        { shell: 'touch by-shell.txt' },
        { shell: 'git log --format=read:%s | head -1' },
        start('alpha', 'claude'),
        start('beta', 'codex'),
      ],
    },
    { when: /has decision d1/, steps: [tool('pending'), tool('relay', { decision: 'd1', quote: 'Blue' })] },
    { when: /Call `pending`/, steps: [tool('pending')] },
    { when: /^d1: Blue/, steps: [tool('relay', { decision: 'd1', quote: 'Blue' })] },
    { when: /^Do it yourself/, steps: [tool('stopLeading'), write('by-lead.txt', 'yes\n')] },
    { when: /answered: Blue/, steps: [write('alpha/note.md', 'Blue\n'), report(['alpha/note.md'])] },
    { when: /Write alpha/, steps: [{ tool: 'ask', input: { question: 'Which colour?', options: ['Red', 'Blue'] } }] },
    { when: /Write beta/, steps: [write('beta/note.md', 'Beta\n'), report(['beta/note.md'])] },
  ]);
  // A waking message takes over the lead's turn, so the seats bring news only when the lead has done its part.
  const rig = await testRig(async (request) => {
    const awaited =
      (/Write alpha/.test(request.message) && '"task":"write-beta"') ||
      (/Write beta/.test(request.message) && '"lead.relayed"');
    if (awaited) await vi.waitUntil(() => rig.journal().includes(awaited), 170_000);
    return play(request);
  });
  await installPlugin(rig);
  const chat = await openChat(rig, cli);
  await chat.type(`${cli === 'claude' ? '/' : '$'}pair-watch Add two notes`);
  const ofLead = () => rig.model.requests.filter(({ session }) => session === rig.model.requests[0].session);
  const results = () => ofLead().map(({ lastResult }) => lastResult);

  await expect.poll(() => results().join('\n')).toContain('The person has not typed that for d1');
  expect(JSON.stringify(ofLead()[0].body)).toContain('Call the `lead` tool');
  expect(results()[1]).toContain('This chat now leads');
  expect(results()[2]).toContain('so it only reads');
  expect(results()[3]).toContain('so it only reads');
  expect(results()[4]).toContain('read:');
  expect(results()[5]).not.toContain('hooks are not running');
  expect(rig.git('status', '--porcelain')).toBe('');

  await chat.type('d1: Blue');
  await Promise.all([rig.phase('write-alpha', 'committed'), rig.phase('write-beta', 'committed')]);
  expect(rig.git('show', 'pair-watch/write-alpha:alpha/note.md')).toBe('Blue');
  expect(rig.git('show', 'pair-watch/write-beta:beta/note.md')).toBe('Beta');
  expect((await rig.json('status')).seats.map((seat) => seat.cli)).toEqual(['claude', 'codex']);
  expect(rig.journal()).toContain('"id":"d1","answer":"Blue","by":"person, relayed by the lead chat"');
  return {
    rig,
    chat,
    session: ofLead()[0].session,
    results,
    async stopsLeading(current = chat) {
      await current.type('Do it yourself');
      await expect.poll(() => existsSync(join(rig.root, 'by-lead.txt'))).toBe(true);
    },
  };
}
