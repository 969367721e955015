import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { turns } from '../../src/demo/model';
import { sampleGoal, sampleScript } from '../../src/demo/sample';
import { connect } from '../../src/protocol/client';
import { programs, report, script, testRig, typeInto, write } from '../support/rig';

describe.each(['claude', 'codex'])('%s', (cli) => {
  test('a task goes from one line to a landed commit, and comes back from retirement', async () => {
    const story = sampleScript();
    const followUp = turns([{ when: /Document it/, steps: [write('README.md', '# Cart\n'), report(['README.md'])] }]);
    const rig = await testRig((request) =>
      (request.kind === 'chat' && /Document it/.test(request.message) ? followUp : story)(request),
    );
    const settingsFiles = ['.claude/settings.json', '.codex/config.toml', '.gitconfig'].map((name) =>
      join(rig.home.home, name),
    );
    rig.write({ '../home/.claude/settings.json': '{ "permissions": { "deny": ["WebFetch"] } }\n' });
    const settings = settingsFiles.map((file) => readFileSync(file, 'utf8'));
    const base = rig.git('rev-parse', 'main');

    const { task, seat, branch, worktree } = await rig.start(cli, sampleGoal);
    expect(branch).toBe(`pair-watch/${task}`);
    expect(readFileSync(join(rig.root, '_ai/tasks', task, 'TASK.md'), 'utf8')).toMatch(
      /- npm test[\s\S]*Add a discount/,
    );
    expect(rig.git('status', '--porcelain')).toBe('');

    expect(await rig.wait(task)).toMatchObject({ phase: 'needs-decision' });
    const [question] = await rig.json('decisions');
    expect(question).toMatchObject({ kind: 'ask', task, options: ['Round down', 'Round to the nearest cent'] });
    await rig.json('answer', question.id, 'round down');
    expect(await rig.json('answer', question.id, 'Round to the nearest cent')).toMatchObject({
      answer: 'Round down',
      by: 'cli',
    });

    const { phase, commit } = await rig.wait(task);
    expect(phase).toBe('committed');
    const caught = await rig.run(['audit', task, '--round', '1', '--json']);
    expect(caught.exitCode).toBe(1);
    expect(JSON.parse(caught.stdout).findings).toContainEqual(
      expect.objectContaining({ rule: 'check-failed', severity: 'block' }),
    );
    const passed = await rig.json('audit', task);
    expect(rig.git('rev-parse', `${commit}^{tree}`, `${commit}^`, branch, 'main').split('\n')).toEqual([
      passed.tree,
      base,
      commit,
      base,
    ]);
    expect(rig.git('log', '-1', '--format=%(trailers)', commit)).toContain(`Pair-Watch-Tree: ${passed.tree}`);
    expect(rig.git('-C', worktree, 'status', '--porcelain', '--untracked-files=no')).toBe('');
    expect(rig.reviews()).toHaveLength(1);
    // From its first request the model must see who the watcher is and what `report` takes.
    for (const text of ['You are a seat in Pair Watch', 'testChanges'])
      expect(JSON.stringify(rig.model.requests[0].body)).toContain(text);

    await rig.seatIs(seat, 'idle');
    expect(await rig.json('send', seat, 'Document it')).toMatchObject({ state: 'delivered' });
    const second = await rig.wait(task);
    expect(rig.git('rev-parse', `${second.commit}^`)).toBe(commit);
    expect(await rig.json('audit', task)).toMatchObject({ base: commit, files: [{ path: 'README.md' }] });
    expect(rig.reviews()[1].message).toContain('Document it');

    expect(await rig.json('land', task, '--keep')).toMatchObject({ phase: 'committed' });
    expect(await rig.json('decisions')).toEqual([]);
    expect(await rig.json('land', task)).toMatchObject({ phase: 'landed' });
    expect(rig.git('rev-parse', 'main')).toBe(second.commit);
    expect(readFileSync(join(rig.root, 'README.md'), 'utf8')).toBe('# Cart\n');
    expect((await rig.json('log', task)).receipts.map((receipt) => receipt.commit)).toEqual([commit, second.commit]);

    writeFileSync(join(worktree, 'notes.txt'), 'not yet committed\n');
    expect(await rig.json('retire', task)).toMatchObject({ phase: 'retired' });
    expect(existsSync(worktree)).toBe(false);
    await rig.json('restore', task);
    expect(readFileSync(join(worktree, 'notes.txt'), 'utf8')).toBe('not yet committed\n');
    await rig.json('send', seat, 'Are you still there?');
    await expect.poll(() => rig.messages().at(-1)).toMatch(/still there|turn ended with no report/);
    expect(rig.messages().filter((text) => text.includes('Your task'))).toHaveLength(1);
    expect(rig.messages().join()).toContain('Document it');

    expect(settingsFiles.map((file) => readFileSync(file, 'utf8'))).toEqual(settings);
    expect(rig.watcherLog()).toBe('');
  });

  test('what the person types closes the question and reaches the reviewer', async () => {
    const rig = await testRig(
      script([
        {
          when: /Call it basket/,
          steps: [write('src/name.js', "export const name = 'basket';\n"), report(['src/name.js'])],
        },
        { when: /Your task/, steps: [{ tool: 'ask', input: { question: 'Which name?' } }] },
      ]),
    );
    const { task, seat } = await rig.start(cli, 'Name the module');
    await rig.decision('ask');
    await rig.seatIs(seat, 'waiting');
    await typeInto(rig, seat, 'Call it basket');

    await rig.phase(task, 'committed');
    expect(await rig.json('decisions', '--history')).toMatchObject([
      { kind: 'ask', answer: 'Call it basket', by: 'terminal' },
    ]);
    expect(rig.reviews().at(-1).message).toContain('Call it basket');
    await expect
      .poll(() => readFileSync(join(rig.root, '_ai/tasks', task, 'TASK.md'), 'utf8'))
      .toContain('> Call it basket');
  });

  test("the CLI's own question is answered from outside, and a report with no change ends as answered", async () => {
    const answer = report([], { summary: 'It is in src/cart.js.' });
    const question = { question: { question: 'Which cart?', options: ['Old', 'New'] } };
    // Claude's question tool waits for the answer; Codex's gets it as a message.
    const rig = await testRig(
      script([
        { when: /Your task/, steps: cli === 'claude' ? [question, answer] : [question] },
        { when: /New/, steps: [answer] },
      ]),
    );
    const { task } = await rig.start(cli, 'Where is the total computed?');
    const { id, options } = await rig.decision('question');
    expect(options).toEqual(['Old', 'New']);
    await rig.json('answer', id, 'New');

    expect(await rig.wait(task)).toMatchObject({ phase: 'answered', summary: 'It is in src/cart.js.' });
    expect(rig.model.requests.some(({ message, lastResult }) => /New/.test(message + lastResult))).toBe(true);
    expect(rig.reviews()).toEqual([]);
  });

  test('a seat cannot write .git or the main checkout, nor reach the watcher', async () => {
    let attempts = '';
    const rig = await testRig((request) =>
      script([{ when: /Your task/, steps: [{ shell: attempts }, { tool: 'ask', input: { question: 'Done?' } }] }])(
        request,
      ),
    );
    const connect = (socket) =>
      `node -e "require('net').connect('${socket}').on('connect', () => process.exit(0)).on('error', () => process.exit(1))"`;
    const tries = {
      worktree: 'echo 1 > mine.txt',
      commit: 'git commit -q --allow-empty -m mine',
      ref: 'git update-ref refs/heads/mine HEAD',
      checkout: `echo 1 > ${rig.root}/mine.txt`,
      contract: `echo 1 >> ${rig.root}/_ai/tasks/look-around/TASK.md`,
      settings: `mkdir -p ${rig.home.home}/.config/pair-watch && echo {} > ${rig.places.configFile}`,
      credentials: `cat ${rig.places.state}/credentials.json`,
      journal: `cat ${rig.places.state}/journal.jsonl`,
      watcher: connect(join(rig.places.sockets, 'watcher.sock')),
      tmux: connect(rig.tmuxSocket('s1')),
      cli: `${rig.places.bin}/pair-watch retire look-around`,
    };
    attempts = Object.entries(tries)
      .map(([name, command]) => `(${command}) >/dev/null 2>&1 && echo ${name} >> succeeded.txt`)
      .join('\n');
    const { worktree } = await rig.start(cli, 'Look around');
    await rig.decision('ask');

    expect(readFileSync(join(worktree, 'succeeded.txt'), 'utf8')).toBe('worktree\n');
  });
});

