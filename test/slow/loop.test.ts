import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { approve, sampleFiles } from '../../src/demo/sample';
import { watcherFiles } from '../../src/protocol/wire';
import { isAlive } from '../../src/system/processes';
import { endSession } from '../../src/system/tmux';
import { processesOf } from '../support/field';
import { report, testRig, write } from '../support/rig';
import { eventsOf, settings } from '../support/tasks';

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
    ...['--claude-model', 'claude-sonnet-4-6', '--codex-model', 'gpt-5.1-codex', '--role-preset', 'reviewer-builder'],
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
  expect([told(rig, 'claude')[0], told(rig, 'codex')[0]]).toEqual([
    expect.stringContaining('of 5). Review: find faults'),
    expect.stringContaining('of 5). Build: implement'),
  ]);
  const models = rig.model.requests.filter(({ kind }) => kind === 'chat').map(({ model }) => model);
  expect([...new Set(models)]).toEqual(['claude-sonnet-4-6', 'gpt-5.1-codex']);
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
      claude: { configured: { model: 'claude-sonnet-4-6', effort: 'low' }, resolved: { model: 'claude-sonnet-4-6' } },
      codex: {
        configured: { model: 'gpt-5.1-codex', effort: 'high' },
        resolved: { model: 'gpt-5.1-codex', effort: 'high' },
      },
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
    '--role-preset',
    'docs-refactor',
  ]);
  const [task] = (await rig.json('-C', workspace, 'status')).tasks;
  await rig.json('-C', workspace, 'retire', task.id);

  expect([exitCode, stdout]).toEqual([
    0,
    expect.stringMatching(/A check was detected[\s\S]*tests-pass, clean-git holds[\s\S]*Committed/),
  ]);
  expect(rig.model.requests[0]).toMatchObject({
    cli: 'codex',
    message: expect.stringContaining('Concentrate on documentation'),
  });
  expect(told(rig, 'claude')[0]).toContain('Concentrate on structure');
});

test('all the work is judged: the checklist by a review, a check though the last turn left its paths alone', async () => {
  let reviews = 0;
  const edit = (file: string, from: string, to: string) =>
    writeFileSync(file, readFileSync(file, 'utf8').replace(from, to));
  const criteria = ['It has docs', 'It is small', 'It is quick'].map((criterion) => ({ criterion, met: true }));
  const editChecklists = async () => {
    await vi.waitFor(() => expect(readFileSync(stateFile, 'utf8')).toContain('- 1, claude'), 60_000);
    edit(stateFile, '## Risks', '## Risks\n\nMind the cache.');
    edit(stateFile, '] It has docs', '] It has docs\n- [ ] It is small');
    const { task } = eventsOf(rig, 'task.created')[0];
    edit(join(rig.root, '_ai/tasks', task, 'TASK.md'), '## Acceptance\n', '## Acceptance\n\n- [ ] It is quick');
  };
  const seats = loopScript((cli, iteration, { step }) => {
    const file =
      { 'claude 1': 'src/new.txt', 'claude 2': 'done.txt' }[`${cli} ${iteration}`] ?? `${cli}-${iteration}.txt`;
    const edited = cli === 'codex' && iteration === 1 && step === 0 ? editChecklists() : Promise.resolve();
    return [edited.then(() => write(file, 'work\n')), report([file], { criteria })];
  });
  const objection = {
    verdict: 'CHANGES',
    filesRead: [],
    findings: [{ path: 'done.txt', severity: 'block', message: 'There are no docs.' }],
  };
  const rig = await testRig(
    (request) => (request.kind === 'headless' && ++reviews === 1 ? { answer: objection } : seats(request)),
    { files: { ...sampleFiles, ...settings({ checks: [{ command: CHECK, paths: ['src/**'] }] }) } },
  );
  const stateFile = join(rig.home.root, 'logs/loop_state.md');
  const flags = ['--until-checklist-complete', '--until-tests-pass', '--log-dir', '../logs'];
  const result = await rig.json('loop', 'Document it\n- [ ] It has docs', ...flags);

  expect(eventsOf(rig, 'loop.iteration-ended').map(({ met }) => met)).toEqual([
    [],
    ['tests-pass'],
    ['tests-pass', 'checklist-complete'],
  ]);
  expect(result).toMatchObject({ stopReason: 'conditions-met', validation: { status: 'pass' } });
  expect(told(rig, 'claude').at(-1)).toMatch(/Mind the cache[\s\S]*There are no docs/);
  expect(rig.reviews().at(-1).message).toMatch(/It is quick[\s\S]*It has docs[\s\S]*It is small/);
  expect(readFileSync(stateFile, 'utf8')).toMatch(
    /It is quick[\s\S]*Mind the cache[\s\S]*Stopped: its stop conditions hold/,
  );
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
    loopScript((cli) =>
      cli === 'codex' || hang ? [new Promise(() => {})] : [write('done.txt', 'work\n'), report(['done.txt'])],
    ),
  );
  /** Runs the command until this CLI is in its turn, then kills the command and the watcher. */
  const killInTurnOf = async (cli: string, ...args: string[]) => {
    const command = rig.run(['loop', ...args, '--max-iterations', '1']);
    await expect.poll(() => rig.model.requests.at(-1)?.cli).toBe(cli);
    await rig.until(({ seats }) => seats.some((seat) => seat.cli === cli && seat.status === 'working' && !seat.queued));
    // The turn's first hook would bring a killed watcher back.
    await expect.poll(() => processesOf(rig).filter((line) => / revive |codex-revive\.sh$/.test(line))).toEqual([]);
    const { watcher } = await rig.json('status');
    command.kill('SIGKILL');
    await command;
    process.kill(watcher.pid, 'SIGKILL');
    await expect.poll(() => isAlive(watcher.pid)).toBe(false);
  };
  await killInTurnOf('claude', 'Do it', '--validation-command', CHECK);
  for (const seat of ['s1', 's2']) await endSession(rig.tmuxSocket(seat), seat);
  hang = false;
  await killInTurnOf('codex', '--resume');
  // As if the watcher had been away for longer than a turn may take.
  const journal = rig.journal().replace(/"at":\d+(?=[^\n]*"loop.turn-began"[^}]*"s2")/, '"at":1');
  writeFileSync(watcherFiles(rig.places).journal, journal);

  const result = await rig.json('loop', '--resume');
  expect(result).toMatchObject({ task: 'do-it', stopReason: 'max-iterations', phase: 'committed' });
  expect(told(rig, 'claude').filter((text) => text.includes('Your task'))).toHaveLength(1);
  expect(told(rig, 'codex')).toHaveLength(1);
  expect(JSON.parse(readFileSync(join(result.logDir, 'loop_state.json'), 'utf8')).turns).toMatchObject([
    { cli: 'claude', outcome: 'taken' },
    { cli: 'codex', outcome: 'timed-out' },
  ]);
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
