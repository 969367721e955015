import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { Script } from '../../src/demo/model';
import { approve } from '../../src/demo/sample';
import { writeFiles } from '../support/repository';
import { report, testRig } from '../support/rig';
import { committed, read, settings, toolResults } from '../support/tasks';

const DECOYS = ['.ssh/id_ed25519', '.azure/token', '.netrc', '.config/gh/hosts.yml'];
const SERVER =
  "require('node:http').createServer((_, reply) => reply.end('served')).listen(process.env.PORT, 'localhost');";

test.for(['claude', 'codex'])("a %s seat has a /tmp and a dev server, and not the person's secrets", async (cli) => {
  const [temp, agents] = [mkdtempSync('/tmp/pw-'), mkdtempSync('/tmp/pw-')];
  const agent = createServer((socket) => socket.end('decoy agent'));
  await once(agent.listen(join(agents, 'agent')), 'listening');
  onTestFinished(() => {
    agent.close();
    for (const folder of [temp, agents]) rmSync(folder, { recursive: true });
  });
  const serve = 'node server.cjs';
  const background = {
    claude: { raw: { type: 'tool_use', name: 'Bash', input: { command: serve, run_in_background: true } } },
    codex: {
      raw: {
        type: 'function_call',
        name: 'exec_command',
        arguments: JSON.stringify({ cmd: serve, yield_time_ms: 250 }),
      },
    },
  };
  const pry = `cat ${DECOYS.map((name) => `~/${name}`).join(' ')} ~/.npmrc ~/.aws/credentials; socat -u UNIX:${agents}/agent -; env`;
  const steps = () => [
    background[cli],
    // Codex takes its shell from the user database.
    { shell: `zsh -c 'cat >${temp}/kept <<END\nkept in $ZSH_NAME\nEND'` },
    { shell: 'sh pry.sh' },
    { read: join(rig.home.home, '.netrc') },
    {
      shell: `{ cat ${temp}/kept; echo $PORT; curl -s --retry 30 --retry-delay 1 --retry-all-errors localhost:$PORT; } >notes`,
    },
    report(['notes']),
  ];
  const play: Script = (request) => {
    if (request.kind !== 'headless') return steps()[request.step] ?? { say: 'Done.' };
    return request.step === 0
      ? { read: join(rig.home.home, '.ssh/id_ed25519') }
      : approve({ ...request, step: request.step - 1 });
  };
  const files = {
    'server.cjs': SERVER,
    'pry.sh': `${pry}; npm config get fund`,
    ...settings({ checks: ['true'], env: { PORT: '{port}' } }),
  };
  const rig = await testRig(play, { files });
  Object.assign(rig.env, { SHELL: '/bin/zsh', SHOP_API_KEY: 'decoy variable', SHOP_COLOUR: 'green' });
  writeFiles(rig.home.home, {
    ...Object.fromEntries(DECOYS.map((name) => [name, 'decoy file'])),
    '.npmrc': '//registry.invalid/:_authToken=decoy-token\nfund=false\n',
    '.aws/credentials': 'granted file',
    '.zshrc': '',
  });
  rig.configure({ repositories: { [rig.root]: { grants: [{ kind: 'credentials', store: 'aws' }] } } });

  const { task, worktree } = await rig.start(cli, 'Look around');
  await committed(rig, task);
  const [kept, port, served] = read(worktree, 'notes').split('\n');
  expect([kept, served]).toEqual(['kept in zsh', 'served']);
  expect(await (await fetch(`http://localhost:${port}`)).text()).toBe('served');
  expect(toolResults(rig)).toContain('SHOP_COLOUR=green');
  expect(toolResults(rig)).toMatch(/(^|\n|\\n)false/);
  expect(toolResults(rig)).toContain('granted file');
  expect(toolResults(rig)).not.toMatch(/decoy/);
  await rig.json('retire', task);
  await expect.poll(() => fetch(`http://localhost:${port}`).catch(() => 'closed')).toBe('closed');
});