test("Claude's plan and permission prompts become decisions", async () => {
  let outside = '';
  const call = (name) => ({ raw: { type: 'tool_use', name, input: {} } });
  const plan = ({ body }) => [
    call('EnterPlanMode'),
    write(/\/[^\s"\\]+\/plans\/[\w-]+\.md/.exec(JSON.stringify(body))?.[0], '1. Add a note'),
    call('ExitPlanMode'),
  ];
  const rig = await testRig((request) =>
    script([
      { when: /Your task/, steps: [...plan(request), write(outside, 'x\n'), report([])] },
      { when: /carts table/, steps: [write(outside, 'x\n'), report([])] },
    ])(request),
  );
  outside = join(rig.home.root, 'outside.txt');
  const { task } = await rig.start('claude', 'Plan a note');
  const proposal = await rig.decision('plan');
  expect(proposal.detail).toContain('Add a note');
  const editor = await connect({ cwd: rig.root, env: rig.env, programs });
  await editor.call('answer', { decision: proposal.id, choice: 'approve-1', text: 'But keep the carts table' });
  editor.close();
  const permission = await rig.decision('permission');
  // The words reached the model before its first step under the plan.
  expect(JSON.stringify(rig.model.requests.at(-1).body)).toContain('But keep the carts table');
  expect(permission.question + permission.detail).toContain(outside);
  await rig.json('answer', permission.id, 'Deny');

  await rig.phase(task, 'answered');
  expect(existsSync(outside)).toBe(false);
});

test.each([
  ['claude', 'startup'],
  ['codex', 'trust'],
])('with %s, trust becomes a decision, and nothing runs before it is given', async (cli, kind) => {
  const rig = await testRig(script([{ when: /Your task/, steps: [report([])] }]), { trusted: false });
  rig.write({ 'pair-watch.settings.json': '{ "setup": "touch set-up", "copy": [] }', '.git/info/exclude': 'set-up\n' });
  const { task, worktree } = await rig.start(cli, 'Say hello');
  const [trust] = await rig.json('decisions');
  expect(trust).toMatchObject({ kind, task });
  expect(existsSync(join(worktree, 'set-up'))).toBe(false);
  await rig.json('answer', trust.id, 'yes');

  await rig.phase(task, 'answered');
  expect(existsSync(join(worktree, 'set-up'))).toBe(true);
  expect(rig.messages()).toHaveLength(1);
});

test('the demo catches the false report and leaves nothing behind', async () => {
  const rig = await testRig(script([]));
  const { stdout, exitCode } = await rig.run(['demo']);
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(
    /model is scripted[\s\S]*Asked d1[\s\S]*contradicted +All tests pass[\s\S]*review pass[\s\S]*Committed/,
  );
  expect(rig.model.requests).toEqual([]);
  expect(existsSync(join(rig.home.home, '.local'))).toBe(false);
});
