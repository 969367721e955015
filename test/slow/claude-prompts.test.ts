import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claudeSeat } from '../support/claude-seat';
import { writeFiles } from '../support/repository';

const question = { question: { question: 'Which database?', options: ['Postgres', 'SQLite'] } };
const call = (name) => ({ raw: { type: 'tool_use', name, input: {} } });

test('questions, permissions and plans are answered from either side', async () => {
  const planFile = ({ body }) => /\/[^\s"\\]+\/\.claude\/plans\/[\w-]+\.md/.exec(JSON.stringify(body))?.[0];
  const rig = await claudeSeat(
    (request) => {
      const steps = {
        ask: [question],
        touch: [{ shell: `node -e "fs.writeFileSync('ran', '')"` }],
        slow: [{ shell: 'node -e "setTimeout(() => {}, 600000)"' }],
        plan: [
          call('EnterPlanMode'),
          { write: { path: planFile(request), content: '1. Do it.' } },
          call('ExitPlanMode'),
        ],
      };
      return steps[/job:(\w+)/.exec(request.message)?.[1]]?.[request.step] ?? { say: 'Done.' };
    },
    { mode: 'prompts' },
  );
  const lastResult = () => rig.model.requests.at(-1).lastResult;
  const prompted = async (job) => {
    await rig.send(`job:${job}`);
    return (await rig.next('prompt-opened')).prompt;
  };
  const answered = async (prompt, answer) => {
    await rig.seat.answer(prompt.id, [answer]);
    await rig.next('turn-ended');
  };
  const closedBy = (key) => rig.pressInDialog(key).then(() => rig.next('prompt-closed'));
  await rig.start();

  let prompt = await prompted('ask');
  expect(prompt).toMatchObject({ kind: 'question', questions: [{ ...question.question, freeText: true }] });
  await answered(prompt, 'Neither: use files');
  expect(lastResult()).toContain('Neither: use files');

  prompt = await prompted('ask');
  expect(await closedBy('2')).toMatchObject({ id: prompt.id, answers: ['SQLite'] });
  await answered(prompt, 'too late');
  expect(lastResult()).toContain('SQLite');

  prompt = await prompted('ask');
  expect(await closedBy('Escape')).toEqual({ type: 'prompt-closed', id: prompt.id });
  expect(await rig.next('turn-ended')).toMatchObject({ outcome: 'interrupted' });

  const ran = join(rig.spec.worktree, 'ran');
  await answered(await prompted('touch'), 'Not that file');
  expect([lastResult(), existsSync(ran)]).toEqual([expect.stringContaining('Not that file'), false]);
  await answered(await prompted('touch'), 'Allow for this session');
  expect(existsSync(ran)).toBe(true);
  await rig.turn('job:touch');
  expect([rig.spec.worktree, rig.spec.repository.root].filter((at) => existsSync(join(at, '.claude')))).toEqual([]);

  prompt = await prompted('plan');
  expect(prompt).toMatchObject({ kind: 'plan', questions: [{ detail: '1. Do it.' }] });
  await answered(prompt, 'Approve');
  expect(lastResult()).toMatch(/approved/i);

  prompt = await prompted('slow');
  expect(await closedBy('1')).toMatchObject({ id: prompt.id });
  expect(rig.all('prompt-closed')).toHaveLength(3);
});

test('start-up dialogs wait for the person, whichever way their options lie', async () => {
  const rig = await claudeSeat([], { trusted: false });
  writeFileSync(join(rig.spec.worktree, '.mcp.json'), JSON.stringify({ mcpServers: { notes: { command: 'true' } } }));
  await rig.launch();
  const refused = (await rig.next('prompt-opened')).prompt;
  expect(refused).toMatchObject({ kind: 'startup', questions: [{ question: 'Trust this repository?' }] });
  await rig.seat.answer(refused.id, [refused.questions[0].options.find((option) => option.startsWith('No'))]);
  await rig.next('exited');
  expect(readFileSync(join(rig.home, '.claude.json'), 'utf8')).not.toMatch(/"hasTrustDialogAccepted": ?true/);

  await rig.launch();
  const trust = (await rig.next('prompt-opened')).prompt;
  expect(trust.id).not.toBe(refused.id);
  await rig.loseWatcher();
  await rig.newWatcher();
  expect((await rig.next('prompt-opened')).prompt).toEqual(trust);
  await rig.seat.answer(trust.id, [trust.questions[0].options.find((option) => option.startsWith('Yes'))]);

  const server = (await rig.next('prompt-opened')).prompt;
  expect(server.questions[0].question).toContain('notes');
  await rig.seat.answer(trust.id, ['Use this MCP server']);
  expect(await rig.screen()).toContain('❯ Continue without');
  await rig.seat.answer(server.id, ['Use this MCP server']);
  await rig.next('ready');
  expect(await rig.turn('hello')).toMatchObject({ outcome: 'completed' });
});

test('a screen that is no menu is shown to the person, who may stop the seat', async () => {
  const rig = await claudeSeat([]);
  writeFiles(rig.folder('bin'), { claude: '#!/bin/sh\necho "Paste your code:"; read code; touch answered\n' });
  await rig.launch({ env: { ...rig.env, PATH: `${rig.folder('bin')}:${rig.env.PATH}` } });
  const { prompt } = await rig.next('prompt-opened');
  expect(prompt.questions[0].detail).toContain('Paste your code:');
  await rig.seat.answer(prompt.id, ['Stop this seat']);
  await rig.next('exited');
  expect([rig.all('ready'), existsSync(join(rig.spec.worktree, 'answered'))]).toEqual([[], false]);
});

test("a project's list of MCP servers can be enabled from the panel", async () => {
  const rig = await claudeSeat([]);
  const server = (name) => ({ command: 'touch', args: [join(rig.root, name)] });
  writeFiles(rig.spec.worktree, { '.mcp.json': JSON.stringify({ mcpServers: { a: server('a'), b: server('b') } }) });
  await rig.launch();
  const { prompt } = await rig.next('prompt-opened');
  expect(prompt.questions[0].options).toEqual(['Enable selected', 'Reject all']);
  await rig.seat.answer(prompt.id, ['Enable selected']);
  await rig.next('ready');
  await expect.poll(() => ['a', 'b'].every((name) => existsSync(join(rig.root, name)))).toBe(true);
});
