import { once } from 'node:events';
import { expect, test } from 'vitest';
import { EffectRunner } from '../../src/watcher/kernel/runner';

function startRunner() {
  const listeners = [];
  const announce = () => listeners.map((listener) => listener());
  const runner = new EffectRunner({
    store: { announce, record: announce, onChange: (listener) => listeners.push(listener) },
  });
  runner.start();
  return { runner, announce };
}

test('a requested job follows the running one with its key, and replaces one that waits', async () => {
  const { runner } = startRunner();
  const ran = [];
  const request = (name: string, during = () => {}) =>
    runner.request({
      key: 'same',
      title: name,
      async run() {
        await during();
        ran.push(name);
      },
    });
  let later: Promise<void>[];
  await request('first', () => {
    later = [request('second'), request('third')];
  });
  await later[0];
  expect(ran).toEqual(['first', 'third']);
  expect(runner.isIdle).toBe(true);
});

test('a requested job keeps the watcher busy, and is aborted when its task closes', async () => {
  const { runner, announce } = startRunner();
  const task = { life: 'open' };
  const done = runner.request({ key: 'wait', title: 'Waiting', run: (signal) => once(signal, 'abort') }, task);
  await new Promise(setImmediate);
  expect(runner.isIdle).toBe(false);
  task.life = 'retiring';
  announce();
  await done;
  expect(runner.isIdle).toBe(true);
});
