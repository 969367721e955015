import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { watcherFiles } from '../../src/protocol/wire';
import { programs, report, script, testRig, typeInto, write } from '../support/rig';
import { eventsOf } from '../support/tasks';

const told = (rig, cli) =>
  rig.model.requests.findLast((request) => request.cli === cli && request.kind === 'chat')?.messages ?? [];
const say = (rig, input) => rig.run(['duet', 'console'], { input });
const killWatcher = (rig) => process.kill(Number(readFileSync(watcherFiles(rig.places).pid, 'utf8')), 'SIGKILL');
const stopReason = (rig) => eventsOf(rig, 'duet.stopped').at(-1)?.reason;

test('the console addresses and relays, three rounds of conversation end, and so do mutual mentions', async () => {
  let replies = 0;
  const rig = await testRig(({ kind, cli, message }) => {
    if (kind === 'headless') return { say: '' };
    // The fifth and sixth replies are made while no watcher runs.
    if (replies === 4 || replies === 5) killWatcher(rig);
    if (/in code/.test(message)) return { say: 'Write `@codex` to reach it.' };
    return {
      say: /mention|Your view/.test(message)
        ? `Your view, @${cli === 'claude' ? 'codex' : 'claude'}?`
        : `Reply ${++replies} from ${cli}.`,
    };
  });
  await rig.json('duet');
  await say(rig, '@both first line\\\nsecond line\n');
  await expect.poll(() => eventsOf(rig, 'duet.heard').length).toBe(2);
  for (const cli of ['claude', 'codex'])
    expect(told(rig, cli)).toEqual([expect.stringContaining('first line\nsecond line')]);
  await say(rig, '@relay claude>codex Do you agree?\n');
  await expect.poll(() => eventsOf(rig, 'duet.heard').length).toBe(3);
  expect(told(rig, 'codex')[1]).toMatch(/Do you agree\?[\s\S]*Reply \d from claude/);

  const typo = await say(rig, '/convers 3 Tabs\n/snap claude 30\n');
  expect([typo.exitCode, typo.stdout]).toEqual([
    2,
    expect.stringMatching(/Did you mean \/converse\?[\s\S]*from claude/),
  ]);
  await say(rig, '/converse 3 Tabs or spaces\n');
  for (const [cli, count] of [
    ['claude', 5],
    ['codex', 6],
  ] as const) {
    await expect.poll(() => rig.screen(cli === 'claude' ? 's1' : 's2')).toContain(`Reply ${count} from ${cli}`);
    // This starts a watcher, which the next reply may kill before it answers.
    await rig.run(['status']);
  }
  await expect.poll(() => stopReason(rig)).toBe('The conversation ended after 3 of 3 rounds');
  expect(told(rig, 'claude').slice(1)).toEqual([
    expect.stringContaining('Reply 4 from codex'),
    expect.stringContaining('Reply 6 from codex'),
  ]);
  expect(told(rig, 'codex').slice(3)).toEqual([expect.stringContaining('Reply 5 from claude')]);

  await say(rig, '/watch\n@claude Say it in code\n');
  await expect.poll(() => eventsOf(rig, 'duet.heard').length).toBe(8);
  expect(eventsOf(rig, 'duet.heard').at(-1).relay).toBeUndefined();
  await say(rig, '@claude Now mention it\n');
  await expect.poll(() => eventsOf(rig, 'duet.heard').length).toBeGreaterThanOrEqual(11);
  killWatcher(rig);
  await rig.json('status');
  await expect.poll(() => stopReason(rig), { timeout: 90_000 }).toMatch(/stopped after 6 relays/);
  for (const cli of ['claude', 'codex'])
    expect(told(rig, cli).filter((text) => /Your view/.test(text))).toHaveLength(3);
  const { timeline } = await rig.json('log');
  const times = timeline.filter(({ text }) => text === 'Relayed Claude Code to Codex (mention)').map(({ at }) => at);
  expect(times.slice(1).map((at, index) => at - times[index] >= 8000)).toEqual([true, true]);
  expect(await rig.json('decisions')).toEqual([]);
});

