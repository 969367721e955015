import { existsSync, readdirSync, readFileSync, watch } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execaSync } from 'execa';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { connect, WatcherGone } from '../../src/protocol/client';
import { AT_WRITE } from '../../src/watcher/workflows/sync/notice';
import { processesOf } from '../support/field';
import { programs, report, script, testRig, write } from '../support/rig';

const KILLS = Number(process.env.PAIR_WATCH_KILLS ?? 40);
const SEED = Number(process.env.PAIR_WATCH_SEED ?? 1);

/** Every task asks, reports a false pass, repairs it, and leaves a scratch file for retirement to save. */
function story() {
  const repeats = new Map();
  return (request) => {
    const name = /Add (part\d+)/.exec(request.messages[0])?.[1];
    // After a kill nobody can tell who last wrote a file, so edit sync shows it in place of the write and asks again.
    const turn = `${request.session} ${request.messages.length}`;
    repeats.set(turn, (repeats.get(turn) ?? 0) + Number(request.lastResult.includes(AT_WRITE)));
    const handIn = report([`${name}.txt`], { checks: [{ command: '! grep -q broken part*.txt', passed: true }] });
    return script([
      { when: /was not committed/, steps: [write(`${name}.txt`, 'repaired\n'), handIn] },
      { when: /The person answered/, steps: [write(`${name}.txt`, 'broken\n'), handIn] },
      { when: /Your task/, steps: [{ tool: 'ask', input: { question: 'Go ahead?' } }] },
    ])({ ...request, step: request.step - repeats.get(turn) });
  };
}

/** Takes one task from start to retirement as a person would, trying again whenever the watcher dies under them. */
async function drive(rig, name, cli, onConnect) {
  const goal = `Add ${name}`;
  const nextAction = ({ tasks, decisions }) => {
    const task = tasks.find((each) => each.goal === goal);
    const decision = decisions.find((each) => each.task === task?.id);
    if (!task) return ['start', { goal, implementer: cli, reviewer: cli, checks: ['! grep -q broken part*.txt'] }];
    if (task.phase === 'retired') return ['done', task];
    if (task.phase === 'landed') return ['retire', { task: task.id }];
    if (decision?.kind === 'ask' || decision?.kind === 'land')
      return ['answer', { decision: decision.id, text: decision.options[0] ?? 'Yes, go ahead' }];
    return decision && ['unexpected', decision];
  };
  for (;;) {
    const client = await connect({ cwd: rig.root, env: rig.env, programs });
    onConnect(client.pid);
    try {
      const action = await new Promise((resolve, reject) => {
        client.closed.then(() => reject(new WatcherGone()));
        client.watch((overview) => nextAction(overview) && resolve(nextAction(overview))).catch(reject);
      });
      const [operation, input] = action;
      if (operation === 'done') return input;
      if (operation === 'unexpected') throw new Error(`A crash reached the person: ${JSON.stringify(input)}`);
      if (
        operation === 'retire' &&
        existsSync(join(rig.places.worktrees, input.task)) &&
        !rig.journal().includes(`"retire.requested","task":"${input.task}"`)
      ) {
        execaSync('sh', ['-c', 'echo mine > scratch.txt'], { cwd: join(rig.places.worktrees, input.task) });
      }
      await client.call(operation, input);
    } catch (error) {
      if (!(error instanceof WatcherGone)) throw error;
    } finally {
      client.close();
    }
  }
}

test(`${KILLS} kills of the watcher lose nothing, repeat nothing and orphan nothing`, {
  timeout: 120_000 + KILLS * 6000,
}, async () => {
  const rig = await testRig(story());
  const base = rig.git('rev-parse', 'main');
  // Each kill comes after so many more journal entries, and then so many milliseconds.
  const plan = fc.sample(fc.tuple(fc.integer({ min: 0, max: 4 }), fc.integer({ min: 0, max: 120 })), {
    seed: SEED,
    numRuns: KILLS,
    unbiased: true,
  });
  const entries = () => rig.journal().split('\n').length;
  let target: number | undefined;
  let killing = Promise.resolve();
  const killSoon = (pid) => {
    if (pid === target || plan.length === 0) return;
    target = pid;
    killing = killing.then(async () => {
      const [more, delayMs] = plan[0] ?? [];
      if (more === undefined) return;
      const due = entries() + more;
      await new Promise((resolve) => {
        const check = () => (entries() >= due || finished) && resolve(files.close());
        const files = watch(rig.places.state, check);
        check();
      });
      await sleep(delayMs);
      if (!finished) process.kill(pid, 'SIGKILL');
      plan.shift();
    });
  };

  let finished = false;
  const tasks = [];
  try {
    while (plan.length > 0 || tasks.length < 2)
      tasks.push(await drive(rig, `part${tasks.length}`, tasks.length % 2 ? 'codex' : 'claude', killSoon));
  } finally {
    finished = true;
  }

  expect(rig.git('rev-list', '--reverse', `${base}..main`).split('\n')).toEqual(tasks.map(({ commit }) => commit));
  for (const [index, { id, commit, worktree }] of tasks.entries()) {
    const name = `part${index}`;
    expect(rig.git('show', `${commit}:${name}.txt`)).toBe('repaired');
    expect(
      rig.reviews().some(({ message }) => message.includes(`b/${name}.txt`) && message.includes('+repaired')),
    ).toBe(true);
    const chats = rig.model.requests.filter(
      ({ kind, messages }) => kind === 'chat' && messages[0].includes(`Add ${name}\n`),
    );
    expect(new Set(chats.map(({ session }) => session)).size).toBe(1);
    expect(
      chats.at(-1).messages.map((text) => /Your task|The person answered|was not committed/.exec(text)?.[0] ?? text),
    ).toEqual(['Your task', 'The person answered', 'was not committed']);
    expect(rig.git('show', `refs/pair-watch/${id}/retired-1:scratch.txt`)).toBe('mine');
    expect(existsSync(worktree)).toBe(false);
  }
  expect(rig.git('status', '--porcelain')).toBe('');
  expect(rig.git('worktree', 'list').split('\n')).toHaveLength(1);
  expect(readdirSync(join(rig.root, '.git'), { recursive: true }).filter((name) => name.endsWith('.lock'))).toEqual([]);
  await expect.poll(() => processesOf(rig)).toEqual([]);
});

test('twenty clients that start the watcher at once all get the same one', async () => {
  const rig = await testRig(script([]));
  const clients = await Promise.all(
    Array.from({ length: 20 }, () => connect({ cwd: rig.root, env: rig.env, programs })),
  );
  const pids = new Set(clients.map(({ pid }) => pid));
  expect([...pids]).toEqual([Number(readFileSync(join(rig.places.state, 'watcher.pid'), 'utf8'))]);
  for (const client of clients) client.close();
});
