import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { endProcessTree, identifyProcess, isAlive } from '../../src/system/processes';
import { captureScreen, endSession, findPane, sendKeys, startPane, watchPaneExit } from '../../src/system/tmux';

function rig() {
  const dir = mkdtempSync(join(tmpdir(), 'pw tmux-'));
  const socket = join(dir, 'tmux.sock');
  onTestFinished(async () => {
    await endSession(socket, 'seat');
    rmSync(dir, { recursive: true, force: true });
  });
  const start = (argv, more = {}) =>
    startPane({ socket, session: 'seat', argv, cwd: dir, env: { PATH: process.env.PATH }, privateDir: dir, ...more });
  const exit = (pane) => new Promise((resolve) => watchPaneExit(socket, pane, resolve));
  return { dir, socket, start, exit };
}

test('a pane gets exactly its arguments, folder and environment, and tmux holds none of them', async () => {
  const { dir, socket, start, exit } = rig();
  const cwd = join(dir, "it's #S");
  mkdirSync(cwd);
  const odd = `a'b "c" $HOME \`x\` !\n é;`;
  const script = 'fs.writeFileSync("seen", JSON.stringify([process.argv.slice(1), process.env])); process.exit(7)';
  const env = { SECRET: odd, TMUX: 'outer' };
  await exit(await start([process.execPath, '-e', script, odd, 'x'.repeat(30_000)], { cwd, env }));

  const [args, { PWD, SHLVL, _, ...seen }] = JSON.parse(readFileSync(join(cwd, 'seen'), 'utf8'));
  expect(args).toEqual([odd, 'x'.repeat(30_000)]);
  expect(seen).toEqual({ SECRET: odd, TERM: 'tmux-256color' });
  await expect.poll(() => findPane(socket, 'seat')).toMatchObject({ dead: true, exitStatus: 7 });
  await expect.poll(() => readFileSync(`${socket}.exits`, 'utf8')).toBe('\n');
  expect((await execa('tmux', ['-S', socket, 'show-environment', '-g'])).stdout).not.toContain('SECRET');
  expect(existsSync(join(dir, 'launch-seat.sh'))).toBe(false);
});

test("keys reach the agent's own pane after a split and in copy mode", async () => {
  const { socket, start } = rig();
  const pane = await start(['sh', '-c', 'read line; echo "got $line"; sleep 600']);
  await execa('tmux', ['-S', socket, 'copy-mode', '-t', pane.id, ';', 'split-window', '-b', '-t', pane.id]);
  expect(await findPane(socket, 'seat')).toEqual(pane);
  expect(await findPane(socket, 'sea')).toBeUndefined();
  await sendKeys(socket, pane, ['y', 'Enter']);
  await expect.poll(() => captureScreen(socket, pane)).toContain('got y');
});

test('the server is no child of ours, and its death is noticed', async () => {
  const { socket, start, exit } = rig();
  const pane = await start(['sh', '-c', 'trap "" HUP; sleep 600']);
  const { stdout } = await execa('ps', ['-o', 'ppid=,pgid=', '-p', String(pane.serverPid)]);
  const [parent, group] = stdout.trim().split(/\s+/).map(Number);
  expect(parent).not.toBe(process.pid);
  expect(group).toBe(pane.serverPid);
  process.kill(pane.serverPid, 'SIGKILL');
  await exit(pane);
  expect(await findPane(socket, 'seat')).toBeUndefined();
  await endProcessTree(pane.pid);
  expect(isAlive(pane.pid)).toBe(false);
});

test('ending a session ends stubborn and orphaned children, and no stranger', async () => {
  const { socket, start } = rig();
  const stranger = execa('sleep', ['600'], { reject: false });
  onTestFinished(() => void stranger.kill());
  const pane = await start(['sh', '-c', '(trap "" HUP TERM; sleep 600 & echo $!); sleep 600 & echo $! ready; wait']);
  await expect.poll(() => captureScreen(socket, pane)).toContain('ready');
  const children = (await captureScreen(socket, pane)).match(/\d+/g).map(Number);
  expect(children.map(isAlive)).toEqual([true, true]);

  await endSession(socket, 'seat');
  await endProcessTree({ ...(await identifyProcess(stranger.pid)), started: 'an earlier process' });
  expect([pane.pid, ...children, stranger.pid].map(isAlive)).toEqual([false, false, false, true]);
  expect(await findPane(socket, 'seat')).toBeUndefined();
});
