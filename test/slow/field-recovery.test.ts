import { once } from 'node:events';
import { appendFileSync, cpSync, existsSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test, vi } from 'vitest';
import { watcherFiles } from '../../src/protocol/wire';
import { endProcessTree, isAlive } from '../../src/system/processes';
import {
  ask,
  codexServerPid,
  cuedModel,
  decisionOn,
  heard,
  kill,
  panePid,
  tmuxPid,
  watcherPid,
} from '../support/field';
import { programs, type Rig, testRig, typeInto } from '../support/rig';
import { eventsOf, read } from '../support/tasks';

const clis = ['claude', 'codex'];

/** A Claude Code seat and a Codex seat, each waiting on a question. */
async function twoSeats(prepare = (_rig: Rig) => {}) {
  const { script, cue } = cuedModel();
  const rig = await testRig(script);
  rig.configure({ driftModel: 'off' });
  prepare(rig);
  const seats = [];
  for (const cli of clis) {
    const goal = cue(ask(`Which one, ${cli}?`));
    const started = await rig.start(cli, goal);
    await rig.seatIs(started.seat, 'waiting');
    seats.push({ ...started, cli, session: (await heard(rig, goal)).session });
  }
  /** Each seat hears a new message once, in its old conversation, and its tools reach the watcher. */
  const stillWork = async () => {
    for (const { seat, session } of seats) {
      const question = `Still there, ${cue()}?`;
      const text = cue(ask(question));
      await rig.json('send', seat, text);
      expect((await heard(rig, text)).session).toBe(session);
      await decisionOn(rig, question);
      await rig.seatIs(seat, 'waiting');
      expect(rig.messages().filter((message) => message.includes(text))).toHaveLength(1);
    }
  };
  return { rig, cue, seats, stillWork };
}

test('after a reboot one command resumes each conversation, in its own profile, with its decisions', async () => {
  const { rig, seats, stillWork } = await twoSeats(({ env, home: { home } }) => {
    Object.assign(env, { CLAUDE_CONFIG_DIR: join(home, 'work-claude'), CODEX_HOME: join(home, 'work-codex') });
    cpSync(join(home, '.claude.json'), join(env.CLAUDE_CONFIG_DIR, '.claude.json'));
    cpSync(join(home, '.codex'), env.CODEX_HOME, { recursive: true });
  });
  const histories = [join(rig.env.CLAUDE_CONFIG_DIR, 'projects'), join(rig.env.CODEX_HOME, 'sessions')];
  const reboot = async (...running: string[]) => {
    const others = [...running.map((seat) => panePid(rig, seat)), codexServerPid(rig, 's2')];
    await kill(watcherPid(rig), ...running.map((seat) => tmuxPid(rig, seat)));
    await Promise.all(others.map(endProcessTree));
  };
  const decisions = await rig.json('decisions');
  await reboot('s1', 's2');
  rig.env.CLAUDE_CONFIG_DIR = join(rig.home.home, 'other');
  delete rig.env.CODEX_HOME;

  expect(await rig.json('resume')).toEqual({ resumed: ['s1', 's2'] });
  expect(await rig.json('decisions')).toEqual(decisions);
  await stillWork();

  const servers = [tmuxPid(rig, 's1'), tmuxPid(rig, 's2')];
  await kill(codexServerPid(rig, 's2'));
  // At once, before the watcher can have noticed.
  await kill(...servers);
  expect(await rig.json('resume')).toEqual({ resumed: ['s1', 's2'] });
  await stillWork();

  await kill(watcherPid(rig), panePid(rig, 's1'));
  expect((await rig.decision('exited')).detail).toContain('Done.');

  await reboot('s2');
  for (const folder of histories) renameSync(folder, `${folder}.away`);
  for (const { seat, session, worktree } of seats) {
    const refused = await rig.run(['resume', seat]);
    expect(refused.failed).toBe(true);
    expect(refused.stderr).toContain(session);
    expect(existsSync(worktree)).toBe(true);
  }
});

