import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished } from 'vitest';
import * as z from 'zod';
import { codexAgent } from '../../src/agents/codex';
import { SeatNotes } from '../../src/agents/codex/notes';
import { endSeat } from '../../src/agents/codex/seat';
import { serveSeats } from '../../src/agents/tool-server';
import { createIsolatedHome } from '../../src/demo/isolation';
import { startScriptedModel } from '../../src/demo/model';
import { captureScreen, findPane, sendKeys } from '../../src/system/tmux';

/** A real Codex seat on the scripted model, with a stand-in for the watcher that records what it is told. */
export async function codexRig(script, { files = {}, mode = 'sandbox' } = {}) {
  const model = await startScriptedModel(script);
  const path = `${resolve('node_modules/.bin')}:${process.env.PATH}`;
  const home = await createIsolatedHome({ modelUrl: model.url, path });
  const at = (...parts) => join(home.root, ...parts);
  for (const folder of ['main', 'state/seat', 'seat-tmp']) mkdirSync(at(folder), { recursive: true });
  for (const [name, content] of Object.entries({ 'a.txt': 'old\n', ...files })) {
    mkdirSync(dirname(at('main', name)), { recursive: true });
    writeFileSync(at('main', name), content);
  }
  const setUp = 'git init -q && git add -A && git commit -qm first && git worktree add -q ../work';
  await execa('sh', ['-c', setUp], { cwd: at('main'), env: home.env, extendEnv: false });

  const token = randomUUID();
  const endpoint = {
    tools: [{ name: 'report', description: 'Report the work.', input: z.object({ summary: z.string() }) }],
    callTool: async (name, input, id) => `Call ${rig.calls.push({ name, input, id })} received.`,
    toolsListed: (launch) => rig.seat?.toolsListed(launch),
    hook: async (payload, signal) => rig.seat?.hook(payload, signal),
  };
  const serve = (port) => serveSeats({ port, seatFor: (given) => (given === token ? endpoint : undefined) });
  let server = await serve();
  const spec = {
    id: 'seat-1',
    candidate: { cli: 'codex' },
    repository: { root: at('main'), commonDir: at('main/.git') },
    worktree: at('work'),
    privateDir: at('state/seat'),
    socketDir: at('state'),
    tempDir: at('seat-tmp'),
    tmuxSocket: at('state/tmux.sock'),
    confinement: {
      mode,
      writable: [at('work'), at('seat-tmp')],
      readOnly: [at('main/.git')],
      hidden: [at('state'), at('state/seat'), '/tmp', home.env.XDG_RUNTIME_DIR],
      grants: [],
    },
    env: home.env,
    commandEnv: { SEAT_PORT: '4100' },
    instructions: 'The instructions of the seat.',
    endpoint: { port: server.port, token },
    hookProgram: '/bin/false',
    reviveCommand: ['touch', at('revived')],
  };
  const host = {
    emit: (event) => rig.events.push(event),
    beforeTool: async () => undefined,
    beforePrompt: async () => undefined,
  };
  const configFile = join(home.home, '.codex/config.toml');
  const pane = () => findPane(spec.tmuxSocket, spec.id);

  const rig = {
    ...{ model, home, at, spec, host, configFile, pane },
    events: [],
    calls: [],
    seat: undefined,
    config: () => readFileSync(configFile, 'utf8'),
    configure: ({ top = '', tables = '' }) => writeFileSync(configFile, `${top}\n${rig.config()}\n${tables}\n`),
    serverPid: () => new SeatNotes(spec.privateDir).value.server.pid,
    all: (type) => rig.events.filter((event) => event.type === type),
    /** The nth event of a type, counting from 1, once it has come. */
    async nth(type, count = 1) {
      await expect.poll(() => rig.all(type).length, { message: `waiting for ${type}` }).toBeGreaterThanOrEqual(count);
      return rig.all(type)[count - 1];
    },
    async launch(changes = {}) {
      rig.events = [];
      rig.seat = await codexAgent.launch({ ...spec, ...changes }, host);
      await rig.nth('ready');
    },
    async send(text, id = randomUUID()) {
      await rig.seat.deliver({ id, text });
      return id;
    },
    /** Runs an action, and resolves to the end of the turn that follows. */
    async turn(action) {
      const before = rig.all('turn-ended').length;
      await action();
      return rig.nth('turn-ended', before + 1);
    },
    screen: async () => captureScreen(spec.tmuxSocket, await pane()),
    press: async (...keys) => sendKeys(spec.tmuxSocket, await pane(), keys),
    async type(text) {
      await rig.press('-l', text);
      await expect.poll(rig.screen).toContain(`› ${text}`);
      // Codex takes an Enter that follows fast typing for part of a paste.
      await new Promise((done) => setTimeout(done, 300));
      await rig.press('Enter');
    },
    async loseWatcher() {
      rig.seat.detach();
      rig.seat = undefined;
      await server.close();
    },
    async reattach() {
      server = await serve(spec.endpoint.port);
      rig.events = [];
      rig.seat = await codexAgent.reattach(spec, host);
    },
  };
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail')
      console.log(...rig.events.map((event) => `${JSON.stringify(event)}\n`), await rig.screen().catch(() => ''));
    await rig.seat?.stop();
    await endSeat(spec, new SeatNotes(spec.privateDir));
    await Promise.all([server.close(), model.close()]);
    await home.remove();
  });
  return rig;
}

/** Holds a scripted reply back until the test lets it go. */
export function gate() {
  const held = { reached: false };
  const opened = new Promise((open) => {
    held.open = open;
  });
  held.wait = () => {
    held.reached = true;
    return opened;
  };
  return held;
}
