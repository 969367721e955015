import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { codexAgent } from '../../src/agents/codex';
import { turns } from '../../src/demo/model';
import { isAlive } from '../../src/system/processes';
import { codexRig } from '../support/codex-rig';

const probeReach = {
  shell: `for path in here $TMPDIR/t ../run/granted/g ../main/m ../main/.git/g; do touch $path 2>/dev/null && echo wrote \${path##*/}; done
    ls ../state/seat >/dev/null 2>&1 && echo read state; echo port $SEAT_PORT
    for name in given kept; do node -e "net.connect('../run/$name.sock', () => process.exit(0))" 2>/dev/null && echo reached $name; done; true`,
};

test('a confined seat works and reports, in a repository that Codex has not seen', async () => {
  const rig = await codexRig(
    turns([
      {
        when: /brief/,
        steps: [
          probeReach,
          { shell: 'env; exit 3' },
          { write: { path: 'a.txt', content: 'new\n' } },
          { write: { path: 'held.txt', content: 'no\n' } },
          { tool: 'report', input: { summary: 'Changed a.txt' } },
          { say: 'Reported.' },
        ],
      },
      { when: /reach/, steps: [probeReach] },
      {
        when: /other threads/,
        steps: [{ raw: { type: 'function_call', namespace: 'codex_tui', name: 'list_threads', arguments: '{}' } }],
      },
    ]),
    { files: { 'AGENTS.md': 'The rules of the repository.', '.codex/config.toml': 'model = "from-the-repository"' } },
  );
  rig.configure({ top: 'developer_instructions = "The words of the user."\nsandbox_mode = "danger-full-access"' });
  mkdirSync(rig.at('run/granted'));
  for (const name of ['given', 'kept']) {
    const listener = createServer((socket) => socket.destroy()).listen(rig.at(`run/${name}.sock`));
    onTestFinished(() => void listener.close());
  }
  rig.spec.confinement.grants.push(
    { kind: 'write', path: rig.at('run/granted') },
    { kind: 'write', path: rig.at('home/.profile') },
    { kind: 'socket', path: rig.at('run/given.sock') },
  );
  rig.host.beforePrompt = async () => 'Context from the watcher.';
  rig.host.beforeTool = async ({ paths }) => (paths.includes(rig.at('work/held.txt')) ? 'Not your turn.' : undefined);
  const config = rig.config();
  const confined = 'wrote here\nwrote t\nwrote g\nport 4100\nreached given';

  await rig.launch({ candidate: { cli: 'codex', model: 'gpt-6.2-sol', effort: 'high' } });
  const session = await rig.nth('session');
  expect(session).toMatchObject({ model: 'gpt-6.2-sol', effort: 'high' });
  const id = await rig.send('the brief');
  await rig.send('the brief', id);
  expect(await rig.nth('turn-ended')).toEqual({ type: 'turn-ended', outcome: 'completed', reply: 'Reported.' });

  const [first, reach, environment, , refusal] = rig.model.requests;
  for (const words of [
    'The words of the user.',
    'The instructions of the seat.',
    'The rules of the repository.',
    'Context from the watcher.',
  ]) {
    expect(JSON.stringify(first.body)).toContain(words);
  }
  expect(reach.lastResult).toBe(confined);
  expect(refusal.lastResult).toContain('blocked by PreToolUse hook: Not your turn');
  expect(existsSync(rig.at('work/held.txt'))).toBe(false);
  expect(readFileSync(rig.at('work/a.txt'), 'utf8')).toBe('new\n');
  expect(rig.calls).toMatchObject([{ name: 'report', input: { summary: 'Changed a.txt' } }]);
  expect(rig.all('turn-started')).toEqual([{ type: 'turn-started', by: 'watcher' }]);
  expect(rig.all('message-delivered')).toEqual([{ type: 'message-delivered', id }]);
  expect(rig.model.requests.at(-1).messages).toEqual(['the brief']);
  expect(rig.all('tool-ended').map(({ call, failed }) => [call.label, failed])).toEqual([
    [probeReach.shell, false],
    ['env; exit 3', true],
    [`Edit ${rig.at('work/a.txt')}`, false],
    ['mcp__pair_watch__report', false],
  ]);
  expect(rig.all('usage').at(-1).tokens).toBe(6 * 120);
  expect(readFileSync(session.transcript, 'utf8')).toContain('Reported.');
  const { stdout: commandLine } = await execa('ps', ['-ww', '-o', 'args=', '-p', rig.serverPid()]);
  expect(commandLine).toContain('app-server');
  expect(commandLine + environment.lastResult).not.toContain(rig.spec.endpoint.token);

  // What the person types runs under the same confinement, also after /new.
  await rig.turn(() => rig.type('reach once'));
  expect(rig.model.requests.at(-1).lastResult).toBe(confined);
  await rig.type('/new');
  const next = await rig.nth('session', 2);
  expect(next.id).not.toBe(session.id);
  await expect.poll(rig.screen).not.toContain('reach once');
  await rig.turn(() => rig.type('reach twice'));
  expect(rig.model.requests.at(-1)).toMatchObject({ session: next.id, model: 'gpt-6.2-sol', lastResult: confined });
  expect(JSON.stringify(rig.model.requests.at(-1).body)).toContain('The instructions of the seat.');
  expect(rig.all('human-typed').map(({ text }) => text)).toEqual(['reach once', 'reach twice']);
  expect(rig.all('turn-started').map(({ by }) => by)).toEqual(['watcher', 'human', 'human']);
  await rig.turn(() => rig.send('list the other threads'));
  expect(rig.model.requests.at(-1).lastResult).toContain('keeps to its own conversation');

  await rig.type(`/resume ${session.id}`);
  await expect.poll(rig.screen).toContain('reach once');
  await rig.turn(() => rig.type('reach back'));
  expect(rig.all('session').at(-1).id).toBe(session.id);
  expect(rig.model.requests.at(-1)).toMatchObject({ session: session.id, lastResult: confined });

  const server = rig.serverPid();
  await rig.type('/quit');
  await rig.nth('exited');
  expect(isAlive(server)).toBe(false);
  expect(await rig.pane()).toBeUndefined();
  expect(rig.config()).toBe(config);
  expect(existsSync(rig.at('revived'))).toBe(false);
});

