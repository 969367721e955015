import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { chatTool, installPlugin, openChat } from '../support/chat';
import { rigGitHub } from '../support/github';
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

test("Claude Code's own plan joins the contract too", async () => {
  const call = (name: string) => ({ raw: { type: 'tool_use', name, input: {} } });
  const play = (request) => {
    const file = /\/[^\s"\\]+\/plans\/[\w-]+\.md/.exec(JSON.stringify(request.body))?.[0];
    const planning = [call('EnterPlanMode'), write(file, 'Add own.txt'), call('ExitPlanMode')];
    return script([{ when: /Think it over/, steps: [...planning, write('own.txt', 'own\n'), report(['own.txt'])] }])(
      request,
    );
  };
  const rig = await testRig(play, { files });
  const { task } = await rig.start('claude', 'Think it over');
  await rig.json('answer', (await rig.decision('plan')).id, 'Approve');
  await committed(rig, task);
  expect(rig.reviews()[0].message).toMatch(/<plan-\w+>\nAdd own.txt/);
});

test("a lead starts from a long issue, and passes on the person's approval and none of its own", async () => {
  const tool = (name: string, input?: object) => chatTool('claude', name, input);
  const relay = tool('relay', { decision: 'd1', quote: 'Approve' });
  const start = tool('start', { issue: '1', plan: false, branch: 'led', attach: ['notes.txt'], reviewer: 'claude' });
  const request = 'Take issue 1, and show me a plan first';
  const rig = await testRig(
    script([
      edits(/approved your plan\./, { 'led.txt': 'led\n' }),
      { when: /wants a plan first/, steps: [plan('Add led.txt')] },
      { when: /has decision d1/, steps: [tool('pending'), relay] },
      { when: /^d1: Approve/, steps: [relay] },
      { when: /Take issue 1/, steps: [tool('lead', { request }), start] },
    ]),
    { files },
  );
  (await rigGitHub(rig)).add({ body: `${'A long account. '.repeat(1500)}THE END` });
  await installPlugin(rig, '--cli', 'claude');
  const chat = await openChat(rig, 'claude');
  await chat.type(`/pair-watch ${request}`);
  await expect.poll(() => toolResults(rig)).toMatch(/Add led.txt.*has not typed that/s);
  const brief = rig.model.requests.find(({ message }) => message.includes('wants a plan first')).message;
  expect(brief).toMatch(/attachments\/notes.txt.*THE END/s);

  await chat.type('d1: Approve');
  await rig.phase('1-a-title', 'committed');
  expect(rig.git('diff', '--name-only', 'main', 'led')).toBe('led.txt');
});
