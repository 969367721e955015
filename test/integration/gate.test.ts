import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { approve } from '../../src/demo/sample';
import { report, script, testRig, write } from '../support/rig';
import { answer, commit } from '../support/tasks';

const addNote = {
  when: /Your task/,
  steps: [write('src/note.js', 'export const note = 1;\n'), report(['src/note.js'])],
};
const reject = {
  answer: {
    verdict: 'CHANGES',
    filesRead: ['src/note.js'],
    findings: [{ path: 'src/note.js', line: 1, severity: 'block', message: 'The note is unused.' }],
  },
};

test('an edit made during the review is not committed', async () => {
  let worktree = '';
  const rig = await testRig(
    script([addNote], (request) => {
      appendFileSync(join(worktree, 'src/note.js'), 'export const unreviewed = 2;\n');
      return approve(request);
    }),
  );
  worktree = join(rig.places.worktrees, 'add-a-note');
  const { task, branch } = await rig.start('claude', 'Add a note');

  await expect.poll(() => rig.messages().join()).toContain('changed after your report');
  expect(rig.git('rev-parse', branch)).toBe(rig.git('rev-parse', 'main'));
  expect(await rig.json('audit', task)).toMatchObject({ stale: true });
  expect((await rig.run(['override', task, 'It looks fine'])).stderr).toContain('changed since it was verified');

  // The seat says nothing more: it gets one reminder, and then the person is asked.
  await rig.decision('silent');
  expect(rig.messages().filter((text) => text.includes('no report or question'))).toHaveLength(1);
});

test.each(['claude', 'codex'])(
  'a %s reviewer that gives prose, an error or reads nothing leaves the gate shut and the seat asleep',
  async (cli) => {
    const replies = [
      { say: 'Looks good to me!' },
      { error: 'server' },
      { answer: { verdict: 'LGTM', filesRead: [], findings: [] } },
    ];
    let reply = replies[0];
    const rig = await testRig(script([addNote], (request) => reply ?? approve(request)));
    const { task, branch } = await rig.start(cli, 'Add a note');

    for (const index of replies.keys()) {
      expect(await rig.wait(task)).toMatchObject({
        phase: 'needs-decision',
        gate: { audit: 'pass', checks: 'pass', review: 'did-not-run' },
      });
      const [decision] = await rig.json('decisions');
      expect(decision.kind).toBe('review');
      expect(rig.git('rev-parse', branch)).toBe(rig.git('rev-parse', 'main'));
      expect(rig.messages()).toHaveLength(1);
      reply = replies[index + 1];
      await rig.json('answer', decision.id, 'Retry');
    }
    expect(await rig.wait(task)).toMatchObject({ phase: 'committed' });
  },
);

