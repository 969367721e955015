import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { approve } from '../../src/demo/sample';
import { report, testRig, write } from '../support/rig';

const CHECK = 'test -f done.txt';

/** Plays the steps that `turn` gives for an agent's turn in an iteration. */
const loopScript = (turn) => (request) => {
  if (request.kind === 'headless') return approve(request);
  const iteration = Number(/your turn \(iteration (\d+)/.exec(request.message)?.[1]);
  return turn(request.cli, iteration, request)?.[request.step] ?? { say: 'My turn is over.' };
};
const told = (rig, cli) =>
  rig.model.requests.findLast((request) => request.cli === cli && request.kind === 'chat').messages;

test('a false "tests pass" does not stop the loop; a true one does, and the result goes through the gate', async () => {
  const passed = { checks: [{ command: CHECK, passed: true }] };
  const rig = await testRig(
    loopScript((cli, iteration) => {
      const file = cli === 'claude' && iteration === 2 ? 'done.txt' : `${cli}-${iteration}.txt`;
      return [write(file, 'work\n'), report([file], passed)];
    }),
  );
  rig.write({ 'CODEX_ROLE.md': '\uFEFFYou are the sceptic.\r\n' });
  const base = rig.git('rev-parse', 'main');
  const flags = [
    '--until-tests-pass',
    '--validation-command',
    CHECK,
    '--checkpoint-commits',
    '--checkpoint-tags',
    '--profile',
    'fast',
    '--codex-effort',
    'high',
  ];
  const result = await rig.json('loop', 'Finish the work', ...flags, '--log-dir', '../logs', '--session-name', 'first');

  expect(result).toMatchObject({ stopReason: 'conditions-met', iterations: 2, phase: 'committed' });
  expect(told(rig, 'codex')[0]).toMatch(
    /Finish the work[\s\S]*Audit of that report: fail[\s\S]*git status[\s\S]*A\tclaude-1.txt[\s\S]*\+work/,
  );
  const sentTo = (cli) => JSON.stringify(rig.model.requests.find((request) => request.cli === cli).body);
  expect([sentTo('codex').includes('You are the sceptic.'), sentTo('claude').includes('You are the sceptic.')]).toEqual(
    [true, false],
  );
  expect(rig.reviews()).toHaveLength(1);
  expect(rig.git('rev-list', `${base}..${result.branch}`)).toBe(result.commit);
  expect(rig.git('ls-tree', '--name-only', `${result.branch}/iteration-1`)).not.toContain('done.txt');
  expect(rig.git('ls-tree', '--name-only', `refs/pair-watch/${result.task}/checkpoint-2`)).toContain('done.txt');

  const logs = join(rig.home.root, 'logs/first');
  expect(JSON.parse(readFileSync(join(logs, 'run_summary.json'), 'utf8'))).toMatchObject({
    stopConditions: {
      configured: { 'tests-pass': true, 'clean-git': false },
      current: { 'tests-pass': true },
      summary: 'tests-pass: met',
    },
    agents: {
      claude: { configured: { model: null, effort: 'low' }, resolved: { model: expect.any(String) } },
      codex: { configured: { effort: 'high' } },
    },
  });
  expect(readFileSync(join(logs, 'claude_iter1.log'), 'utf8')).toContain('checks: fail');
});

test('in a new folder, the loop finds the tests that the agents write and stops once nothing changes', async () => {
  const files = {
    'package.json': '{ "scripts": { "test": "node --test" } }\n',
    'a.test.js': "require('node:test')('works', () => {});\n",
  };
  const rig = await testRig(
    loopScript((cli, iteration) =>
      cli === 'codex' && iteration === 1
        ? [...Object.entries(files).map(([path, text]) => write(path, text)), report(Object.keys(files))]
        : [],
    ),
  );
  const workspace = join(rig.home.root, 'fresh');
  rig.write({ '../fresh/x': '' });
  rig.write({ '../fresh/x': null });
  await rig.home.trust(workspace);
  const { stdout, exitCode } = await rig.run([
    'loop',
    'Start a project',
    '--workspace',
    workspace,
    '--codex-first',
    '--until-clean-git',
    '--until-tests-pass',
  ]);
  const [task] = (await rig.json('-C', workspace, 'status')).tasks;
  await rig.json('-C', workspace, 'retire', task.id);

  expect([exitCode, stdout]).toEqual([
    0,
    expect.stringMatching(/A check was detected[\s\S]*tests-pass, clean-git holds[\s\S]*Committed/),
  ]);
  expect(rig.model.requests[0].cli).toBe('codex');
});

test("the checklist is complete only when a review agrees, and the person's sections are kept", async () => {
  let reviews = 0;
  let stateFile = '';
  const seats = loopScript((cli, iteration, { step }) => {
    if (cli === 'claude' && iteration === 1 && step === 0)
      writeFileSync(stateFile, readFileSync(stateFile, 'utf8').replace('## Risks', '## Risks\n\nMind the cache.'));
    const file = `${cli}-${iteration}.txt`;
    return [write(file, 'work\n'), report([file], { criteria: [{ criterion: 'It has docs', met: true }] })];
  });
  const objection = {
    verdict: 'CHANGES',
    filesRead: [],
    findings: [{ path: 'claude-1.txt', severity: 'block', message: 'There are no docs.' }],
  };
  const rig = await testRig((request) =>
    request.kind === 'headless' && ++reviews === 1 ? { answer: objection } : seats(request),
  );
  stateFile = join(rig.home.root, 'logs/loop_state.md');
  const result = await rig.json(
    'loop',
    'Document it\n- [ ] It has docs',
    '--until-checklist-complete',
    '--validation-command',
    'true',
    '--log-dir',
    '../logs',
  );

  expect(result).toMatchObject({ stopReason: 'conditions-met', iterations: 2 });
  expect(told(rig, 'claude').at(-1)).toMatch(/Mind the cache[\s\S]*There are no docs/);
  expect(readFileSync(stateFile, 'utf8')).toMatch(/Mind the cache[\s\S]*Stopped: its stop conditions hold/);
});

test('an unavailable agent is skipped, and the loop stops when nothing moves', async () => {
  const rig = await testRig(loopScript((cli) => (cli === 'codex' ? [{ error: 'authentication' }] : [report([])])));
  const { stdout, exitCode } = await rig.run(['loop', 'Do it', '--until-tests-pass', '--validation-preset', 'pytest']);

  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/does not fit this project's layout. Try --validation-command "npm test"/);
  expect(stdout.match(/Skipped codex/g)).toHaveLength(2);
  expect(stdout).toContain('two iterations in a row changed nothing');
});

test('a loop killed mid-turn is resumed, and a turn that hangs is timed out', async () => {
  let hang = true;
  const rig = await testRig(
    loopScript((cli, _, { message }) => {
      if (cli === 'codex' || (hang && !/restarted/.test(message))) return [new Promise(() => {})];
      return [write('done.txt', 'work\n'), report(['done.txt'])];
    }),
  );
  const first = rig.run([
    'loop',
    'Do it',
    '--max-iterations',
    '1',
    '--turn-timeout',
    '15',
    '--validation-command',
    CHECK,
  ]);
  await expect.poll(() => rig.model.requests.length).toBe(1);
  first.kill('SIGKILL');
  const { watcher, tasks } = await rig.json('status');
  process.kill(watcher.pid, 'SIGKILL');
  rig.tmux('kill-server');
  hang = false;

  const result = await rig.json('loop', '--resume', '--max-iterations', '1');
  expect(result).toMatchObject({ task: tasks[0].id, stopReason: 'max-iterations', phase: 'committed' });
  expect(told(rig, 'claude').filter((text) => text.includes('Your task'))).toHaveLength(1);
  expect(JSON.parse(readFileSync(join(result.logDir, 'loop_state.json'), 'utf8')).turns.at(-1)).toMatchObject({
    cli: 'codex',
    outcome: 'timed-out',
  });
});

test('an agent may delegate one level deep, and may not write while it has lent its turn', async () => {
  const delegate = (request) => ({ tool: 'delegate', input: { request } });
  const rig = await testRig(
    loopScript((cli, iteration, { message }) => {
      if (cli === 'claude' && iteration) return [delegate('Write done.txt'), write('sneaked.txt', 'x\n')];
      if (/delegates this/.test(message))
        return [delegate('You do it'), write('done.txt', 'work\n'), { say: 'It is written.' }];
      return [report([])];
    }),
  );
  const result = await rig.json('loop', 'Do it', '--mcp', '--max-iterations', '1', '--validation-command', CHECK);

  const results = rig.model.requests.map(({ lastResult }) => lastResult).join('\n');
  expect(results).toContain('It is not your turn');
  expect(results).toContain('Only the agent whose turn it is may delegate');
  expect(told(rig, 'claude')[1]).toContain('It is written.');
  expect(existsSync(join(result.worktree, 'sneaked.txt'))).toBe(false);
  expect(rig.git('show', `${result.commit}:done.txt`)).toBe('work');
});
