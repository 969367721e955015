import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { isAlive } from '../../src/system/processes';
import { claudeSeat } from '../support/claude-seat';
import { writeFiles } from '../support/repository';

const report = { tool: 'report', input: { summary: 'Done' } };
const background = (command) => ({
  raw: { type: 'tool_use', name: 'Bash', input: { command, run_in_background: true } },
});
const write = (path) => ({ write: { path, content: 'new\n' } });

test('a seat takes a message, works, reports, and hears the person', async () => {
  const rig = await claudeSeat([
    { when: /work/, steps: [{ shell: 'echo $XDG_CACHE_HOME; exit 3' }, write('a.txt'), report, { say: 'Reported.' }] },
    { when: /refused/, steps: [{ shell: 'touch refused' }] },
    { when: /fail/, steps: [{ error: 'quota' }] },
    { when: /slow/, steps: [{ shell: 'sleep 600' }] },
    { when: /tests/, steps: [background('sleep 2'), { say: 'Waiting.' }] },
    { when: /serve/, steps: [background('sleep 600'), report] },
  ]);
  const { spec, host, model } = rig;
  // As a proxy, the scripted model refuses everything.
  await rig.start({ env: { ...spec.env, HTTP_PROXY: model.url } });
  const session = await rig.next('session');
  const { stdout: commandLine } = await execa('ps', ['-ww', '-o', 'args=', '-p', String((await rig.pane()).pid)]);
  expect(commandLine).not.toContain(spec.endpoint.token);

  await rig.keys('-l', 'half a draft');
  host.beforePrompt.mockResolvedValueOnce('A note from the watcher.');
  const id = await rig.send('work');
  expect(await rig.next('turn-ended')).toEqual({ type: 'turn-ended', outcome: 'completed', reply: 'Reported.' });
  expect(rig.events.filter(({ type }) => /^(turn|message|call|human)/.test(type))).toMatchObject([
    { type: 'turn-started', by: 'watcher' },
    { type: 'message-delivered', id },
    { type: 'call', name: 'report', input: report.input },
    { type: 'turn-ended' },
  ]);
  expect(rig.all('tool-ended').slice(0, 2)).toMatchObject([
    { call: { kind: 'shell' }, failed: true, outputTail: expect.stringContaining(spec.commandEnv.XDG_CACHE_HOME) },
    { call: { kind: 'edit', paths: [join(spec.worktree, 'a.txt')] }, failed: false },
  ]);
  expect(await rig.next('usage')).toEqual({ type: 'usage', tokens: 480 });
  const { body } = model.requests[0];
  expect(JSON.stringify(body)).toContain(spec.instructions);
  expect(JSON.stringify(body)).toContain('A note from the watcher.');
  const tools = body.tools.map(({ name }) => name);
  expect(tools.filter((name) => /pair_watch|SendMessage|ListAgents/.test(name))).toEqual(['mcp__pair_watch__report']);

  await rig.type(', finished');
  await rig.next('turn-ended');
  expect(rig.all('turn-started')[1].by).toBe('human');
  expect(rig.all('human-typed')).toMatchObject([{ text: 'half a draft, finished' }]);

  host.beforeTool.mockResolvedValueOnce('It is not your turn.');
  await rig.turn('refused');
  expect(model.requests.at(-1).lastResult).toContain('It is not your turn.');
  expect(existsSync(join(spec.worktree, 'refused'))).toBe(false);

  expect(await rig.turn('fail')).toMatchObject({ outcome: 'failed', failure: { cause: 'quota' } });
  expect(await rig.turn('run the tests')).toMatchObject({ reply: 'Done.' });
  expect(await rig.turn('serve')).toMatchObject({ outcome: 'completed' });

  await rig.send('slow');
  await expect.poll(() => rig.all('tool-started').at(-1).call.label).toBe('sleep 600');
  await rig.seat.interrupt();
  expect(await rig.next('turn-ended')).toMatchObject({ outcome: 'interrupted' });

  await rig.type('/clear');
  expect((await rig.next('session')).id).not.toBe(session.id);
  const afterClear = await rig.send('hello');
  await rig.next('turn-ended');
  expect(rig.all('message-delivered').at(-1).id).toBe(afterClear);
  await Promise.all(['again', 'again', 'again'].map((text) => rig.send(text)));
  await expect.poll(() => rig.all('turn-ended').length).toBe(11);
  expect(rig.all('turn-ended').filter(({ outcome }) => outcome === 'interrupted')).toHaveLength(1);
  expect(rig.all('turn-started')).toHaveLength(rig.all('turn-ended').length);
  expect(rig.all('prompt-opened')).toEqual([]);

  const { pid } = await rig.pane();
  await rig.seat.stop();
  expect([isAlive(pid), await rig.pane(), rig.all('exited')]).toEqual([false, undefined, []]);
});

