import { readFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { execa, execaSync } from 'execa';
import { expect, onTestFailed, onTestFinished } from 'vitest';
import { createIsolatedHome } from '../../src/demo/isolation';
import { type Script, type ScriptedTurn, type Step, startScriptedModel, turns } from '../../src/demo/model';
import { approve, createRepository, sampleFiles } from '../../src/demo/sample';
import { endEverything } from '../../src/demo/stage';
import { type Client, connect } from '../../src/protocol/client';
import { watcherFiles } from '../../src/protocol/wire';
import { placesFor } from '../../src/system/places';
import { type Files, writeFiles } from './repository';

export const programs = resolve('dist/programs');
export const pathWithClis = [resolve('node_modules/.bin'), process.env.PATH].join(delimiter);
const WAIT_MS = 90_000;

export const write = (path: string, content: string): Step => ({ write: { path, content } });
export const report = (files: string[], more = {}): Step => ({
  tool: 'report',
  input: { summary: 'Did the work.', files, ...more },
});

/** A seat that plays these turns, and a reviewer that approves unless another is given. */
export function script(list: ScriptedTurn[], reviewer: Script = approve): Script {
  const seat = turns(list);
  return (request) => (request.kind === 'headless' ? reviewer(request) : seat(request));
}

/** The built product in a home made from nothing: real CLIs, tmux, git and sandbox, and only the model scripted. */
export async function createRig(
  play: Script,
  { files = sampleFiles, trusted = true, parent = undefined, shell = undefined } = {},
) {
  const model = await startScriptedModel(play);
  const home = await createIsolatedHome({ modelUrl: model.url, path: pathWithClis, parent, shell });
  const { env } = home;
  const root = join(home.root, 'cart');
  await createRepository(root, env, files);
  if (trusted) await home.trust(root);
  const places = placesFor({ root, commonDir: join(root, '.git') }, env);
  const options = { cwd: root, env, programs };

  /** Runs the CLI, whatever its exit code. */
  const run = (args: string[], more = {}) =>
    execa(process.execPath, [join(programs, 'cli.mjs'), ...args], {
      cwd: root,
      env,
      extendEnv: false,
      reject: false,
      ...more,
    });
  /** Runs the CLI with --json, and throws unless it succeeds. */
  const json = async (...args: string[]) => {
    const result = await run([...args, '--json']);
    if (result.failed)
      throw new Error(`pair-watch ${args.join(' ')} exited ${result.exitCode}: ${result.stderr}${result.stdout}`);
    return JSON.parse(result.stdout);
  };
  /** Resolves with the first truthy value that `look` finds in the overview. */
  const until = async <Value>(look: (overview) => Value): Promise<NonNullable<Value>> => {
    const client: Client = await connect(options);
    let last: unknown;
    let timer: NodeJS.Timeout;
    return new Promise<NonNullable<Value>>((done, fail) => {
      timer = setTimeout(() => fail(new Error(`Never saw ${look}\nin ${JSON.stringify(last, null, 1)}`)), WAIT_MS);
      const listener = (overview) => {
        last = overview;
        const value = look(overview);
        if (value) done(value);
      };
      client.watch(listener).catch(fail);
    }).finally(() => {
      clearTimeout(timer);
      client.close();
    });
  };
  const tmuxSocket = (seat: string) => join(places.sockets, seat, 'tmux.sock');
  /** Goes to the server of the seat that a target such as `=s2:` names, or else to that of s1. */
  const tmux = (...args: string[]) => {
    const seat = args.map((arg) => /^=(s\d+):?$/.exec(arg)?.[1]).find(Boolean) ?? 's1';
    return execaSync('tmux', ['-S', tmuxSocket(seat), ...args], { env, extendEnv: false }).stdout;
  };
  const screen = (seat: string) => tmux('capture-pane', '-p', '-t', `=${seat}:`);

  return {
    model,
    home,
    env,
    root,
    places,
    run,
    json,
    until,
    tmux,
    tmuxSocket,
    screen,
    git: (...args: string[]) => execaSync('git', args, { cwd: root, env, extendEnv: false }).stdout,
    write: (changes: Files) => writeFiles(root, changes),
    configure: (config: object) => writeFiles('/', { [places.configFile]: JSON.stringify(config) }),
    start: (cli: string, goal: string, ...flags: string[]) =>
      json('start', goal, '--implementer', cli, '--reviewer', cli, ...flags),
    wait: (task: string) => json('wait', task, '--timeout', String(WAIT_MS / 1000)),
    decision: (kind: string) => until(({ decisions }) => decisions.find((each) => each.kind === kind)),
    phase: (task: string, phase: string) =>
      until(({ tasks }) => tasks.find((each) => each.id === task && each.phase === phase)),
    seatIs: (seat: string, status: string) =>
      until(({ seats }) => seats.find((each) => each.id === seat && each.status === status)),
    /** What the seats' model was told, oldest first. */
    messages: () => model.requests.findLast(({ kind }) => kind === 'chat')?.messages ?? [],
    reviews: () =>
      model.requests.filter(
        ({ kind, step, message }) => kind === 'headless' && step === 0 && message.includes('diff --git'),
      ),
    journal: () => readFileSync(watcherFiles(places).journal, 'utf8'),
    watcherLog: () => readFileSync(watcherFiles(places).log, 'utf8'),
    async close() {
      await endEverything(options);
      await Promise.all([model.close(), home.remove()]);
    },
  };
}

export type Rig = Awaited<ReturnType<typeof createRig>>;

/** The same, closed when the running test ends. A failure prints the journal. */
export async function testRig(...parameters: Parameters<typeof createRig>) {
  const rig = await createRig(...parameters);
  let story = '';
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail')
      story = await Promise.resolve()
        .then(() => `${rig.journal().replace(/^(.{600}).+$/gm, '$1…')}\n${rig.watcherLog()}`)
        .catch(String);
    await rig.close();
  });
  onTestFailed(() => console.log(story));
  return rig;
}

/** Types a line into a seat's terminal as a person would. Enter waits for the text, or it would count as part of a paste. */
export async function typeInto(rig: Rig, seat: string, text: string) {
  rig.tmux('send-keys', '-t', `=${seat}:`, '-l', text);
  await expect.poll(() => rig.screen(seat)).toContain(text);
  await new Promise((done) => setTimeout(done, 300));
  rig.tmux('send-keys', '-t', `=${seat}:`, 'Enter');
}
