import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { chats as codexChats } from '../../src/agents/codex/chat';
import { withServer } from '../../src/agents/codex/temporary-server';
import { approve } from '../../src/demo/sample';
import { chatTool, installPlugin, openChat, openTerminal } from '../support/chat';
import { programs, script, testRig, write } from '../support/rig';

test.each(['claude', 'codex'])(
  'a %s chat that the person opened serves as a seat, and is left running',
  async (cli) => {
    const rig = await testRig((request) => {
      if (request.kind === 'headless') return approve(request);
      const worktree = /\(worktree (\S+)\)/.exec(request.message)?.[1];
      const steps = worktree
        ? [
            write('stray.md', 'no\n'),
            chatTool(cli, 'start', { goal: 'Something else' }),
            write(join(worktree, 'note.md'), 'Note\n'),
            chatTool(cli, 'report', { summary: 'Added a note.', files: ['note.md'] }),
          ]
        : /^Before/.test(request.message) && [write('earlier.md', 'Mine\n')];
      return steps[request.step] ?? { say: `Ended ${request.messages.length}.` };
    });
    await installPlugin(rig, '--cli', cli);
    mkdirSync(rig.places.workRoot, { recursive: true });
    await rig.home.trust(rig.places.workRoot);
    const flags = ['--add-dir', rig.places.workRoot, ...(cli === 'claude' ? ['--name', 'my chat'] : [])];
    const chat = await openChat(rig, cli, ...flags);
    await chat.type('Before the task');
    await expect.poll(chat.screen).toContain('Ended 1.');
    const name = cli === 'claude' ? 'my chat' : rig.model.requests[0].session;
    const start = (seat: string) =>
      rig.run(['start', 'Add a note', '--seat', seat, '--check', 'true', '--reviewer', cli]);

    expect(await start('my')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('No open chat') });
    expect(await start(name)).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('does not confine it') });
    expect((await start(name)).stderr).toContain('already the seat of add-a-note');
    expect((await rig.wait('add-a-note')).phase).toBe('committed');
    expect(rig.git('diff', '--name-only', 'main', 'pair-watch/add-a-note')).toBe('note.md');
    expect(existsSync(join(rig.root, 'stray.md'))).toBe(false);
    expect(rig.model.requests.map(({ lastResult }) => lastResult).join()).toContain('a seat may not call start');
    expect((await rig.json('audit', 'add-a-note')).findings).toEqual([]);
    expect(await rig.seatIs('s1', 'idle')).toMatchObject({ confined: false, queued: 0 });
    expect(rig.journal()).not.toContain('person.said');

    process.kill((await rig.json('status')).watcher.pid, 'SIGKILL');
    await chat.type('Keep it short');
    await expect.poll(rig.journal).toMatch(/"person.said"[^}]*"Keep it short"/);
    await expect.poll(chat.screen).toContain('Ended 3.');

    await rig.json('retire', 'add-a-note');
    await chat.type('After the task');
    await expect.poll(chat.screen).toContain('Ended 4.');
  },
);

test.each(['claude', 'codex'])('pair-watch lead opens a read-only %s lead with nothing installed', async (cli) => {
  const request = 'Tidy up — peer: Codex CLI';
  const rig = await testRig(
    script([{ when: /Tidy up/, steps: [chatTool(cli, 'lead', { request }), { shell: 'touch by-lead.txt' }] }]),
  );
  openTerminal(rig, [process.execPath, join(programs, 'cli.mjs'), 'lead', request, '--cli', cli]);
  await expect.poll(() => rig.model.requests.at(-1)?.lastResult).toContain('so it only reads');
  expect(JSON.stringify(rig.model.requests[0].body)).toContain('Call the `lead` tool');
  expect(rig.journal()).toContain('"implementer":"codex"');
  expect(readFileSync(join(rig.home.home, '.codex/config.toml'), 'utf8')).not.toMatch(/pair.watch|hooks/);
  expect(existsSync(join(rig.home.home, '.claude/settings.json'))).toBe(false);
});

test('a message that waits in the queue of a Codex chat is not queued again', async () => {
  const { root: cwd, env, model } = await testRig(script([]));
  await execa('codex', ['exec', '-'], { cwd, env, extendEnv: false, input: 'Hello' });
  const chat = { cli: 'codex', session: model.requests[0].session } as const;
  for (const id of ['one', 'one', 'two']) await codexChats.post(chat, { id, text: 'Go on' }, env);
  const queue = await withServer({ cwd, env, settings: {} }, (connection) =>
    connection.call('thread/queue/list', { threadId: chat.session }),
  );
  expect(queue).toMatchObject({ data: [{ clientUserMessageId: 'pw:one' }, { clientUserMessageId: 'pw:two' }] });
});
