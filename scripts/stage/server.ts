// The process behind a stage. It holds the model and the editor, and serves the `stage` command on a socket.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join, resolve } from 'node:path';
import { json } from 'node:stream/consumers';
import { inspect } from 'node:util';
import { describeError } from '../../src/core/errors';
import { type Step, startScriptedModel } from '../../src/demo/model';
import { approve, sampleGoal, sampleScript } from '../../src/demo/sample';
import { endEverything } from '../../src/demo/stage';
import { connect } from '../../src/protocol/client';
import { captureScreen, findPane, sendKeys } from '../../src/system/tmux';
import type { Editor } from '../../test/support/editor';
import { ByHand, checkReply, describe, named, type Pending } from './by-hand';
import { createStageHome } from './home';

const settings = JSON.parse(process.argv[2]);
const manual = settings.manual ?? (settings.repo && 'all');
const byHand = new ByHand();
const model = await startScriptedModel((request, signal) => {
  if (!manual) return sampleScript()(request);
  return manual === 'seat' && request.kind === 'headless' ? approve(request) : byHand.script(request, signal);
});
const home = await createStageHome(model.url, settings.repo).catch(giveUp);
const options = { cwd: home.repository, env: home.env, programs: resolve('dist/programs') };
let editor: Editor | undefined;

const commands = {
  async pending({ to, wait, full, body }) {
    const found = await byHand.find(named(to), wait);
    if (found.length === 0) return 'No request is waiting.';
    return body
      ? JSON.stringify(found[0].request.body, null, 2)
      : found.map((each) => describe(each, full)).join('\n\n');
  },
  async reply({ to, wait, replies }) {
    const steps: Step[] = replies.map(checkReply);
    let pending: Pending | undefined = await oldest(to, wait);
    const { session } = pending.request;
    const output: string[] = [];
    for (const [index, step] of steps.entries()) {
      if (!pending)
        throw new Error(
          [...output, `No request came for reply ${index + 1}, so it and the rest were not sent.`].join('\n'),
        );
      pending.answer(step);
      output.push(`Answered request ${pending.id}.`);
      const ends = [step].flat().every((part) => 'say' in part || 'answer' in part || 'error' in part);
      if (ends && index === steps.length - 1) break;
      [pending] = await byHand.find(({ request }) => request.session === session, wait);
      output.push(pending ? describe(pending) : 'Its next request has not come yet. stage pending waits for it.');
    }
    return output.join('\n');
  },
  async approve({ to = 'reviewer', wait }) {
    const { id, request, answer } = await oldest(to, wait);
    answer(approve(request));
    return `Approved request ${id}.`;
  },
  screen: async ({ seat }) => captureScreen(...(await paneOf(seat)), 200),
  keys: async ({ seat, keys }) => sendKeys(...(await paneOf(seat)), keys),
  editor: ({ code }) =>
    new Function('editor', 'page', `return (async () => {${code}\n})()`)(theEditor(), theEditor().page),
  screenshot: async ({ path }) => void (await theEditor().page.screenshot({ path, animations: 'disabled' })),
  stop,
};

async function oldest(which: string | undefined, seconds: number): Promise<Pending> {
  const [pending] = await byHand.find(named(which), seconds);
  if (!pending)
    throw new Error(`No such request came in ${seconds} s. pair-watch status says what each seat is doing.`);
  return pending;
}

async function paneOf(id: string) {
  const client = await connect(options);
  const { seats } = await client.call('status', {}).finally(client.close);
  const terminal = seats.find((seat) => seat.id === id || seat.task === id)?.terminal;
  const pane = terminal && (await findPane(terminal.socket, terminal.session));
  if (!pane) throw new Error(`No seat "${id}" is running. pair-watch status lists the seats.`);
  return [terminal.socket, pane] as const;
}

function theEditor(): Editor {
  if (!editor) throw new Error('This stage has no editor. Start one with npm run stage -- --editor.');
  return editor;
}

async function stop(): Promise<string> {
  // In this order, as an open window would start the watcher again.
  await editor?.stop();
  editor = undefined;
  // Other repositories may have been made in this home, each with a watcher of its own.
  const folders = (await readdir(home.home)).map((name) => join(home.home, name));
  const repositories = folders.filter((folder) => existsSync(join(folder, '.git')));
  await Promise.all(repositories.map((cwd) => endEverything({ ...options, cwd })));
  await Promise.all([model.close(), home.remove()]);
  return 'The stage is gone.';
}

function giveUp(error: unknown): never {
  console.error(`The stage did not start: ${describeError(error)}`);
  process.exit(1);
}

const server = createServer(async (request, response) => {
  try {
    const result = (await commands[request.url.slice(1)](await json(request))) ?? 'Done.';
    response.end(
      typeof result === 'string' ? result : inspect(result),
      () => request.url === '/stop' && process.exit(0),
    );
  } catch (error) {
    response.writeHead(400).end(describeError(error));
  }
});
try {
  if (!settings.untrusted) await home.trust(home.repository);
  if (settings.editor) {
    const { startEditor } = await import('../../test/support/editor');
    editor = await startEditor({ folder: home.repository, env: home.env, complete: true });
  }
  await once(server.listen(join(home.root, 'stage.sock')), 'listening');
} catch (error) {
  await stop();
  giveUp(error);
}
process.once('SIGTERM', () => void stop().finally(() => process.exit(0)));
// Whoever started us is about to close this pipe.
process.stderr.on('error', () => {});
process.send(
  [
    `The stage is up, as process ${process.pid}. In each shell, first run:\n\n  . ${home.envFile}\n`,
    manual
      ? 'Start a task with pair-watch start, then see stage pending and stage reply --help.'
      : `The model plays one story: pair-watch start "${sampleGoal}"`,
    ...(editor ? [`The editor is at ${editor.page.url()}`] : []),
    'stage stop ends it all.',
  ].join('\n'),
);