test('seats outlive a watcher that is killed, replaced, robbed of its port or out of disk space', async () => {
  const { rig, cue, seats, stillWork } = await twoSeats(({ env, home, write }) => {
    // A file size limit stands in for a full disk below. Unlike one, it also sends a signal.
    write({ '../no-signal.cjs': "process.on('SIGXFSZ', () => {});" });
    env.NODE_OPTIONS = `--require ${join(home.root, 'no-signal.cjs')}`;
  });
  const files = watcherFiles(rig.places);
  const panes = () => seats.map(({ seat }) => panePid(rig, seat));
  const firstPanes = panes();

  // No client calls: the seat brings the watcher back.
  for (const { seat } of seats) {
    await kill(watcherPid(rig));
    const question = `Revived by ${seat}?`;
    await typeInto(rig, seat, cue(ask(question)));
    await expect.poll(rig.journal).toContain(question);
    await rig.seatIs(seat, 'waiting');
  }

  const newer = join(rig.home.root, 'newer');
  cpSync(programs, newer, { recursive: true });
  writeFileSync(join(newer, 'build.json'), JSON.stringify({ version: '999.0.0', builtAt: 1 }));
  const older = watcherPid(rig);
  await execa(process.execPath, [join(newer, 'cli.mjs'), 'status'], { cwd: rig.root, env: rig.env, extendEnv: false });
  await expect.poll(() => isAlive(older)).toBe(false);
  const replacement = watcherPid(rig);
  await stillWork();
  expect([watcherPid(rig), ...panes()]).toEqual([replacement, ...firstPanes]);

  if (process.platform === 'linux') {
    const limit = (bytes) => execa('prlimit', [`--pid=${watcherPid(rig)}`, `--fsize=${bytes}:`]);
    for (const { seat } of seats) {
      const limited = watcherPid(rig);
      await limit(statSync(files.journal).size + 10);
      const refused = await rig.run(['send', seat, 'This cannot be kept']);
      expect(refused.stderr).toMatch(/journal .* cannot be written.*disk space/s);
      const words = cue({ say: 'Noted.' });
      await typeInto(rig, seat, words);
      await heard(rig, words);
      await expect.poll(() => rig.screen(seat)).toContain('Noted.');
      await expect.poll(() => isAlive(limited)).toBe(false);
      await rig.json('status');
      // This client is the older one, yet it starts the watcher that the seats' hooks would start.
      expect(read(`/proc/${watcherPid(rig)}/cmdline`)).toContain('999.0.0');
      await expect.poll(() => eventsOf(rig, 'person.said').filter(({ text }) => text === words)).toHaveLength(1);
      await stillWork();
    }
    expect(panes()).toEqual(firstPanes);
  }

  // Another program answers on the seats' port.
  const squatter = createServer((_, response) => response.end('{}'));
  onTestFinished(() => void squatter.close());
  await vi.waitFor(async () => {
    // A hook of the turn that has just ended may bring it back.
    await kill(watcherPid(rig));
    await once(squatter.listen(JSON.parse(read(files.credentials)).port, '127.0.0.1'), 'listening');
  }, 60_000);
  await rig.json('status');
  // Perhaps before it has moved them.
  await kill(watcherPid(rig));
  await stillWork();

  const decisions = await rig.json('decisions');
  await kill(watcherPid(rig));
  const whole = rig.journal();
  const opened = async (text: string) => {
    writeFileSync(files.journal, text);
    const { exitCode, stderr } = await rig.run(['status']);
    expect(rig.journal()).toBe(text);
    expect(exitCode).toBe(2);
    return stderr;
  };
  expect(await opened(whole.replace('"task.created"', '"task.cre'))).toMatch(/journal.jsonl:2: .*damaged/);
  expect(await opened(whole.replace('"format":1', '"format":999'))).toMatch(/newer Pair Watch.*Update/s);
  writeFileSync(files.journal, whole);
  appendFileSync(files.journal, '{"at":1,"events":[{"ty');
  expect(await rig.json('decisions')).toEqual(decisions);
  await stillWork();
});