test('findings go back maxRounds times, then a person may override on the record, and an agent may not', async () => {
  const again = {
    when: /was not committed/,
    steps: [report(['src/note.js'], { commitMessage: 'Add a note\n\nPair-Watch-Reviewer: me (pass)' })],
  };
  const findings = [{ ...reject.answer.findings[0], command: 'grep note src/cart.js' }];
  const rig = await testRig(script([again, addNote], () => ({ answer: { ...reject.answer, findings } })));
  rig.write({ 'pair-watch.settings.json': '{ "maxRounds": 2 }' });
  const { task } = await rig.start('codex', 'Add a note');

  const rounds = await rig.decision('rounds');
  expect(rounds.detail).toContain('The note is unused.');
  expect(rig.messages().filter((text) => text.includes('The note is unused.'))).toHaveLength(2);
  expect(rig.messages().at(-1)).toMatch(/Reproduced, as this fails:[\s`]+grep note/);
  expect(rig.reviews().map(({ message }) => /<reruns-.*Reproduced/s.test(message))).toEqual([false, true, true]);
  for (const args of [
    ['answer', rounds.id, 'Commit anyway'],
    ['override', task, 'Because'],
  ]) {
    const asAgent = await rig.run(args, { env: { ...rig.env, CLAUDECODE: '1' } });
    expect([asAgent.exitCode, asAgent.stderr]).toEqual([2, expect.stringContaining('Only a person')]);
  }

  await rig.json('answer', rounds.id, 'Commit anyway');
  await rig.json('answer', (await rig.decision('override')).id, 'It is used by the next task');
  const { commit } = await rig.wait(task);
  const trailers = rig.git('log', '-1', '--format=%(trailers)', commit);
  expect(trailers).toContain('Pair-Watch-Override: It is used by the next task');
  expect(trailers.match(/Reviewer: .*/g)).toEqual(['Reviewer: codex (fail)']);
  expect((await rig.json('log', task)).receipts[0].overrides).toEqual([
    { by: 'cli', reason: 'It is used by the next task' },
  ]);
});

test('phantom, undisclosed and out-of-scope changes go back to the seat, and widening TASK.md clears the last', async () => {
  const rig = await testRig(
    script([
      { when: /was not committed/, steps: [report(['src/note.js', 'other.js'])] },
      {
        when: /Your task/,
        steps: [write('src/note.js', '1;\n'), write('other.js', '2;\n'), report(['src/note.js', 'src/cart.js'])],
      },
    ]),
  );
  rig.write({ 'pair-watch.settings.json': '{ "maxRounds": 1 }' });
  const { task } = await rig.start('claude', 'Add a note', '--scope', 'src/**');
  await rig.decision('rounds');
  for (const rule of ['phantom-change', 'undisclosed-change', 'out-of-scope'])
    expect(rig.messages()[1]).toContain(`[${rule}]`);
  expect(rig.reviews()).toEqual([]);

  const file = join(rig.root, '_ai/tasks', task, 'TASK.md');
  const saved = readFileSync(file, 'utf8');
  writeFileSync(file, saved.replace('scope:', 'scpoe:'));
  await rig.until(({ tasks }) => tasks[0].notes.some((note) => /TASK\.md:\d+: "scpoe" is not a known key/.test(note)));
  writeFileSync(file, `\uFEFF${saved.replace('- src/**', '- src/**\n  - other.js').replaceAll('\n', '\r\n')}`);
  await rig.phase(task, 'committed');
});

test('a claimed change with an empty diff goes back', async () => {
  const rig = await testRig(script([{ when: /Your task/, steps: [report(['src/cart.js'])] }]));
  await rig.start('codex', 'Fix the total');
  await expect.poll(() => rig.messages().join()).toContain('[empty-diff]');
});

test.each([
  ['test -f src/note.js', 'Pair-Watch-Check: test -f src/note.js (pass)'],
  ['Go on without checks', 'Pair-Watch-Check: none was run'],
])('with no check found the person is asked once: %s', async (answer, trailer) => {
  const rig = await testRig(script([addNote]), { files: { 'README.md': '# Notes\n' } });
  const first = await rig.start('claude', 'Add a note');
  expect(await rig.wait(first.task)).toMatchObject({ phase: 'needs-decision' });
  await rig.json('answer', (await rig.decision('checks')).id, answer);
  const second = await rig.start('claude', 'Add a note');

  for (const { task } of [first, second])
    expect(rig.git('log', '-1', '--format=%B', (await rig.wait(task)).commit)).toContain(trailer);
});

test("verify takes the person's own edits through the gate, and hold keeps findings back", async () => {
  const rig = await testRig(script([{ when: /Your task/, steps: [report([])] }]));
  const { task, seat, worktree } = await rig.start('claude', 'Have a look');
  await rig.phase(task, 'answered');
  await rig.json('hold', seat);
  const source = readFileSync(join(worktree, 'src/cart.js'), 'utf8');
  writeFileSync(join(worktree, 'src/cart.js'), source.replace('sum + price', 'sum - price'));
  await rig.json('verify', task);
  await rig.until(({ seats }) => seats[0].queued === 1);
  expect(rig.messages()).toHaveLength(1);

  writeFileSync(join(worktree, 'src/cart.js'), `// Prices are in cents.\n${source}`);
  await rig.json('verify', task);
  expect(await rig.wait(task)).toMatchObject({ phase: 'committed' });
  expect((await rig.json('status')).seats[0].queued).toBe(0);
});

test('a near miss is no reason to override, and an override of work edited since is asked about again', async () => {
  const rig = await testRig(script([addNote], () => reject));
  rig.write({ 'pair-watch.settings.json': '{ "maxRounds": 0 }' });
  const { task, worktree } = await rig.start('claude', 'Add a note');
  await answer(rig, 'rounds', 'Commit anyway');
  await answer(rig, 'override', 'verify again');
  await answer(rig, 'rounds', 'Commit anyway');
  expect(rig.reviews()).toHaveLength(2);
  appendFileSync(join(worktree, 'src/note.js'), '// by hand\n');
  await answer(rig, 'override', 'It will do');

  const again = await answer(rig, 'rounds', 'leave');
  expect(again.options).not.toContain('Commit anyway');
  const left = await rig.wait(task);
  expect([left.phase, left.paused, left.commit]).toEqual(['working', true, undefined]);
});

test("a commit by hand during the review stays in history, and a follow-up's question is not taken for the end", async () => {
  let worktree = '';
  const asking = { when: /One more/, steps: [{ tool: 'ask', input: { question: 'Which?' } }] };
  const rig = await testRig(
    script([asking, addNote], (request) => {
      commit(rig, { 'src/note.js': 'export const note = 1;\n' }, worktree);
      return approve(request);
    }),
  );
  worktree = join(rig.places.worktrees, 'add-a-note');
  const { task, branch } = await rig.start('claude', 'Add a note');
  expect(await rig.wait(task)).toMatchObject({ phase: 'committed' });
  expect(rig.git('log', '--format=%s', `main..${branch}`)).toBe('Add a note\nWork by hand');

  await rig.json('send', task, 'One more thing');
  expect(await rig.wait(task)).toMatchObject({ phase: 'needs-decision' });
  expect((await rig.json('decisions')).map(({ kind }) => kind)).toEqual(['ask']);
});

test('a correction sent during the review waits for the seat instead of failing the old tree', async () => {
  const correction = {
    when: /Make it two/,
    steps: [write('src/note.js', 'export const note = 2;\n'), report(['src/note.js'])],
  };
  const rig = await testRig(
    script([correction, addNote], (request) =>
      request.message.includes('note = 2') ? approve(request) : new Promise(() => {}),
    ),
  );
  const { task } = await rig.start('codex', 'Add a note');
  await expect.poll(() => rig.reviews().length).toBe(1);
  await rig.json('send', task, 'Make it two');

  expect(rig.git('show', `${(await rig.wait(task)).commit}:src/note.js`)).toBe('export const note = 2;');
  expect(rig.reviews()).toHaveLength(2);
});

test('work that reached the base some other way leaves nothing to land, and a task that waited for it is asked', async () => {
  const rig = await testRig(script([addNote]));
  const { task, branch } = await rig.start('claude', 'Add a note');
  const next = await rig.start('claude', 'Add more', '--after', task);
  await rig.phase(task, 'committed');
  await rig.json('land', task, '--keep');
  expect(await rig.decision('after')).toMatchObject({ task: next.task });

  commit(rig, { 'src/note.js': 'export const note = 1;\n' });
  await rig.json('update', task);
  expect(await rig.wait(task)).toMatchObject({ phase: 'landed' });
  expect(rig.git('rev-parse', branch)).toBe(rig.git('rev-parse', 'main'));
  await rig.until(({ tasks }) => tasks[1].phase !== 'starting' && tasks[1].phase !== 'needs-decision');
});
