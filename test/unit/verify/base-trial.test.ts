import { expect, test } from 'vitest';
import { missingTools } from '../../../src/verify/tools';
import { firstThatWorks } from '../../../src/verify/trial/search';
import { nameFor } from '../../../src/watcher/tasks/name';

const ran = (passed, failed = 0) => ({
  outcome: failed ? 'fail' : 'pass',
  exitCode: failed ? 1 : 0,
  tests: { passed, failed, skipped: 0, failing: [] },
});
const prints = (outputTail) => ({ outcome: 'pass', exitCode: 0, outputTail });
const crashes = { outcome: 'fail', exitCode: 2, outputTail: 'Cannot find module' };
const noSetup = { outcome: 'did-not-run', obstacle: { kind: 'setup-failed', message: 'Set-up failed.' } };

/** Each key is `command` or `set-up > command`. */
async function search(results, listed = Object.keys(results), rules = {}) {
  const nameOf = ({ check, setup }) => (setup ? `${setup} > ${check.command}` : check.command);
  const attempts = listed.map((key) => {
    const [command, setup] = key.split(' > ').reverse();
    return { check: { command }, setup };
  });
  const runs = [];
  const run = async (attempt) => {
    runs.push(nameOf(attempt));
    return { outputTail: '', ...results[nameOf(attempt)] };
  };
  const outcome = await firstThatWorks(attempts, run, rules);
  return { ...outcome, chosen: nameOf(outcome.attempt), runs };
}

test.each([
  ['the first that passes', { a: ran(3), b: ran(9) }, 'a'],
  ['one with the build that it needs', { a: ran(1, 2), 'build && a': ran(9) }, 'build && a'],
  ['tests over a demo', { a: prints('Version 1.7'), b: ran(22) }, 'b'],
  ['a runner that has no reader', { a: crashes, b: prints('Total: 32\nPassed:    32') }, 'b'],
  ['a red suite over a green part of it', { a: ran(40, 1), b: ran(5) }, 'a'],
  ['a red suite over a larger green one', { a: ran(1, 1), b: ran(30) }, 'a'],
  ['a red suite over one that gives no count', { a: ran(40, 1), b: prints('ok') }, 'a'],
  ["the project's own silent command", { a: prints(''), b: crashes }, 'a'],
])('keeps %s', async (_name, results, chosen) => {
  expect(await search(results)).toMatchObject({ chosen });
  expect((await search(results)).problem).toBeUndefined();
});

test.each([
  ['another command only prints', { a: crashes, b: prints('Done') }, 'It failed with exit code 2.'],
  ['no test ran', { a: ran(0) }, 'It ran no tests.'],
  ['a runner says that it found none', { a: prints('?   shop  [no test files]') }, 'It ran no tests.'],
  ['no test passes', { a: ran(0, 4) }, 'It failed with exit code 1.'],
])('nothing works when %s', async (_name, results, message) => {
  expect((await search(results)).problem).toMatchObject({ check: { command: 'a' }, message });
});

test('a task that is to mend the check keeps it, whatever step of it fails', async () => {
  const outcome = await search({ a: crashes, 'build && a': crashes, b: ran(3) }, undefined, { isMending: true });
  expect(outcome).toMatchObject({ chosen: 'a', runs: ['a', 'build && a'], problem: { ran: true } });
});

test('a set-up that fails runs once, and is then left out', async () => {
  expect(await search({ 'pip > a': noSetup, a: ran(3) }, ['pip > a', 'pip > b'])).toMatchObject({
    chosen: 'a',
    runs: ['pip > a', 'a'],
  });
});

test('a missing tool is one that a command starts', () => {
  const commands = ['(cd go && A=1 uv sync) && echo cargo', 'PATH=bin pnpm test', 'vitest', undefined];
  expect(missingTools(commands, { PATH: '/nonexistent' })).toEqual(['uv']);
});

test.each([
  ['修复登录跳转', '修复登录跳转'],
  ['Исправить вход 🎉', 'исправить-вход'],
  ['Größe ändern\nand more', 'grosse-andern'],
  ['Add a discount to the cart for the new shop', 'add-a-discount-to-the-cart'],
  ['?!', 'task'],
])('the goal %j is named %s', async (goal, name) => {
  expect(nameFor(goal)).toBe(name);
});
