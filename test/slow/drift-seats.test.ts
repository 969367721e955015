import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Step } from '../../src/demo/model';
import { script, testRig, write } from '../support/rig';

const ask: Step = { tool: 'ask', input: { question: 'Go on?' } };
const tagged = (rig, tag: string) => rig.messages().filter((text) => text.includes(`[${tag}]`));
const questions = (rig) => rig.model.requests.filter(({ kind, step }) => kind === 'headless' && step === 0);

describe.each(['claude', 'codex'])('drift watch in a %s seat', (cli) => {
  test('refuses a write in a brainstorm, points out a loop once, and asks the person when it goes on', async () => {
    const failing = (count: number): Step[] =>
      Array(count).fill({ shell: 'node -e "console.log(Date.name); process.exit(3)"' });
    const rig = await testRig(
      script([
        { when: /WATCHER:LOOP/, steps: [...failing(6), ask] },
        { when: /has amended the task/, steps: [write('idea.txt', 'x\n'), ask] },
        { when: /Fix the build/, steps: failing(30) },
      ]),
    );
    const { task, seat, worktree } = await rig.start(cli, 'Fix the build', '--check', 'true');
    const { question, options } = await rig.decision('drift');
    expect(question).toMatch(/carried on after a warning\. This has failed 10 times/);
    expect(options).toContain('Let it continue');
    await rig.seatIs(seat, 'waiting');
    expect(tagged(rig, 'WATCHER:LOOP')).toHaveLength(1);

    const goal = await rig.json('goal', 'set', '--task', task, '--mode', 'brainstorm', '--reason', 'Think first');
    expect(goal.current).toMatchObject({ statement: 'Fix the build', mode: 'brainstorm', reason: 'Think first' });
    expect(goal.history).toMatchObject([{ mode: 'implement' }]);
    await expect.poll(() => JSON.stringify(rig.model.requests.at(-1).body)).toContain('[WATCHER:MODE]');
    expect(existsSync(join(worktree, 'idea.txt'))).toBe(false);
    expect((await rig.json('decisions')).filter(({ kind }) => kind === 'drift')).toEqual([]);
    expect(questions(rig)).toEqual([]);
  });
});

test('a topic is put to the model only in the third stray turn, and a redirection becomes a proposal', async () => {
  const goal = { statement: 'Restyle the page', mode: 'implement', scope: ['UI'], nonGoals: [] };
  const rig = await testRig(
    script(
      [
        { when: /WATCHER/, steps: [ask] },
        { when: /restyle/, steps: [ask] },
        { when: /THREE/, steps: [{ shell: 'echo c > c.css' }, ask] },
        { when: /TWO/, steps: [write('b.css', 'b\n'), ask] },
        { when: /Fix login/, steps: [write('a.css', 'a\n'), ask] },
      ],
      ({ message }) => ({
        answer: { redirected: message.includes('restyle'), goal, strayFiles: ['a.css', 'b.css', 'c.css'] },
      }),
    ),
  );
  rig.configure({});
  const { task, seat } = await rig.start('claude', 'Fix login', '--check', 'true', '--scope', 'auth');
  for (const answer of ['TWO', 'THREE']) {
    await rig.seatIs(seat, 'waiting');
    expect(questions(rig)).toEqual([]);
    await rig.json('answer', (await rig.decision('ask')).id, answer);
  }
  await expect.poll(() => tagged(rig, 'WATCHER')).toHaveLength(1);
  expect(tagged(rig, 'WATCHER')[0]).toContain(
    'In 3 turns, files were changed outside the scope (auth): c.css, b.css, a.css.',
  );
  expect(questions(rig).map(({ model }) => model)).toEqual([expect.stringContaining('haiku')]);

  // The next question is not due for two minutes, but a person who asks need not wait.
  await rig.seatIs(seat, 'waiting');
  await rig.json('send', seat, 'Forget login and restyle the page');
  await expect.poll(() => rig.messages().at(-1)).toContain('restyle');
  await rig.seatIs(seat, 'waiting');
  expect(questions(rig)).toHaveLength(1);
  const { stdout, exitCode } = await rig.run(['drift', task]);
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/^\[WATCHER:AMENDMENT\].*pair-watch goal set 'Restyle the page' --mode implement --scope UI/);
  expect((await rig.json('goal', 'show', '--task', task)).current.statement).toBe('Fix login');
});

test('a loop is caught though Codex reports no command that looks stopped by its sandbox', async () => {
  const steps = Array(12).fill({ shell: 'echo permission denied; exit 1' });
  const rig = await testRig(script([{ when: /Fix the build/, steps }]));
  await rig.start('codex', 'Fix the build', '--check', 'true');
  await expect.poll(() => tagged(rig, 'WATCHER:LOOP')).toHaveLength(1);
});

test('straying from a path is judged by code, becomes a decision if it goes on, and ends with an edit of TASK.md', async () => {
  const rig = await testRig(({ message, step }) => {
    const turn = /TURN-(\d)/.exec(message)?.[1];
    return (
      (turn && [write(`docs/${turn}.md`, 'x\n'), { ...ask, input: { question: `After ${turn}?` } }][step]) || {
        say: 'Done.',
      }
    );
  });
  const { task, seat } = await rig.start('claude', 'Fix the cart: TURN-1', '--check', 'true', '--scope', 'src');
  for (const turn of [1, 2, 3, 4, 5]) {
    const { id } = await rig.until(({ decisions }) => decisions.find(({ question }) => question === `After ${turn}?`));
    await expect.poll(() => tagged(rig, 'WATCHER')).toHaveLength(turn < 3 ? 0 : 1);
    await rig.seatIs(seat, 'waiting');
    await rig.json('answer', id, `TURN-${turn + 1}`);
  }
  expect((await rig.decision('drift')).question).toContain('docs/6.md, docs/5.md, docs/4.md.');
  expect(tagged(rig, 'WATCHER')).toHaveLength(1);

  const { file } = await rig.json('goal', 'show', '--task', task);
  writeFileSync(file, readFileSync(file, 'utf8').replace('- src', '- src\n  - docs').replace(': TURN-1', ''));
  await expect.poll(() => rig.messages().at(-1)).toMatch(/has amended the task.*- src\n- docs/s);
  expect((await rig.json('goal', 'show', '--task', task)).current.authorizedBy).toBe('file');
  expect((await rig.json('decisions')).map(({ kind }) => kind)).not.toContain('drift');
  expect(questions(rig)).toEqual([]);
});

test('a transcript is checked once against GOAL.md, with no model if that is off', async () => {
  const rig = await testRig(script([]));
  rig.configure({ driftModel: 'off' });
  const check = (file: string) => rig.run(['drift', '--transcript', resolve('test/fixtures/transcripts', file)]);
  await rig.json('goal', 'set', 'Tidy up', '--scope', 'auth, session');
  expect(await check('claude-session.jsonl')).toMatchObject({ exitCode: 0, stdout: '' });
  await rig.json('goal', 'set', '--mode', 'brainstorm');
  expect(await check('claude-session.jsonl')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/^\[WATCHER:MODE\].* n\.txt/),
  });
  expect(await check('missing.jsonl')).toMatchObject({
    exitCode: 2,
    stdout: expect.stringMatching(/^\[WATCHER:ERROR\]/),
  });
  expect(rig.model.requests).toEqual([]);
});
