import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { codexAgent } from '../../src/agents/codex';
import { shadow } from '../support/field';
import { writeFiles } from '../support/repository';
import { programs, report, script, testRig, write } from '../support/rig';

/** Runs our CLI where /etc holds these files, in a mount namespace of its own. */
async function withEtc(rig, files, ...args) {
  const etc = join(rig.home.root, `etc-${crypto.randomUUID()}`);
  writeFiles(etc, files);
  const kept = ['passwd', 'group', 'hosts', 'alternatives'].flatMap((name) => [
    '--ro-bind-try',
    `/etc/${name}`,
    `/etc/${name}`,
  ]);
  const cli = [process.execPath, join(programs, 'cli.mjs'), ...args, '--json'];
  const options = { cwd: rig.root, env: rig.env, extendEnv: false, reject: false };
  return JSON.parse(
    (await execa('bwrap', ['--dev-bind', '/', '/', '--bind', etc, '/etc', ...kept, ...cli], options)).stdout,
  );
}

const itemsOf = ({ items }) => Object.fromEntries(items.map((item) => [item.id, item]));

describe.runIf(process.platform === 'linux')("an organisation's policy", () => {
  test('that wants Codex to ask first still lets a task through', async () => {
    const rig = await testRig(script([{ when: /Your task/, steps: [write('a.txt', 'a\n'), report(['a.txt'])] }]));
    const policy = { 'codex/requirements.toml': 'allowed_approval_policies = ["on-request"]\n' };
    const { task } = await withEtc(rig, policy, 'start', 'Add a', '--implementer', 'codex', '--reviewer', 'codex');
    await rig.phase(task, 'committed');
  });

  test('that would stop every seat is found by doctor, as is the git of Ubuntu 22.04', async () => {
    const rig = await testRig(script([]));
    const first = await withEtc(
      rig,
      {
        'claude-code/managed-mcp.json': '{"mcpServers": {}}',
        'codex/requirements.toml': 'allowed_sandbox_modes = ["read-only"]\n',
      },
      'doctor',
    );
    expect(itemsOf(first)).toMatchObject({
      claude: { status: 'problem', message: expect.stringContaining('managed-mcp.json') },
      codex: { status: 'problem', message: expect.stringContaining('allowed_sandbox_modes') },
    });

    const ubuntu = { ...rig, env: { ...rig.env } };
    shadow(ubuntu, { git: 'echo git version 2.34.1', 'add-apt-repository': '', 'apt-get': '' });
    const files = {
      'os-release': 'ID=ubuntu\n',
      'claude-code/managed-settings.d/10-hooks.json': '{"allowManagedHooksOnly": true}',
    };
    expect(itemsOf(await withEtc(ubuntu, files, '-C', '/', 'doctor'))).toMatchObject({
      claude: { message: expect.stringContaining('allowManagedHooksOnly') },
      git: { status: 'problem', command: expect.stringContaining('ppa:git-core/ppa') },
    });
  });
});

test.each([
  [401, { problem: { kind: 'logged-out', command: 'codex login' } }],
  [503, { problem: undefined, notes: expect.arrayContaining([expect.stringContaining('could not reach')]) }],
])('a ChatGPT login that OpenAI answers with %i is no broken install', async (status, expected) => {
  const rig = await testRig(script([]));
  const server = createServer((_, response) => response.writeHead(status).end('{}'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  const claims = {
    exp: 4e9,
    'https://api.openai.com/auth': { chatgpt_plan_type: 'plus', chatgpt_account_id: 'made-up' },
  };
  const token = [{ alg: 'none' }, claims, {}]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  const tokens = { id_token: token, access_token: token, refresh_token: 'made-up', account_id: 'made-up' };
  writeFiles(join(rig.home.home, '.codex'), {
    'auth.json': JSON.stringify({ auth_mode: 'chatgpt', tokens, last_refresh: new Date().toISOString() }),
    'config.toml': `chatgpt_base_url = "${url}"\nopenai_base_url = "${url}"\nanalytics.enabled = false\nfeatures = { plugins = false, apps = false }\n`,
  });
  expect(await codexAgent.probe({ ...rig.env, CODEX_REFRESH_TOKEN_URL_OVERRIDE: url })).toMatchObject(expected);
});
