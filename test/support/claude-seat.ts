import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { build } from 'esbuild';
import { execa } from 'execa';
import { expect, onTestFinished, vi } from 'vitest';
import * as z from 'zod';
import { claudeAgent } from '../../src/agents/claude';
import { serveSeats } from '../../src/agents/tool-server';
import { createIsolatedHome } from '../../src/demo/isolation';
import { startScriptedModel, turns } from '../../src/demo/model';
import { captureScreen, endSession, findPane, sendKeys } from '../../src/system/tmux';

/** The real CLI's environment, built from nothing, with a scripted model. */
export async function claudeHome(script) {
  const model = await startScriptedModel(Array.isArray(script) ? turns(script) : script);
  const path = `${resolve('node_modules/.bin')}:${process.env.PATH}`;
  const home = await createIsolatedHome({ modelUrl: model.url, path });
  onTestFinished(async () => {
    await model.close();
    await home.remove();
  });
  const folder = (name) => {
    mkdirSync(join(home.root, name), { recursive: true, mode: 0o700 });
    return join(home.root, name);
  };
  const writeUserSettings = (settings) =>
    writeFileSync(join(folder('home/.claude'), 'settings.json'), JSON.stringify(settings));
  return { ...home, model, folder, writeUserSettings };
}

async function buildHookProgram(folder) {
  const outfile = join(folder, 'hook.mjs');
  const js = "import{createRequire as __load}from'node:module';const require=__load(import.meta.url);";
  await build({
    entryPoints: ['src/cli/hook.ts'],
    bundle: true,
    platform: 'node',
    format: 'esm',
    outfile,
    banner: { js },
  });
  writeFileSync(join(folder, 'hook'), `#!/bin/sh\nexec '${process.execPath}' '${outfile}' "$@"\n`, { mode: 0o755 });
  return join(folder, 'hook');
}

/** A Claude Code seat in a worktree, with the test in the watcher's place. */
export async function claudeSeat(script, { mode = 'sandbox', trusted = true } = {}) {
  const home = await claudeHome(script);
  const { env, folder } = home;
  const [root, state, worktree] = [folder('repo'), folder('state'), join(home.root, 'worktree')];
  const git = (...args) => execa('git', args, { cwd: root, env, extendEnv: false });
  await git('init', '-q');
  await git('commit', '-q', '--allow-empty', '-m', 'Start');
  await git('worktree', 'add', '-q', worktree);
  if (trusted) await home.trust(root);

  const events = [];
  const host = { emit: (event) => events.push(event), beforeTool: vi.fn(), beforePrompt: vi.fn() };
  const callTool = vi.fn(async (name, input, _id) => events.push({ type: 'call', name, input }) && 'Received.');
  const endpoint = {
    tools: [{ name: 'report', description: 'Reports.', input: z.object({ summary: z.string() }) }],
    callTool,
    toolsListed: (launch) => rig.seat.toolsListed(launch),
    hook: (payload, signal) => rig.seat.hook(payload, signal),
  };
  const token = randomUUID();
  const seatFor = (given) => (given === token && rig.seat ? endpoint : undefined);
  let server = await serveSeats({ seatFor });
  const spec = {
    id: 'seat-1',
    candidate: { cli: 'claude' },
    repository: { root, commonDir: join(root, '.git') },
    worktree,
    privateDir: folder('state/seat-1'),
    socketDir: state,
    tempDir: folder('seat-tmp'),
    tmuxSocket: join(state, 'tmux.sock'),
    confinement: {
      mode,
      writable: [worktree, folder('cache')],
      readOnly: [join(root, '.git'), join(worktree, '.git')],
      hidden: [state, '/tmp', env.XDG_RUNTIME_DIR],
      grants: [],
    },
    env,
    commandEnv: { XDG_CACHE_HOME: folder('cache') },
    instructions: 'You are a seat of Pair Watch.',
    endpoint: { port: server.port, token },
    hookProgram: await buildHookProgram(folder('bin')),
    reviveCommand: ['/bin/sh', '-c', 'echo "$TMPDIR|$XDG_CACHE_HOME|$CLAUDE_PID" > "$0"', join(home.root, 'revived')],
  };
  onTestFinished(async () => {
    rig.seat?.detach();
    await endSession(spec.tmuxSocket, spec.id);
    await server.close();
  });

  const taken = new Set();
  const pane = () => findPane(spec.tmuxSocket, spec.id);
  const rig = {
    ...home,
    spec,
    host,
    events,
    callTool,
    pane,
    seat: undefined,
    all: (type) => events.filter((event) => event.type === type),
    screen: async () => captureScreen(spec.tmuxSocket, await pane()),
    keys: async (...keys) => sendKeys(spec.tmuxSocket, await pane(), keys),
    /** Waits for the oldest event of this type that no earlier call returned. */
    async next(type) {
      const find = () => events.find((event) => event.type === type && !taken.has(event));
      const event = await vi.waitUntil(find, { timeout: 60_000, interval: 10 }).catch(async () => {
        throw new Error(`No ${type}.\n${events.map((each) => JSON.stringify(each)).join('\n')}\n${await rig.screen()}`);
      });
      taken.add(event);
      return event;
    },
    async launch(changes = {}) {
      rig.seat = await claudeAgent.launch({ ...spec, ...changes }, host);
    },
    async start(changes = {}) {
      await rig.launch(changes);
      await rig.next('ready');
    },
    async send(text, id = randomUUID()) {
      await rig.seat.deliver({ id, text });
      return id;
    },
    async turn(text) {
      await rig.send(text);
      return rig.next('turn-ended');
    },
    /** As the person does. */
    async type(text) {
      await rig.keys('-l', text);
      await expect.poll(rig.screen).toContain(text);
      await rig.keys('Enter');
    },
    async pressInDialog(key) {
      await expect.poll(rig.screen).toMatch(/esc to cancel/i);
      // Claude Code ignores keys for a moment after it draws a dialog, and shows no sign of that.
      await sleep(1000);
      await rig.keys(key);
      await expect.poll(rig.screen).not.toMatch(/esc to cancel/i);
    },
    async loseWatcher() {
      rig.seat.detach();
      rig.seat = undefined;
      events.length = 0;
      await server.close();
    },
    async newWatcher() {
      server = await serveSeats({ seatFor, port: spec.endpoint.port });
      rig.seat = await claudeAgent.reattach(spec, host);
    },
  };
  return rig;
}
