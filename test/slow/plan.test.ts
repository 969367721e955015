import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { report, script, testRig, write } from '../support/rig';
import { committed, edits, gitIn, read, settings, toolResults } from '../support/tasks';

const files = { 'notes.txt': 'one\n', ...settings({ checks: ['true'] }) };
const plan = (text: string) => ({ tool: 'plan', input: { plan: text } });

test.each(['claude', 'codex'])(
  '%s writes nothing until its plan is approved, and is reviewed against it',
  async (cli) => {
    const rig = await testRig(
      script([
        {
          when: /approved your plan, with/,
          steps: [write('notes.txt', 'two\n'), { shell: 'echo more > more.txt' }, report(['notes.txt', 'more.txt'])],
        },
        { when: /has not approved your plan/, steps: [report([], { summary: '# Second plan\nRewrite the notes.' })] },
        {
          when: /wants a plan first/,
          steps: [
            write('early.txt', 'x\n'),
            { shell: `node -e 'fs.writeFileSync("shell.txt", "x")'; echo "read $(cat notes.txt)"` },
            { tool: 'pair_edit', input: { file_path: 'paired.txt', new_content: 'x' } },
            plan('First plan'),
          ],
        },
      ]),
      { files },
    );
    const { task, worktree } = await rig.start(cli, 'Change the notes', '--plan');
    const first = await rig.decision('plan');
    expect(first.detail).toBe('First plan');
    expect(toolResults(rig)).toContain('read one');
    expect((await rig.run(['answer', first.id, 'Approve'], { env: { ...rig.env, CLAUDECODE: '1' } })).exitCode).toBe(2);

    await rig.json('answer', first.id, 'Say which file');
    const second = await rig.until(({ decisions }) =>
      decisions.find(({ id, kind }) => kind === 'plan' && id !== first.id),
    );
    expect(rig.messages().join()).toContain('Say which file');
    expect(gitIn(rig, worktree, 'status', '--porcelain', '--ignored')).toBe('');

    await rig.json('answer', second.id, '--choice', 'approve', 'Add more.txt too');
    const { commit, contractFile } = await committed(rig, task);
    expect(rig.git('show', '--format=', '--name-only', commit)).toBe('more.txt\nnotes.txt');
    expect(read(contractFile)).toContain('## Approved plan\n\n> # Second plan');
    expect(rig.reviews()[0].message).toMatch(
      /plan that the person approved[^<]*<plan-\w+>\n# Second plan[^<]*more.txt too/,
    );
  },
);

test('a goal that asks for a plan holds the seat, and a plan that is only printed reaches the person', async () => {
  const rig = await testRig(
    script([
      edits(/approved your plan\./, { 'new.txt': 'new\n' }),
      { when: /Show me a plan first/, steps: [{ shell: 'touch new.txt' }, { say: 'I would add new.txt. Shall I?' }] },
    ]),
    { files },
  );
  rig.configure({ confinement: 'off' });
  const { task, worktree, notes } = await rig.start('codex', 'Add a file. Show me a plan first.');
  expect(notes.join()).toContain('nothing is written until you approve');
  const { id, detail } = await rig.decision('plan');
  expect(detail).toBe('I would add new.txt. Shall I?');
  expect(existsSync(join(worktree, 'new.txt'))).toBe(false);
  expect(rig.journal()).not.toContain('"reminder"');
  await rig.json('answer', id, 'yes');
  await committed(rig, task);
});