test('work is verified once both are idle, and a duet can be forked, destroyed and resumed', async () => {
  const rig = await testRig(
    script([
      {
        when: /slow half/,
        steps: [{ shell: 'until [ -e go ]; do sleep 0.1; done; rm go; echo 2 > slow.txt' }, report(['slow.txt'])],
      },
      { when: /quick half/, steps: [write('quick.txt', '1\n'), report(['quick.txt'])] },
      { when: /draft/, steps: [write('draft.txt', '3\n')] },
    ]),
  );
  const setRoles = (role: string) =>
    rig.write({ 'CLAUDE_ROLE.md': `claude ${role}`, 'CODEX_ROLE.md': `codex ${role}` });
  const greet = async (duet: string, role: string) => {
    await rig.run(['duet', 'console', duet], { input: `@both Hello, ${role}\n` });
    for (const cli of ['claude', 'codex']) {
      await expect.poll(() => told(rig, cli).join()).toMatch(new RegExp(`half.*Hello, ${role}`, 's'));
      expect(JSON.stringify(rig.model.requests.findLast((request) => request.cli === cli).body)).toContain(
        `${cli} ${role}`,
      );
    }
  };
  setRoles('as begun');
  const { task, worktree, seats } = await rig.json('duet', '--goal', 'Two halves');
  await say(rig, '@claude Do the slow half\n');
  await rig.until((overview) => overview.seats[0].activity);
  await say(rig, '@codex Do the quick half\n');
  await expect.poll(() => eventsOf(rig, 'report.held').length).toBe(1);
  await rig.seatIs(seats[1], 'idle');
  expect(eventsOf(rig, 'report.received')).toEqual([]);
  execaSync('touch', [join(worktree, 'go')]);
  const { commit } = await rig.phase(task, 'committed');
  expect(rig.git('show', '--name-only', '--format=', commit)).toBe('quick.txt\nslow.txt');

  await say(rig, '@codex Write a draft\n');
  await expect.poll(() => existsSync(join(worktree, 'draft.txt'))).toBe(true);
  await rig.seatIs(seats[1], 'idle');
  setRoles('as forked');
  const fork = await rig.json('duet', 'fork');
  expect(readFileSync(join(fork.worktree, 'draft.txt'), 'utf8')).toBe('3\n');
  await greet(fork.task, 'as forked');

  await rig.json('duet', 'destroy', task);
  expect((await rig.json('duet', 'list')).map(({ phase }) => phase)).toEqual(['retired', 'working']);
  setRoles('as resumed');
  await rig.json('duet', 'resume', task);
  await greet(task, 'as resumed');
  expect(existsSync(join(worktree, 'draft.txt'))).toBe(true);
  expect((await rig.run(['duet', 'resmue'])).stderr).toContain('Did you mean resume');
});

test('in a terminal the two CLIs and the console are panes, and /quit leaves the seats running', async () => {
  const rig = await testRig(({ cli }) => ({ say: `Greetings from ${cli}.` }));
  const outer = (...args) =>
    execaSync('tmux', ['-f', '/dev/null', '-u', '-S', join(rig.home.root, 'outer.sock'), ...args], {
      env: rig.env,
      extendEnv: false,
    }).stdout;
  outer(
    'new-session',
    '-d',
    '-x',
    '180',
    '-y',
    '50',
    '-c',
    rig.root,
    `${process.execPath} ${programs}/cli.mjs duet; sleep 600`,
  );
  onTestFinished(() => void outer('kill-server'));
  const screen = () => outer('capture-pane', '-p');
  await expect.poll(screen).toContain('duet>');

  outer('send-keys', '@bo', 'Tab');
  await expect.poll(screen).toContain('duet> @both');
  outer('set-buffer', 'Hello\nthere', ';', 'paste-buffer', '-p', ';', 'send-keys', 'Enter');
  for (const cli of ['claude', 'codex']) await expect.poll(screen).toContain(`Greetings from ${cli}`);
  expect(told(rig, 'codex')).toEqual([expect.stringContaining('Hello\nthere')]);

  const enter = async (line: string, answer: string | RegExp) => {
    outer('send-keys', line, 'Enter');
    await expect.poll(screen).toMatch(answer);
  };
  await enter('/watch', 'is now relayed');
  await enter('/status', 'Relaying mentions');
  await enter('/stop', 'Relaying stopped');
  outer('send-keys', 'Up');
  await enter('Up', 'Nothing is relayed by itself');

  const [layout] = readdirSync(rig.places.sockets).filter((name) => name.startsWith('duet-'));
  const inner = (...args) =>
    execaSync('tmux', ['-S', join(rig.places.sockets, layout), ...args], { env: rig.env, extendEnv: false }).stdout;
  const focus = async (cli: string, seat: string) => {
    outer('send-keys', `/focus ${cli}`, 'Enter');
    await expect.poll(() => inner('display-message', '-p', '#{pane_start_command}')).toContain(`=${seat}`);
    inner('select-pane', '-t', '{bottom}');
  };
  await focus('claude', 's1');
  await focus('codex', 's2');
  const sessions = () => new Set(eventsOf(rig, 'seat.bound').map(({ session }) => session));
  await rig.seatIs('s1', 'idle');
  await typeInto(rig, 's1', '/clear');
  await expect.poll(() => sessions().size).toBe(3);
  await enter('/rebind', `claude: session ${[...sessions()].at(-1)}`);
  outer('send-keys', '/quit', 'Enter');
  await expect.poll(screen).toContain('is running');
  expect((await rig.json('status')).seats.map(({ status }) => status)).not.toContain('exited');
});
