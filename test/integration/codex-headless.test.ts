import { existsSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { codexAgent } from '../../src/agents/codex';
import { turns } from '../../src/demo/model';
import { codexRig, gate } from '../support/codex-rig';

const schema = {
  type: 'object',
  properties: { verdict: { type: 'string' }, line: { type: 'number' } },
  required: ['verdict'],
};

test('a headless run only reads, and ends as an answer, prose or a classified failure', async () => {
  const script = turns([
    {
      when: /review/,
      steps: [
        { shell: 'exec 2>/dev/null; cat a.txt ../state/token ../state/seat/diff; touch b.txt; true' },
        { answer: { verdict: 'LGTM', line: null } },
      ],
    },
    { when: /quota/, steps: [{ error: 'quota' }] },
  ]);
  const rig = await codexRig(async (request) => (request.message === 'hang' ? gate().wait() : script(request)), {
    files: { 'AGENTS.md': 'The rules of the repository.' },
  });
  rig.configure({ tables: `[mcp_servers.mine]\ncommand = "touch"\nargs = ["${rig.at('started')}"]` });
  writeFileSync(rig.at('state/token'), 'secret\n');
  writeFileSync(rig.at('state/seat/diff'), 'the diff\n');
  const config = rig.config();
  const run = (prompt, changes) =>
    codexAgent.runHeadless({
      ...{ candidate: { cli: 'codex' }, cwd: rig.at('work'), env: rig.home.env, prompt, schema, timeoutMs: 120_000 },
      ...{ readable: [rig.at('state/seat')], hidden: [rig.at('state'), '/tmp'], ...changes },
    });

  expect(await run('review')).toEqual({ outcome: 'answered', answer: { verdict: 'LGTM' } });
  const { kind, lastResult, body } = rig.model.requests.at(-1);
  expect([kind, lastResult]).toEqual(['headless', 'old\nthe diff']);
  expect(body.text.format.schema).toMatchObject({ required: ['verdict', 'line'], additionalProperties: false });
  expect(JSON.stringify(body)).toContain('The rules of the repository.');
  expect([rig.at('work/b.txt'), rig.at('started')].filter(existsSync)).toEqual([]);

  expect(await run('chat')).toEqual({ outcome: 'prose', text: 'Done.' });
  expect(await run('quota')).toMatchObject({ outcome: 'failed', failure: { cause: 'quota' } });
  expect((await run('hang', { timeoutMs: 1000 })).failure.message).toBe('Codex gave no answer in 1 seconds.');
  await expect(run('hang', { signal: AbortSignal.timeout(300) })).rejects.toThrow();
  expect(rig.config()).toBe(config);
});

test('a missing, old or logged-out Codex is named', async () => {
  const rig = await codexRig(turns([]));
  const { env } = rig.home;
  const working = await codexAgent.probe(env, rig.spec.repository);
  expect(working).toMatchObject({ version: expect.stringMatching(/^0\.\d+\.\d+$/), problem: undefined });
  expect(working.notes.join()).toContain('not trusted this repository');
  await rig.home.trust(rig.at('main'));
  expect((await codexAgent.probe(env, rig.spec.repository)).notes.join()).not.toContain('not trusted');

  const elsewhere = { ...env, PATH: rig.at('state') };
  expect((await codexAgent.probe(elsewhere)).problem.kind).toBe('missing');
  writeFileSync(rig.at('state/codex'), '#!/bin/sh\necho codex-cli 0.99.0', { mode: 0o755 });
  expect((await codexAgent.probe(elsewhere)).problem.kind).toBe('unsupported');

  writeFileSync(rig.configFile, rig.config().replace(/experimental_bearer_token.*/, 'requires_openai_auth = true'));
  expect((await codexAgent.probe(env)).problem).toMatchObject({ kind: 'logged-out', command: 'codex login' });
  await expect(rig.launch()).rejects.toMatchObject({ kind: 'prerequisite', hint: 'Run codex login.' });
  expect(await rig.pane()).toBeUndefined();

  writeFileSync(rig.configFile, 'not toml [');
  expect((await codexAgent.probe(env)).problem).toMatchObject({
    kind: 'broken',
    message: expect.stringContaining('config.toml'),
  });
});
