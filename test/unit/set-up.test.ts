import { mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { staysInCheckout } from '../../src/verify/checkout/install';
import { linkEntries } from '../../src/verify/packages/links';
import { mayBeTold } from '../../src/watcher/tasks/trust';
import { runsACheck } from '../../src/watcher/workflows/gate/early-checks';
import { testRepository, writeFiles } from '../support/repository';

const configuration = { settings: { setup: ['make'] }, user: {}, own: {} };

test.for([
  [{ ready: true }, true],
  [{ ready: false }, false],
  [{ ready: true, untrusted: true }, false],
  [{ ready: true, unhooked: true }, false],
  [{ ready: true, chat: {} }, false],
] as const)('during set-up, a seat with %o is told its goal: %s', ([seat, told]) => {
  expect(mayBeTold({ setup: { done: false }, seats: [seat] }, configuration)).toBe(told);
  expect(mayBeTold({ setup: { done: true }, seats: [seat] }, configuration)).toBe(true);
});

test.for([
  ['npm ci', true],
  ['(cd web && pnpm install) && uv sync --frozen', true],
  ['python3 -m venv .venv && .venv/bin/pip install -e .', true],
  ['.venv/bin/python -m pip install -r requirements.txt', true],
  ['POETRY_VIRTUALENVS_IN_PROJECT=true poetry install', true],
  ['poetry install', false],
  ['npm ci && pip install -r requirements.txt', false],
  ['npm ci && cargo fetch --locked', false],
  ['go mod download', false],
] as const)('a copy of the folder holds all that `%s` made: %s', ([install, holds]) => {
  expect(staysInCheckout(install)).toBe(holds);
});

test.for([
  ['npm test', true],
  ['cd /work && npm run test 2>&1 | tail -20', true],
  ['npm run lint && npm test --silent', true],
  ['npm test -- cart.test.js', false],
  ['echo npm test', false],
] as const)('`%s` starts the clean run of npm test: %s', ([label, starts]) => {
  const contract = { checks: [{ command: 'npm test' }] };
  expect(runsACheck({ contract }, { kind: 'shell', label })).toBe(starts);
});

test("links to the person's downloads go when those do, and are made nowhere but in our cache", async () => {
  const { folder } = testRepository();
  const [own, cache, elsewhere] = ['own', 'cache', 'elsewhere'].map((name) => join(folder, name));
  writeFiles(folder, { 'own/npm-a': '', 'own/.tmp': '', 'cache/v6/npm-ours': '' });
  mkdirSync(elsewhere);
  symlinkSync(elsewhere, join(cache, 'planted'));
  for (const name of ['v6', 'planted']) await linkEntries(own, cache, name, /^npm-/);
  expect([readdirSync(join(cache, 'v6')), readdirSync(elsewhere)]).toEqual([['npm-a', 'npm-ours'], []]);
  rmSync(own, { recursive: true });
  await linkEntries(own, cache, 'v6', /^npm-/);
  expect(readdirSync(join(cache, 'v6'))).toEqual(['npm-ours']);
});
