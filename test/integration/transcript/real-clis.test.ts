import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { readTranscript } from '../../../src/agents/transcript';
import { createIsolatedHome } from '../../../src/demo/isolation';
import { startScriptedModel } from '../../../src/demo/model';

const delegate = { task_name: 'kid', message: 'DELEGATED', fork_turns: 'none' };
const clis = {
  claude: {
    args: ['-p', '--allowedTools', 'Bash,Write,Agent', '--permission-mode', 'dontAsk'],
    sessions: '.claude/projects',
    spawn: {
      type: 'tool_use',
      name: 'Agent',
      input: { description: 'kid', prompt: 'DELEGATED', subagent_type: 'general-purpose' },
    },
  },
  codex: {
    args: ['exec', '--skip-git-repo-check', '-s', 'workspace-write', '-'],
    sessions: '.codex/sessions',
    spawn: {
      type: 'function_call',
      namespace: 'collaboration',
      name: 'spawn_agent',
      arguments: JSON.stringify(delegate),
    },
  },
};

test.each(['claude', 'codex'])('reads what the real %s wrote, with its subagent', async (cli) => {
  const { args, sessions, spawn } = clis[cli];
  let childDone = () => {};
  const child = new Promise((done) => {
    childDone = done;
  });
  const steps = [
    { shell: 'echo fine' },
    { shell: 'echo bad; exit 3' },
    { write: { path: 'a.txt', content: 'a\n' } },
    { raw: spawn },
  ];
  let childRequests = 0;
  const model = await startScriptedModel(async ({ messages, step }) => {
    if (messages[0]?.includes('PARENT'))
      return steps[step] && messages.length === 1 ? steps[step] : child.then(() => ({ say: 'Done.' }));
    if (childRequests++ === 0) return { shell: 'echo child' };
    childDone();
    return { say: 'Child done.' };
  });
  onTestFinished(model.close);
  const { root, home, env, remove } = await createIsolatedHome({
    modelUrl: model.url,
    path: `${resolve('node_modules/.bin')}:${process.env.PATH}`,
  });
  onTestFinished(remove);

  await execa(cli, args, { cwd: env.TMPDIR, env, extendEnv: false, input: 'PARENT', timeout: 120_000 });
  const files = readdirSync(join(home, sessions), { recursive: true }).filter((name) => name.endsWith('.jsonl'));
  const [main] = files.filter((name) => !name.includes('subagents')).sort();
  const facts = await readTranscript(join(home, sessions, main));
  expect(facts.commands.map(({ command, outcome, scripted }) => [command, outcome, scripted])).toEqual([
    ['echo fine', 'ok', undefined],
    ['echo bad; exit 3', 'failed', undefined],
    ['echo child', 'ok', undefined],
  ]);
  expect(facts).toMatchObject({
    cli,
    toolCalls: 5,
    edits: [{ path: join(root, 'tmp/a.txt') }],
    humanWords: [{ text: 'PARENT' }],
    skipped: { unknown: 0, broken: 0 },
  });
});
