import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { PairWatchError } from '../../src/core/errors';
import { isAlive } from '../../src/system/processes';
import { claudeSeat } from '../support/claude-seat';

const question = { question: { question: 'Which database?', options: ['Postgres', 'SQLite'] } };
const report = { tool: 'report', input: { summary: 'Done' } };
const timesHeard = (rig, text) => rig.model.requests.at(-1).messages.filter((each) => each.includes(text)).length;

test('a new watcher finds the open question, and sends no queued message twice', async () => {
  const rig = await claudeSeat([{ when: /ask/, steps: [question] }]);
  await rig.start();
  const first = await rig.send('ask');
  const { prompt } = await rig.next('prompt-opened');
  // The transcript lags the dialog, and a new watcher can find only what is in it.
  await expect.poll(() => rig.all('message-delivered')).toMatchObject([{ id: first }]);
  const queued = await rig.send('queued behind the dialog');

  await rig.loseWatcher();
  await rig.newWatcher();
  expect(rig.events.filter(({ type }) => !/usage|tool/.test(type))).toMatchObject([
    { type: 'session' },
    { type: 'message-delivered', id: first },
    { type: 'ready' },
    { type: 'turn-started', by: 'watcher' },
    { type: 'prompt-opened', prompt },
  ]);
  await rig.next('prompt-opened');
  await rig.send('ask', first);
  await rig.send('queued behind the dialog', queued);
  await rig.seat.answer(prompt.id, ['SQLite']);
  await rig.next('turn-ended');
  await rig.turn('last');
  expect([timesHeard(rig, 'ask'), timesHeard(rig, 'queued behind')]).toEqual([1, 1]);
  expect(rig.all('message-delivered').map(({ id }) => id)).toContain(queued);

  await rig.send('ask');
  const second = (await rig.next('prompt-opened')).prompt;
  const [{ transcript }] = rig.all('session');
  await rig.loseWatcher();
  await rig.pressInDialog('1');
  await expect.poll(() => readFileSync(transcript, 'utf8')).toContain('"Which database?":"Postgres"');
  await rig.newWatcher();
  expect(await rig.next('prompt-closed')).toEqual({ type: 'prompt-closed', id: second.id, answers: ['Postgres'] });
  await rig.next('turn-ended');
});

test('a seat revives a dead watcher, and a report that nobody heard is found', async () => {
  const rig = await claudeSeat([{ when: /finish/, steps: [report, { say: 'Tried.' }] }]);
  await rig.launch();
  rig.seat.toolsListed('a launch that this one replaced');
  expect(rig.seat.mayLackTools).toBe(true);
  await rig.next('ready');
  rig.callTool.mockRejectedValueOnce(new PairWatchError('input', 'Unable to read that report.'));
  await rig.turn('finish');
  expect(rig.all('tool-call-missed')).toEqual([]);

  // The watcher dies with the call in hand.
  rig.callTool.mockImplementationOnce(() => rig.loseWatcher().then(() => 'Never sent.'));
  await rig.type('finish now');
  const revived = join(rig.root, 'revived');
  await expect.poll(() => existsSync(revived) && readFileSync(revived, 'utf8')).toBe(`${rig.env.TMPDIR}||\n`);
  await rig.newWatcher();
  expect(await rig.next('tool-call-missed')).toMatchObject({ id: rig.callTool.mock.calls[1][2], input: report.input });
  expect(rig.all('human-typed')).toMatchObject([{ text: 'finish now' }]);
  await rig.next('turn-ended');

  await rig.loseWatcher();
  await rig.type('finish again');
  await expect.poll(() => rig.model.requests.at(-1).message).toContain('again');
  await rig.newWatcher();
  expect(await rig.next('call')).toMatchObject({ name: 'report' });
});

test('a killed seat is reported, and its conversation resumes and forks', async () => {
  const rig = await claudeSeat([{ when: /first/, steps: [{ say: 'Last words.' }] }]);
  await expect(rig.launch({ session: { id: randomUUID() } })).rejects.toThrow(/no history/);
  await rig.start();
  const { id } = await rig.next('session');
  const first = await rig.send('first');
  await rig.next('turn-ended');
  await rig.type('typed');
  await rig.next('turn-ended');
  await expect.poll(() => rig.all('usage').length).toBe(2);
  process.kill((await rig.pane()).pid, 'SIGKILL');
  expect(await rig.next('exited')).toMatchObject({ lastScreen: expect.stringContaining('Last words.') });
  await expect(rig.send('anyone there?')).rejects.toThrow(/exited/);

  await rig.start({ session: { id } });
  expect(await rig.next('session')).toMatchObject({ id });
  await rig.send('first', first);
  await rig.turn('second');
  expect([timesHeard(rig, 'first'), timesHeard(rig, 'second')]).toEqual([1, 1]);

  await rig.seat.stop();
  await rig.trust(rig.folder('elsewhere'));
  await rig.start({ session: { id, fork: true }, worktree: rig.folder('elsewhere'), instructions: 'A new role.' });
  expect((await rig.next('session')).id).not.toBe(id);
  await rig.turn('third');
  expect(timesHeard(rig, 'second')).toBe(1);
  expect(JSON.stringify(rig.model.requests.at(-1).body)).toContain('A new role.');
  expect([rig.all('human-typed').length, rig.all('turn-started').length]).toEqual([1, 4]);

  const { pid, serverPid } = await rig.pane();
  process.kill(serverPid, 'SIGKILL');
  await rig.next('exited');
  expect(isAlive(pid)).toBe(false);
  await rig.loseWatcher();
  await rig.newWatcher();
  expect(rig.seat).toBeUndefined();
});

test('a seat that started while no watcher was there gets its tools', async () => {
  const rig = await claudeSeat([{ when: /finish/, steps: [report] }]);
  await rig.launch();
  await rig.loseWatcher();
  await expect.poll(() => existsSync(join(rig.root, 'revived'))).toBe(true);
  await rig.newWatcher();
  await rig.next('ready');
  await rig.turn('finish');
  expect(rig.all('call')).toHaveLength(1);
});

test('when the inbox stops taking messages, they arrive by the hook, once each', async () => {
  const rig = await claudeSeat([]);
  await rig.start();
  const { socketDir } = rig.spec;
  const inbox = join(
    socketDir,
    readdirSync(socketDir).find((name) => name.startsWith('inbox')),
  );
  rmSync(inbox);
  const deaf = createServer((connection) => connection.resume()).listen(inbox);
  onTestFinished(() => void deaf.close());

  const first = await rig.send('first-text');
  expect(await rig.next('message-delivered')).toMatchObject({ id: first });
  await rig.next('turn-ended');
  const second = await rig.send('second-text');
  await rig.loseWatcher();
  await rig.newWatcher();
  await rig.send('second-text', second);
  await expect.poll(() => rig.all('message-delivered').map(({ id }) => id)).toContain(second);
  await expect.poll(() => JSON.stringify(rig.model.requests.at(-1).body)).toContain('second-text');
  expect(JSON.stringify(rig.model.requests.at(-1).body).match(/(first|second)-text/g)).toEqual([
    'first-text',
    'second-text',
  ]);
  expect(rig.model.requests.at(-1).messages).toEqual(['first-text', 'second-text']);
  expect(rig.all('turn-started').filter(({ by }) => by !== 'watcher')).toEqual([]);
});
