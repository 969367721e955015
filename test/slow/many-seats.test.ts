import { existsSync, watch } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { approve } from '../../src/demo/sample';
import { report, script, testRig, write } from '../support/rig';

/** Each seat adds the file that its goal names. */
const addNamedFile = (request) => {
  const name = /Add (part\w+)/.exec(request.message)?.[1];
  return script([
    {
      when: /Your task/,
      steps: [{ shell: `mkdir ${name} && echo 'export default 1;' > ${name}/index.js` }, report([`${name}/index.js`])],
    },
  ])(request);
};

test('ten launches at once all succeed, and land one at a time', async () => {
  const rig = await testRig(addNamedFile);
  const names = Array.from({ length: 10 }, (_, index) => `part${index}`);
  const started = await Promise.all(
    names.map((name, index) =>
      rig.start(index % 2 ? 'codex' : 'claude', `Add ${name}`, '--scope', `${name}/**`, '--check', 'true'),
    ),
  );
  expect(new Set(started.map(({ seat }) => seat)).size).toBe(10);
  await rig.until(({ tasks }) => tasks.every(({ phase }) => phase === 'committed'));

  await Promise.all(started.map(({ task }) => rig.json('land', task)));
  for (const name of names) expect(existsSync(join(rig.root, name, 'index.js'))).toBe(true);
  expect(rig.git('status', '--porcelain')).toBe('');
});

test("Codex's sandbox makes and removes nothing in the cache that seats share, where that would trip another's", async () => {
  const ask = { tool: 'ask', input: { question: 'Go on?' } };
  const rig = await testRig(
    script([
      { when: /answered/, steps: [{ shell: 'echo 1 > ran.txt' }, report(['ran.txt'])] },
      { when: /Your task/, steps: [ask] },
    ]),
  );
  const { task } = await rig.start('codex', 'Run a command', '--check', 'true');
  const { id } = await rig.decision('ask');
  const touched = [];
  const cache = watch(join(rig.places.cache, 'seats-cache'), (_, name) => touched.push(name));
  await rig.json('answer', id, 'Yes');
  await rig.phase(task, 'committed').finally(() => cache.close());
  expect(touched.filter((name) => name.startsWith('.'))).toEqual([]);
});

test('overlapping scopes are refused, unless one task waits for the other', async () => {
  const rig = await testRig(addNamedFile);
  const first = await rig.start('claude', 'Add partA', '--scope', 'part*/**');
  const refused = await rig.run(['start', 'Add partB', '--scope', 'partB']);
  expect([refused.exitCode, refused.stderr]).toEqual([2, expect.stringContaining(`--after ${first.task}`)]);

  const second = await rig.start('claude', 'Add partB', '--scope', 'partB', '--after', first.task);
  await rig.phase(first.task, 'committed');
  expect(existsSync(second.worktree)).toBe(false);
  await rig.json('land', first.task);
  const { commit } = await rig.wait(second.task);
  expect(rig.git('rev-parse', `${commit}^`)).toBe(rig.git('rev-parse', 'main'));
});

describe.each(['claude', 'codex'])('%s', (cli) => {
  test('each fallback cause moves on exactly once, for the seat and for the reviewer', async () => {
    const causes = ['authentication', 'model-missing', 'quota'];
    const rig = await testRig((request) => {
      const error = causes.find((cause) => request.model === `no-${cause}`);
      return error ? { error } : addNamedFile(request);
    });
    const list = [...causes.map((cause) => `${cli}:no-${cause}`), `${cli}:works`];
    rig.write({ 'pair-watch.settings.json': JSON.stringify({ implementer: { [cli]: list }, reviewer: list }) });
    const { task } = await rig.json('start', 'Add partA', '--check', 'true');

    expect(await rig.wait(task)).toMatchObject({ phase: 'committed' });
    for (const kind of ['chat', 'headless']) {
      const sessions = new Map(
        rig.model.requests
          .filter((request) => request.kind === kind)
          .map(({ session, model }) => [session, `${cli}:${model}`]),
      );
      expect([...sessions.values()]).toEqual(list);
    }
    const [seat] = (await rig.json('status')).seats;
    expect(seat).toMatchObject({ candidate: `${cli}:works`, candidateSource: 'pair-watch.settings.json' });
    expect(seat.tokens).toBeGreaterThan(0);
  });
});

test('a usage limit mid-task is one decision, and the next candidate takes over the worktree', async () => {
  const rig = await testRig((request) => {
    if (request.kind === 'headless') return approve(request);
    if (request.cli === 'claude') return [write('half.js', '1;\n'), { error: 'quota' }][Math.min(request.step, 1)];
    return [report(['half.js'])][request.step] ?? { say: 'Done.' };
  });
  const { task } = await rig.json('start', 'Do both halves', '--check', 'true');
  const quota = await rig.decision('quota');
  expect(quota.options).toEqual(['Wait for the reset', 'Hand over to codex', 'Retry now']);
  await rig.json('answer', quota.id, 'hand over');

  expect(await rig.wait(task)).toMatchObject({ phase: 'committed' });
  expect(rig.messages()[0]).toMatch(/Do both halves[\s\S]*An earlier session had this task/);
});

test('a silent seat is nudged once and then raised; one in a long command is left alone', async () => {
  const rig = await testRig((request) => {
    if (request.messages.join().includes('Hang')) return new Promise(() => {});
    return script([
      { when: /Your task/, steps: [{ shell: 'until [ -e go ]; do sleep 0.1; done; rm go' }, report([])] },
    ])(request);
  });
  rig.configure({ stallSeconds: 3 });
  const patient = await rig.start('claude', 'Run a long command');
  await rig.until(({ seats }) => seats[0].activity?.includes('until'));
  const hung = await rig.start('claude', 'Hang');

  const stalled = await rig.decision('stalled');
  expect(stalled).toMatchObject({ seat: hung.seat, detail: expect.stringContaining('Hang') });
  expect((await rig.json('status')).seats.map(({ status }) => status)).toEqual(['working', 'stalled']);
  expect(rig.journal().match(/"kind":"notice"/g)).toHaveLength(1);
  rig.write({ [join('..', patient.worktree.slice(rig.home.root.length), 'go')]: '' });
  await rig.phase(patient.task, 'answered');
});
