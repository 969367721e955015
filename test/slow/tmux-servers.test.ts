import { mkdirSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findCurrentTmux, findProgram } from '../../scripts/editors.mjs';
import { Attachment } from '../../src/extension/terminals/attachment';
import { isAlive } from '../../src/system/processes';
import { captureScreen, endSession, findPane, startPane } from '../../src/system/tmux';
import { endTerminal, tmuxSocketOf } from '../../src/watcher/kernel/sessions/terminal';
import { kill, panePid, tmuxPid } from '../support/field';
import { testRepository } from '../support/repository';
import { script, testRig } from '../support/rig';
import { committed, edits } from '../support/tasks';

function withCurrentTmux(folder: string, path: string) {
  const bin = join(folder, 'current-tmux');
  mkdirSync(bin);
  symlinkSync(findCurrentTmux() ?? findProgram('tmux'), join(bin, 'tmux'));
  return bin + delimiter + path;
}

function openTab(address, env) {
  const display = { text: '', scrollback: 1000, write: (text: string) => (display.text += text) };
  return { display, attachment: new Attachment(address, env, display, { columns: 100, rows: 30 }) };
}

test("on a current tmux both CLIs reach a commit, and no seat's end touches another or leaves a server", async () => {
  const rig = await testRig(script([edits(/First/, { 'a.txt': 'a\n' }), edits(/Second/, { 'b.txt': 'b\n' })]));
  rig.env.PATH = withCurrentTmux(rig.home.root, rig.env.PATH);
  const first = await rig.start('codex', 'First', '--check', 'true');
  const second = await rig.start('claude', 'Second', '--check', 'true');
  const tab = openTab(await rig.json('attach', first.seat), rig.env);
  await Promise.all([committed(rig, first.task), committed(rig, second.task)]);
  expect(rig.tmux('display', '-p', '#{version}')).toMatch(/^3\.6/);
  await expect.poll(() => tab.display.text).toContain('Done.');
  const servers = [first, second].map(({ seat }) => tmuxPid(rig, seat));
  expect(servers[0]).not.toBe(servers[1]);

  await rig.json('retire', first.task);
  expect(await tab.attachment.ended).toBe(false);
  await expect.poll(() => servers.map(isAlive)).toEqual([false, true]);

  await kill(panePid(rig, second.seat));
  await rig.seatIs(second.seat, 'exited');
  await rig.json('retire', second.task);
  await expect.poll(() => servers.filter(isAlive)).toEqual([]);
});

test("a current tmux answers a program's colour query once, with the tab's colour", async () => {
  const { folder, root, env } = testRepository();
  const { PATH } = process.env;
  env.PATH = process.env.PATH = withCurrentTmux(folder, PATH);
  const address = { socket: join(folder, 'tmux.sock'), session: 'seat' };
  onTestFinished(async () => {
    await endSession(address.socket, address.session);
    process.env.PATH = PATH;
  });
  const program = String.raw`read go; stty raw -echo; printf '\033]11;?\007asked'; exec cat -v`;
  const pane = await startPane({ ...address, argv: ['/bin/sh', '-c', program], cwd: root, env, privateDir: folder });
  const { display, attachment } = openTab(address, env);
  await expect.poll(() => display.text).toContain('\x1b]11;?');
  display.text = '';
  attachment.input('\x1b]11;rgb:ffff/fefe/fdfd\x1b\\');
  attachment.input('\r');
  await expect.poll(() => captureScreen(address.socket, pane)).toMatch(/^asked\^\[\]11;rgb:ffff\/fefe\/fdfd\^G$/);
  await expect.poll(() => display.text).toContain('asked');
  expect(display.text).not.toContain('\x1b]11;?');
});

test('a seat on the shared server of 0.1.0 is found and ended there, and its next launch has its own', async () => {
  const { folder, root, env } = testRepository();
  const places = { sockets: folder };
  const shared = join(folder, 'tmux.sock');
  for (const session of ['s1', 's2'])
    await startPane({ socket: shared, session, argv: ['sleep', '600'], cwd: root, env, privateDir: folder });
  onTestFinished(() => endSession(shared, 's2'));
  expect(tmuxSocketOf(places, { id: 's1', process: 'running' })).toBe(shared);
  expect(tmuxSocketOf(places, { id: 's1', process: 'wanted' })).not.toBe(shared);
  await endTerminal(places, { id: 's1' });
  expect(await findPane(shared, 's1')).toBeUndefined();
  expect(await findPane(shared, 's2')).toMatchObject({ dead: false });
});
