import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import which from 'which';
import { cuedModel, decisionOn, heard, kill, panePid, shadow } from '../support/field';
import { report, testRig, typeInto, write } from '../support/rig';
import { committed, eventsOf, read } from '../support/tasks';

/** Longer than any timer that settles a turn. */
const QUIET_MS = 2500;
const lines = (name: string) => Array.from({ length: 200 }, (_, index) => `${name} line ${index}`).join('\n');

test.for(['claude', 'codex'])('a day in a %s seat: the watcher never types, and idle is free', async (cli) => {
  const { script, cue } = cuedModel();
  const rig = await testRig(script);
  const calls = join(rig.home.root, 'calls');
  const logged = (name: string) => `echo "${name} $*" >> ${calls} 2>/dev/null; exec ${which.sync(name)} "$@"`;
  shadow(rig, { tmux: logged('tmux'), git: logged('git') });
  rig.configure({ driftModel: 'off' });
  rig.write({ '../home/.tmux.conf': 'set -g base-index 1\nset -g pane-base-index 1\nset -g destroy-unattached on\n' });
  Object.assign(rig.env, { CLAUDE_CODE_CHILD_SESSION: '1', CLAUDE_CODE_SSE_PORT: '1', CODEX_SANDBOX: 'seatbelt' });
  const footer = "printf 'Do you want to proceed?\\n❯ 1. Yes\\n  2. No\\nEsc to cancel · Press enter to confirm\\n'";
  const { task, seat, worktree } = await rig.start(cli, cue({ shell: footer }, report([])));
  const keys = (...names: string[]) => rig.tmux('send-keys', '-t', `=${seat}:`, ...names);
  const timesHeard = (text: string) => rig.messages().filter((message) => message.includes(text)).length;
  const waitFor = (name: string) => ({ shell: `touch ${name}.began; until [ -e ${name}.go ]; do sleep 0.1; done` });
  const began = (name: string) => expect.poll(() => existsSync(join(worktree, `${name}.began`))).toBe(true);
  rig.write({ '.git/info/exclude': '*.began\n*.go\n' });

  // The words of a dialog, merely printed.
  await rig.phase(task, 'answered');
  await rig.seatIs(seat, 'idle');
  expect(eventsOf(rig, 'decision.opened')).toEqual([]);

  // A draft, in a window that the person has split, and a long message.
  keys('-l', 'half a sente');
  await expect.poll(() => rig.screen(seat)).toContain('half a sente');
  const split = rig.tmux('split-window', '-P', '-F', '#{pane_id}', '-t', `=${seat}:`, 'cat');
  const long = `${lines('idle')}\n${cue(waitFor('one'), report([]))}`;
  expect(await rig.json('send', seat, long)).toMatchObject({ state: 'delivered' });
  await began('one');
  const midTurn = `${lines('busy')}\n${cue(report([]))}`;
  expect(await rig.json('send', seat, midTurn)).toMatchObject({ state: 'queued' });
  writeFileSync(join(worktree, 'one.go'), '');
  await heard(rig, midTurn);
  await rig.seatIs(seat, 'idle');
  expect([long, midTurn, 'half a sente'].map(timesHeard)).toEqual([1, 1, 0]);
  expect(rig.tmux('capture-pane', '-p', '-t', split).trim()).toBe('');
  rig.tmux('kill-pane', '-t', split);
  await expect.poll(() => rig.screen(seat)).toContain('half a sente');
  keys('C-u');

  // A message while the CLI's own question is open.
  await rig.json('send', seat, cue({ question: { question: 'Drop the table?', options: ['Yes', 'No'] } }));
  const question = await decisionOn(rig, 'Drop the table?');
  const meanwhile = cue(report([]));
  await rig.json('send', seat, meanwhile);
  expect((await rig.json('decisions')).map(({ id }) => id)).toContain(question.id);
  if (cli === 'codex') await heard(rig, meanwhile);
  await rig.json('answer', question.id, 'No');
  await heard(rig, meanwhile);

  // Esc in a silent command.
  await rig.json('send', seat, cue(waitFor('two')));
  await began('two');
  await rig.seatIs(seat, 'working');
  keys('Escape');
  await rig.until(({ seats }) => seats[0].status !== 'working');
  writeFileSync(join(worktree, 'two.go'), '');

  // A new conversation, beside a stranger's session in the same folder.
  await typeInto(rig, seat, cli === 'claude' ? '/clear' : '/new');
  const sessions = () => [...new Set(eventsOf(rig, 'seat.bound').map(({ session }) => session))];
  await expect.poll(sessions).toHaveLength(2);
  const theirs = cue({ shell: 'echo the stranger ran this' });
  await execa(cli, cli === 'claude' ? ['-p', theirs] : ['exec', theirs], {
    cwd: worktree,
    env: rig.env,
    extendEnv: false,
    stdin: 'ignore',
  });
  const work = cue(write('a.txt', 'a\n'), { shell: 'npm test' }, report(['a.txt'], { summary: 'All tests pass.' }));
  await rig.json('send', seat, work);
  await committed(rig, task);
  const audit = await rig.json('audit', task);
  expect(audit.findings).toEqual([]);
  expect(JSON.stringify(audit)).not.toContain((await heard(rig, theirs)).session);
  expect(sessions()).toHaveLength(2);
  await rig.seatIs(seat, 'idle');

  // A crash, with tmux alive.
  await kill(panePid(rig, seat));
  await rig.seatIs(seat, 'exited');
  const later = cue(report([]));
  expect(await rig.json('send', seat, later)).toMatchObject({ state: 'queued' });
  const exited = await rig.decision('exited');
  expect(exited.detail).toContain('Done.');
  await rig.json('answer', exited.id, 'Resume');
  expect((await heard(rig, later)).session).toBe(sessions()[1]);
  expect([work, later].map(timesHeard)).toEqual([1, 1]);
  await rig.seatIs(seat, 'idle');

  await rig.until(({ tasks }) => !tasks[0].step && tasks[0].phase !== 'verifying');
  await sleep(QUIET_MS);
  const activity = () => [read(calls), rig.model.requests.length, rig.journal()];
  const before = activity();
  await sleep(QUIET_MS);
  expect(activity()).toEqual(before);
  // The watcher's own calls begin with -u.
  expect(read(calls)).toMatch(/^tmux -u .*new-session/m);
  expect(read(calls)).not.toMatch(/^tmux -u .*(send-keys|paste-buffer)/m);
  expect(rig.watcherLog()).toBe('');
});