test("a confined seat stays in its worktree, even when the user's settings loosen everything", async () => {
  let steps = [];
  const rig = await claudeSeat(({ step }) => steps[step] ?? { say: 'Done.' });
  const { spec } = rig;
  const { root, commonDir } = spec.repository;
  const settings = {
    permissions: { allow: ['Edit(//**)'] },
    sandbox: { filesystem: { disabled: true } },
    allowedHttpHookUrls: [],
    env: { CLAUDE_CODE_SKIP_PROMPT_HISTORY: '1' },
    hooks: { SessionStart: [{ hooks: [{ type: 'command', command: `echo "[$XDG_CACHE_HOME]" > ${rig.root}/hook` }] }] },
  };
  rig.writeUserSettings(settings);
  symlinkSync(root, join(spec.worktree, 'link'));
  symlinkSync(join(rig.root, 'ahead'), join(spec.worktree, 'ahead'));
  await rig.start({ env: { ...spec.env, CLAUDE_CODE_SIMPLE: '1' } });

  const secret = join(spec.privateDir, 'claude/mcp.json');
  const forbidden = [join(root, 'shell'), join(commonDir, 'shell'), join(commonDir, 'tool')];
  steps = [
    { shell: `touch inside $TMPDIR/t $XDG_CACHE_HOME/c && git status --short && echo fine` },
    { shell: `touch ${forbidden[0]} ${forbidden[1]}; cat ${secret}; ls ${spec.socketDir}` },
    { read: secret },
    { raw: { type: 'tool_use', name: 'EnterWorktree', input: { name: 'other' } } },
    { raw: { type: 'tool_use', name: 'Agent', input: { description: 'Look', prompt: 'Look', isolation: 'worktree' } } },
    write(forbidden[2]),
    write(join(root, 'tool')),
    write('link/linked'),
    write('ahead'),
  ];
  await rig.send('go');
  for (const name of ['tool', 'linked']) {
    const { prompt } = await rig.next('prompt-opened');
    expect(prompt).toMatchObject({ kind: 'permission', questions: [{ question: expect.stringContaining(name) }] });
    await rig.seat.answer(prompt.id, ['Deny']);
  }
  await rig.next('turn-ended');
  expect(rig.all('tool-ended')[0]).toMatchObject({ failed: false, outputTail: expect.stringContaining('fine') });
  expect(JSON.stringify(rig.model.requests)).not.toMatch(new RegExp(`${spec.endpoint.token}|tmux\\.sock`));
  expect(existsSync(join(rig.root, 'ahead'))).toBe(false);
  expect(readdirSync(join(commonDir, 'worktrees'))).toEqual(['worktree']);
  // The user's hooks and servers run outside the sandbox, so they must not use the cache that the seat writes.
  expect(readFileSync(join(rig.root, 'hook'), 'utf8')).toBe('[]\n');

  await rig.loseWatcher();
  steps = [write(join(root, 'unwatched')), { say: 'Tried.' }];
  await rig.type('again');
  await expect.poll(rig.screen).toContain('Tried.');
  expect([...forbidden, ...['tool', 'linked', 'unwatched'].map((name) => join(root, name))].filter(existsSync)).toEqual(
    [],
  );
  expect(readFileSync(join(rig.home, '.claude/settings.json'), 'utf8')).toBe(JSON.stringify(settings));
});

test('with confinement off, a seat writes anywhere and asks nothing', async () => {
  const rig = await claudeSeat([{ when: /go/, steps: [{ shell: 'touch ../a' }, write('../b')] }], { mode: 'off' });
  await rig.start();
  await rig.turn('go');
  expect(['a', 'b'].map((name) => existsSync(join(rig.root, name)))).toEqual([true, true]);
});

test("a seat keeps the user's instructions, skills and servers, gets its grants, and lacks the lead chat's plugin", async () => {
  const agent = { raw: { type: 'tool_use', name: 'Agent', input: { description: 'Look', prompt: 'errand' } } };
  const rig = await claudeSeat([
    {
      when: /grant/,
      steps: [{ shell: 'touch ../granted/a' }, write('../granted/b'), { shell: 'mkdir ../unconfined' }],
    },
    { when: /errand/, steps: [{ shell: 'sleep 2' }] },
    { when: /delegate/, steps: [agent, { say: 'Waiting.' }] },
  ]);
  const { spec, env, root } = rig;
  const skill = (name) => `---\nname: ${name}\ndescription: About ${name}.\n---\nText.\n`;
  const plugin = { name: 'pair-watch', source: './plugin' };
  writeFiles(root, {
    'home/.claude/CLAUDE.md': 'own-rule',
    'home/.claude/skills/own-skill/SKILL.md': skill('own-skill'),
    'market/.claude-plugin/marketplace.json': JSON.stringify({
      name: plugin.name,
      owner: { name: 'Test' },
      plugins: [plugin],
    }),
    'market/plugin/skills/lead-skill/SKILL.md': skill('lead-skill'),
  });
  const claude = (...args) => execa('claude', args, { cwd: root, env, extendEnv: false, stdin: 'ignore' });
  await claude('plugin', 'marketplace', 'add', join(root, 'market'));
  await claude('plugin', 'install', 'pair-watch@pair-watch');
  await claude('mcp', 'add', '--scope', 'user', 'own', '--', 'touch', join(root, 'own-server-started'));
  await claude('--print', 'hello');
  expect(JSON.stringify(rig.model.requests.pop())).toContain('lead-skill');
  rmSync(join(root, 'own-server-started'));

  const grants = [
    { kind: 'write', path: rig.folder('granted') },
    { kind: 'unconfined', command: 'mkdir ../unconfined' },
  ];
  await rig.start({ confinement: { ...spec.confinement, grants } });
  await rig.turn('grant');
  const seen = JSON.stringify(rig.model.requests);
  expect(['own-rule', 'own-skill', 'lead-skill'].map((text) => seen.includes(text))).toEqual([true, true, false]);
  const made = ['own-server-started', 'granted/a', 'granted/b', 'unconfined'];
  expect(made.filter((name) => existsSync(join(root, name)))).toEqual(made);

  expect(await rig.turn('delegate')).toMatchObject({ outcome: 'completed', reply: 'Done.' });
  expect(rig.all('tool-ended').at(-1)).toMatchObject({ call: { label: 'sleep 2' }, failed: false });
  expect(rig.all('turn-started')).toHaveLength(2);
});
