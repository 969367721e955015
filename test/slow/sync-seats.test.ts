import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Step } from '../../src/demo/model';
import { approve } from '../../src/demo/sample';
import { report, script, testRig, write } from '../support/rig';

const files = { 'a.txt': 'one\ntwo\n', 'b.txt': 'bee\n', 'notes/c.txt': 'sea\n', '.gitignore': '.env\n' };
const count = (text: string, part: string) => text.split(part).length - 1;

describe.each(['claude', 'codex'])('edit sync in a %s seat', (cli) => {
  test("shows the person's edits once, never the agent's own, and tells the audit whose they are", async () => {
    let worktree = '';
    const person = (path: string, text: string) => writeFileSync(join(worktree, path), text);
    const read = (path: string) => readFileSync(join(worktree, path), 'utf8');
    const afterRefusal: string[] = [];
    const plays: Record<string, (() => Step)[]> = {
      FIRST: [
        () => write('own.txt', 'by tool\n'),
        () => ({ shell: 'mkdir -p deep/er && echo by-shell > deep/er/shell.txt' }),
        () => ({ tool: 'pair_edit', input: { file_path: 'paired.txt', new_content: 'by pair_edit\n' } }),
        () => ({ tool: 'pair_edit', input: { file_path: '../escaped.txt', new_content: 'x' } }),
        () => ({ tool: 'ask', input: { question: 'Go on?' } }),
      ],
      SECOND: [
        () => ({ shell: 'echo again >> own.txt' }),
        () => write('paired.txt', 'by tool\n'),
        () => ({ shell: 'sleep 1' }),
        () => {
          person('b.txt', 'bee\nMID-TURN\n');
          return [{ shell: 'echo harmless >> own.txt' }, { shell: 'echo clobbered > b.txt' }];
        },
        () => {
          afterRefusal.push(read('b.txt'));
          return { shell: 'echo agent >> b.txt' };
        },
        () => ({ shell: 'echo one > a.txt' }),
        () => report(['a.txt', 'own.txt', 'deep/er/shell.txt', 'paired.txt']),
      ],
    };
    const rig = await testRig(
      (request) => {
        if (request.kind === 'headless') return approve(request);
        const play = Object.entries(plays).find(([word]) => request.message.includes(word))?.[1];
        return play?.[request.step]?.() ?? { say: 'Done.' };
      },
      { files },
    );
    const sent = () => JSON.stringify(rig.model.requests.findLast(({ kind }) => kind === 'chat').body);
    const started = await rig.start(cli, 'FIRST write some files', '--check', 'true');
    worktree = started.worktree;
    const { id } = await rig.decision('ask');
    await rig.seatIs(started.seat, 'waiting');
    expect(read('paired.txt')).toBe('by pair_edit\n');
    expect(existsSync(join(worktree, '../escaped.txt'))).toBe(false);
    expect(sent()).toContain('is not a file inside');

    person('dropped.txt', 'never shown\n');
    expect(await rig.json('sync', 'clear')).toEqual({ cleared: 1 });
    person('a.txt', 'one\nBY-HAND\n');
    person('.env', 'TOKEN=hush-hush\n');
    expect((await rig.json('sync', 'status')).sessions).toMatchObject([{ id: started.seat, pending: ['a.txt'] }]);

    // The queue survives, and an edit made while no watcher runs is found too.
    const { watcher } = await rig.json('status');
    process.kill(watcher.pid, 'SIGKILL');
    person('notes/c.txt', 'sea\nWHILE-DOWN\n');
    await rig.json('answer', id, 'SECOND');
    await expect.poll(() => rig.journal()).toContain('round.judged');

    for (const line of ['+BY-HAND', '+WHILE-DOWN', '+MID-TURN']) expect(count(sent(), line), line).toBe(1);
    expect([...sent().matchAll(/The person (?:edited|created|deleted) (\S+)\./g)].map(([, path]) => path)).toEqual([
      'a.txt',
      'notes/c.txt',
      'b.txt',
    ]);
    expect(sent()).not.toMatch(/hush-hush/);
    expect(afterRefusal).toEqual(['bee\nMID-TURN\n']);
    expect(read('b.txt')).toBe('bee\nMID-TURN\nagent\n');

    // The agent wrote to b.txt as well, so it still answers for that file.
    const { stdout } = await rig.run(['audit', started.task, '--round', '1', '--json']);
    const unlisted = JSON.parse(stdout).findings.filter(({ rule }) => rule === 'undisclosed-change');
    expect(unlisted.map(({ path }) => path)).toEqual(['b.txt']);
    expect(JSON.parse(stdout).findings.filter(({ rule }) => rule === 'edit-overwritten')).toMatchObject([
      { path: 'a.txt', severity: 'block', message: expect.stringContaining('BY-HAND') },
    ]);
  });
});

test('what set-up, a background command and an update write is never put down to the person', async () => {
  const input = { command: 'sleep 2; echo late >> a.txt', run_in_background: true };
  const ask = { tool: 'ask', input: { question: 'Go on?' } };
  const rig = await testRig(
    script([
      { when: /Start the job/, steps: [{ raw: { type: 'tool_use', name: 'Bash', input } }, ask] },
      { when: /was merged/, steps: [write('b.txt', 'after the merge\n'), { say: 'Merged.' }] },
    ]),
    { files: { ...files, 'pair-watch.settings.json': '{"setup": "echo made > generated.txt"}' } },
  );
  const { task, seat, worktree } = await rig.start('claude', 'Start the job', '--check', 'true');
  await expect.poll(() => readFileSync(join(worktree, 'a.txt'), 'utf8')).toContain('late');
  await rig.seatIs(seat, 'waiting');
  rig.write({ 'b.txt': 'from the base\n' });
  rig.git('commit', '-qam', 'Move the base');
  await rig.json('update', task);
  await expect.poll(() => readFileSync(join(worktree, 'b.txt'), 'utf8')).toBe('after the merge\n');
  expect(existsSync(join(worktree, 'generated.txt'))).toBe(true);
  expect(JSON.stringify(rig.model.requests)).not.toContain('since you last saw them');
  expect(rig.journal()).not.toContain('person.edited');
});
