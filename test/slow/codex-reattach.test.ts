import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { turns } from '../../src/demo/model';
import { isAlive } from '../../src/system/processes';
import { codexRig, gate } from '../support/codex-rig';

test('a new watcher learns what happened without one, and repeats no message', async () => {
  const holds = { work: gate(), slow: gate(), stuck: gate() };
  const script = turns([
    { when: /work/, steps: [{ shell: 'true' }, { tool: 'report', input: { summary: 'Unheard' } }, { say: 'Over.' }] },
    { when: /slow/, steps: [{ shell: 'true' }] },
  ]);
  const rig = await codexRig(async (request) => {
    await holds[request.message]?.wait();
    return script(request);
  });
  await rig.launch();
  const session = await rig.nth('session');

  const work = await rig.send('work');
  await expect.poll(() => holds.work.reached).toBe(true);
  await rig.loseWatcher();
  holds.work.open();
  await expect.poll(rig.screen).toContain('Over.');
  await expect.poll(() => existsSync(rig.at('revived'))).toBe(true);
  await rig.reattach();
  await rig.nth('ready');
  expect(await rig.nth('session')).toEqual(session);
  expect(await rig.nth('turn-ended')).toMatchObject({ outcome: 'completed', reply: 'Over.' });
  expect(rig.all('message-delivered')).toMatchObject([{ id: work }]);
  expect(rig.all('tool-call-missed')).toMatchObject([{ name: 'report', input: { summary: 'Unheard' } }]);
  await rig.send('work', work);

  // A message that joins a running turn is in no record for a while.
  await rig.send('slow');
  await expect.poll(() => holds.slow.reached).toBe(true);
  const joined = await rig.send('joined');
  await rig.loseWatcher();
  await rig.reattach();
  expect(rig.all('turn-started')).toMatchObject([{ by: 'watcher' }]);
  await rig.send('joined', joined);
  await rig.turn(holds.slow.open);
  expect(rig.all('message-delivered').at(-1).id).toBe(joined);

  // And an interrupt must not lose it.
  await rig.send('stuck');
  await expect.poll(() => holds.stuck.reached).toBe(true);
  const survivor = await rig.send('survivor');
  await rig.seat.interrupt();
  await expect.poll(() => rig.all('message-delivered').at(-1).id).toBe(survivor);
  await rig.send('last');
  await expect.poll(() => rig.model.requests.at(-1).message).toBe('last');
  expect(rig.model.requests.at(-1).messages).toEqual(['work', 'slow', 'joined', 'stuck', 'survivor', 'last']);

  const { serverPid: tmuxServer } = await rig.pane();
  await rig.loseWatcher();
  process.kill(tmuxServer, 'SIGKILL');
  await rig.reattach();
  expect(rig.seat).toBeUndefined();
  expect(isAlive(rig.serverPid())).toBe(false);
});

test('a message waits out a turn that takes none', async () => {
  const review = gate();
  const rig = await codexRig(async ({ message }) => {
    if (message !== 'later') await review.wait();
    return { say: 'Done.' };
  });
  await rig.launch();
  await rig.type('/review the change');
  await expect.poll(() => review.reached).toBe(true);
  const id = await rig.send('later');
  review.open();
  await rig.nth('turn-ended', 2);
  expect(rig.all('message-delivered')).toMatchObject([{ id }]);
  expect(rig.all('turn-started').map(({ by }) => by)).toEqual(['other', 'watcher']);
});
