import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { Script } from '../../src/demo/model';
import { approve } from '../../src/demo/sample';
import { connect } from '../../src/protocol/client';
import { writeFiles } from '../support/repository';
import { programs, report, script, testRig } from '../support/rig';
import { answer, committed, edits, eventsOf, followUp, read, settings, toolResults } from '../support/tasks';

/** Like a database, it speaks no HTTP. */
async function database(...address: [string] | [number, string]) {
  const server = createServer((socket) => socket.on('error', () => {}).end('three rows\n'));
  await once(server.listen(...(address as [string])), 'listening');
  onTestFinished(() => void server.close());
  return server.address() as { port: number };
}

const QUERY = `const [at] = process.argv.slice(2);
require('node:net').connect(...(Number(at) ? [Number(at), '127.0.0.1'] : [at])).pipe(process.stdout);
`;

test.for(['claude', 'codex'])('a %s seat reaches a port, a socket and a folder with the exact grants', async (cli) => {
  const { port } = await database(0, '127.0.0.1');
  const query = `node query.cjs ${port}`;
  const seat: Script = (request) => {
    if (request.kind === 'headless') return approve(request);
    const saved = request.lastResult.includes('saved 0');
    const outcome = saved ? report(['notes.txt']) : { tool: 'ask', input: { question: 'The sandbox is in the way.' } };
    const save = `${query} && node query.cjs ${socket} >/dev/null && ${query} >~/data/rows && echo x >notes.txt && echo saved $?`;
    return [{ shell: 'ls missing-file' }, { shell: save }, outcome][request.step] ?? { say: 'Done.' };
  };
  const rig = await testRig(seat, { files: { 'query.cjs': QUERY, ...settings({ checks: [`${query} | grep rows`] }) } });
  const data = join(rig.home.home, 'data');
  const socket = join(rig.env.XDG_RUNTIME_DIR, 'db.sock');
  await database(socket);
  writeFiles(data, { old: '' });
  const { task } = await rig.start(cli, 'Count the rows');
  // Only Claude Code gives commands a network of their own.
  const grants = [
    ...(cli === 'claude' ? [{ kind: 'port', port }] : []),
    { kind: 'socket', path: socket },
    { kind: 'write', path: data },
  ];
  const offers = { port: `Allow port ${port}`, socket: `Allow the socket ${socket}`, write: `Allow writing ${data}` };
  for (const { kind } of grants) await answer(rig, 'grant', offers[kind]);
  await committed(rig, task);
  expect(read(data, 'rows')).toBe('three rows\n');
  expect(toolResults(rig)).toContain('missing-file');
  expect(eventsOf(rig, 'grant.wanted').map(({ grant }) => grant)).toEqual(grants);
  expect(JSON.parse(read(rig.places.configFile)).repositories[rig.root].grants).toEqual(grants);
});

test('a set-up and checks that the sandbox stops are offered a folder, a socket, or no sandbox', async () => {
  const checks = ['node query.cjs ~/../run/db.sock', 'touch ~/stamp'];
  const rig = await testRig(script([edits(/Your task/, { 'notes.txt': 'x\n' })]), {
    files: { 'query.cjs': QUERY, ...settings({ setup: 'mkdir -p ~/.tool', checks }) },
  });
  const socket = join(rig.env.XDG_RUNTIME_DIR, 'db.sock');
  await database(socket);
  const { task } = await rig.start('claude', 'Write notes');
  await answer(rig, 'setup', `Allow writing ${join(rig.home.home, '.tool')}`);
  await rig.decision('grant');
  expect(JSON.parse((await rig.run(['audit', task, '--json'])).stdout).verdict).toBe('incomplete');
  await answer(rig, 'grant', `Allow the socket ${socket}`);
  await answer(rig, 'grant', 'Run this command unconfined');
  await committed(rig, task);
  expect(existsSync(join(rig.home.home, 'stamp'))).toBe(true);
  expect(rig.messages().join()).not.toContain('was not committed');
});

test('a seat and its checks each get an id and ports, and teardown undoes each set-up', async () => {
  const rig = await testRig(
    script([
      edits(/New dependency/, { 'package.json': '{"name":"changed"}\n' }),
      { when: /Your task/, steps: [{ shell: 'echo $PORT >port.txt' }, report(['port.txt'])] },
    ]),
    {
      files: {
        'package.json': '{}\n',
        ...settings({
          env: { PORT: '{port}', DATABASE: 'shop_{id}' },
          setup: 'mkdir ~/databases/$DATABASE',
          teardown: 'rmdir ~/databases/$DATABASE',
          run: 'node server.js',
          checks: ['test -d ~/databases/$DATABASE && test $PORT != $(cat port.txt)'],
        }),
      },
    },
  );
  const databases = join(rig.home.home, 'databases');
  rig.configure({ repositories: { [rig.root]: { grants: [{ kind: 'write', path: databases }] } } });
  const { task, worktree } = await rig.start('codex', 'Serve');
  await committed(rig, task);
  await followUp(rig, task, 'New dependency');

  const client = await connect({ cwd: rig.root, env: rig.env, programs });
  const env = { PORT: read(worktree, 'port.txt').trim(), DATABASE: 'shop_serve' };
  expect(await client.call('app', { task })).toEqual({ command: 'node server.js', cwd: worktree, env });
  client.close();
  expect(existsSync(join(databases, 'shop_serve'))).toBe(true);
  await rig.json('retire', task);
  expect(existsSync(join(databases, 'shop_serve'))).toBe(false);
});

test('an offer that the seat did without lapses, and does not come back with a follow-up', async () => {
  const first = edits(/Your task/, { notes: 'one\n' });
  const rig = await testRig(
    script([edits(/Go on/, { notes: 'two\n' }), { ...first, steps: [{ shell: 'mkdir ~/.tool' }, ...first.steps] }]),
    { files: settings({ checks: ['true'] }) },
  );
  const { task } = await rig.start('claude', 'Write notes');
  await committed(rig, task);
  await followUp(rig, task, 'Go on');
  expect(eventsOf(rig, 'decision.opened').map(({ kind }) => kind)).toEqual(['grant', 'land', 'land']);
});
