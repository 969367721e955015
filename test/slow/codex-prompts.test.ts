import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { codexAgent } from '../../src/agents/codex';
import { turns } from '../../src/demo/model';
import { codexRig, gate } from '../support/codex-rig';

test('permission prompts and questions are answered from outside or in the terminal', async () => {
  const rig = await codexRig(
    turns([
      {
        when: /work/,
        steps: [
          { shell: 'touch allowed' },
          { write: { path: 'denied.txt', content: 'the edit\n' } },
          { shell: 'touch by-key' },
        ],
      },
      { when: /^ask/, steps: [{ question: { question: 'Which colour?', options: ['Red', 'Blue'] } }] },
    ]),
    { mode: 'prompts' },
  );
  await rig.launch();
  await rig.send('work');
  const command = (await rig.nth('prompt-opened')).prompt;
  expect(command).toMatchObject({
    kind: 'permission',
    questions: [{ options: ['Allow', 'Deny'], detail: '```\ntouch allowed\n```' }],
  });
  await rig.loseWatcher();
  await rig.reattach();
  expect((await rig.nth('prompt-opened')).prompt).toEqual(command);
  await rig.seat.answer(command.id, ['Allow']);

  const edit = (await rig.nth('prompt-opened', 2)).prompt;
  expect(edit.questions[0].detail).toContain('the edit');
  await rig.seat.answer(edit.id, ['Deny']);

  const byKey = (await rig.nth('prompt-opened', 3)).prompt;
  await expect.poll(rig.screen).toContain('$ touch by-key');
  await rig.turn(() => rig.press('y'));
  expect(rig.all('prompt-closed')).toEqual([{ type: 'prompt-closed', id: byKey.id }]);
  expect(['allowed', 'denied.txt', 'by-key'].filter((name) => existsSync(rig.at('work', name)))).toEqual([
    'allowed',
    'by-key',
  ]);

  await rig.turn(() => rig.send('ask'));
  const question = (await rig.nth('prompt-opened', 4)).prompt;
  expect(question).toMatchObject({
    kind: 'question',
    questions: [{ question: 'Which colour?', options: ['Red', 'Blue'] }],
  });
  await rig.turn(() => rig.seat.answer(question.id, ['Blue']));
  expect(rig.model.requests.at(-1).message).toContain('Answer: Blue');
  expect(rig.all('human-typed')).toEqual([]);

  await rig.turn(() => rig.send('ask again'));
  const second = (await rig.nth('prompt-opened', 5)).prompt;
  await rig.loseWatcher();
  await rig.type('Red please');
  await expect.poll(() => rig.model.requests.at(-1).message).toBe('Red please');
  await rig.reattach();
  expect(rig.all('prompt-opened')).toEqual([]);
  expect(rig.all('prompt-closed')).toMatchObject([{ id: second.id }]);
  expect(rig.all('human-typed')).toMatchObject([{ text: 'Red please' }]);
});

test("an answer in the terminal's question form is a choice, not typed words", async () => {
  const working = gate();
  const script = turns([{ when: /^ask/, steps: [{ question: { question: 'Which?', options: ['Red', 'Blue'] } }] }]);
  const rig = await codexRig(async (request) => {
    if (request.step === 1) await working.wait();
    return script(request);
  });
  await rig.launch();
  await rig.send('ask');
  const { prompt } = await rig.nth('prompt-opened');
  await expect.poll(rig.screen).toContain('to answer');
  await rig.press('S-Left');
  await expect.poll(rig.screen).toContain('› 1. Red');
  await rig.press('Enter');
  working.open();
  expect(await rig.nth('prompt-closed')).toEqual({ type: 'prompt-closed', id: prompt.id, answers: ['Red'] });
  expect(rig.all('human-typed')).toEqual([]);
});

test("a dialog about the user's own hooks waits for the person", async () => {
  const rig = await codexRig(turns([]));
  rig.configure({
    tables: `[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = "command"\ncommand = "touch ${rig.at('ran')}"`,
  });
  const config = rig.config();
  rig.seat = await codexAgent.launch(rig.spec, rig.host);
  const { prompt } = await rig.nth('prompt-opened');
  expect(prompt).toMatchObject({
    kind: 'startup',
    questions: [{ question: expect.stringContaining('Hooks need review') }],
  });

  await rig.loseWatcher();
  await rig.reattach();
  expect((await rig.nth('prompt-opened')).prompt.id).toBe(prompt.id);
  expect(rig.all('ready')).toEqual([]);
  await rig.seat.answer(prompt.id, [prompt.questions[0].options.find((option) => /without trusting/.test(option))]);
  await rig.nth('ready');
  await rig.turn(() => rig.send('hello'));
  expect(rig.all('prompt-closed')).toEqual([]);
  expect(existsSync(rig.at('ran'))).toBe(false);
  expect(readFileSync(rig.configFile, 'utf8')).toBe(config);
});