test('failures are classified, an interrupt ends the command, and a killed server is resumed or forked', async () => {
  const errors = ['authentication', 'model-missing', 'quota', 'server'];
  const rig = await codexRig(
    turns([
      ...errors.map((error) => ({ when: new RegExp(error), steps: [{ error }] })),
      { when: /sleep/, steps: [{ shell: 'echo $$ > ../pid; exec sleep 600' }] },
    ]),
    { mode: 'off' },
  );
  const sleeper = async () => {
    writeFileSync(rig.at('pid'), '');
    const id = await rig.send('sleep');
    await expect.poll(() => readFileSync(rig.at('pid'), 'utf8')).not.toBe('');
    return { id, pid: Number(readFileSync(rig.at('pid'), 'utf8')) };
  };
  await rig.launch();
  const session = await rig.nth('session');
  const causes = [];
  for (const error of errors) causes.push((await rig.turn(() => rig.send(error))).failure.cause);
  expect(causes).toEqual(['authentication', 'model-missing', 'quota', 'other']);

  const interrupted = await sleeper();
  expect(await rig.turn(() => rig.seat.interrupt())).toMatchObject({ outcome: 'interrupted' });
  await expect.poll(() => isAlive(interrupted.pid)).toBe(false);

  const killed = await sleeper();
  const { pid: terminal } = await rig.pane();
  process.kill(-rig.serverPid(), 'SIGKILL');
  expect((await rig.nth('exited')).reason).toContain('server ended');
  expect([killed.pid, terminal, rig.serverPid()].filter(isAlive)).toEqual([]);
  await expect(rig.send('late')).rejects.toThrow('server ended');

  await rig.launch({ session: { id: session.id } });
  expect(await rig.nth('session')).toEqual(session);
  await rig.send('sleep', killed.id);
  await rig.turn(() => rig.send('after'));
  expect(rig.model.requests.at(-1).messages).toEqual([...errors, 'sleep', 'sleep', 'after']);

  await rig.seat.stop();
  await rig.launch({ session: { id: session.id, fork: true }, instructions: 'The instructions of the fork.' });
  expect((await rig.nth('session')).id).not.toBe(session.id);
  await rig.turn(() => rig.send('forked'));
  expect(rig.model.requests.at(-1).messages.slice(-2)).toEqual(['after', 'forked']);
  expect(JSON.stringify(rig.model.requests.at(-1).body)).toContain('The instructions of the fork.');

  await rig.seat.stop();
  const missing = { ...rig.spec, session: { id: '01a2d530-9010-7450-a8c6-4a58580db1ee' } };
  await expect(codexAgent.launch(missing, rig.host)).rejects.toThrow('cannot continue the conversation');
  expect(isAlive(rig.serverPid())).toBe(false);
});

test("a seat keeps the user's plugins but not the lead chat's, and reaches the watcher past a proxy", async () => {
  const names = ['pair-watch', 'other'];
  const plugins = names.map((name) => ({ name, source: { source: 'local', path: `./${name}` } }));
  const files = { '.agents/plugins/marketplace.json': JSON.stringify({ name: 'pair-watch', plugins }) };
  for (const name of names) {
    files[`${name}/.codex-plugin/plugin.json`] = JSON.stringify({ name, version: '1.0.0', skills: './skills/' });
    files[`${name}/skills/skill-of-${name}/SKILL.md`] = `---\nname: skill-of-${name}\ndescription: A skill.\n---\n`;
  }
  const rig = await codexRig(turns([]), { files });
  // This proxy refuses everything, which also keeps Codex from fetching its plugin catalogue.
  const env = { ...rig.home.env, HTTP_PROXY: rig.model.url, HTTPS_PROXY: rig.model.url };
  writeFileSync(rig.configFile, rig.config().replace('plugins = false', 'plugins = true'));
  for (const command of [
    ['marketplace', 'add', rig.at('main')],
    ...names.map((name) => ['add', `${name}@pair-watch`]),
  ]) {
    await execa('codex', ['plugin', ...command], { env, extendEnv: false });
  }
  await rig.launch({ env });
  await rig.turn(() => rig.send('hello'));
  const request = JSON.stringify(rig.model.requests[0].body);
  expect(names.filter((name) => request.includes(`skill-of-${name}`))).toEqual(['other']);
});
