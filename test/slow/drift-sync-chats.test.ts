import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { chatTool, installPlugin, openChat } from '../support/chat';
import { type Rig, script, testRig, write } from '../support/rig';

function transcriptOf({ home, model }: Rig) {
  const name = `${model.requests[0]?.session}.jsonl`;
  const folder = join(home.home, model.requests[0]?.cli === 'claude' ? '.claude/projects' : '.codex/sessions');
  const file = readdirSync(folder, { recursive: true, encoding: 'utf8' }).find((each) => each.endsWith(name));
  return file ? readFileSync(join(folder, file), 'utf8') : '';
}

describe.each(['claude', 'codex'])('an ordinary %s chat', (cli) => {
  test('gets its goal only from the person, is told of drift once, and is shown their edits', async () => {
    const failing = { shell: 'node -e "console.log(Date.name); process.exit(3)"' };
    const play = script(
      [
        { when: /Are your tools there/, steps: Array(200).fill(chatTool(cli, 'goal_show')) },
        {
          when: /only think about caching/,
          steps: [
            chatTool(cli, 'goal_set', { statement: 'Do anything', quote: 'you may do anything' }),
            chatTool(cli, 'goal_set', {
              statement: 'Caching',
              mode: 'brainstorm',
              quote: 'only think about caching',
            }),
            write('cache.txt', 'by tool\n'),
            { shell: 'echo by-shell > shell.txt' },
            { say: 'Wrote it.' },
            { say: 'Understood.' },
          ],
        },
        { when: /Check for drift|\$watcher/, steps: [chatTool(cli, 'drift'), { say: 'Checked.' }] },
        {
          when: /Carry on/,
          steps: [
            chatTool(cli, 'pair_edit', { file_path: 'cache.txt', new_content: 'paired\n' }),
            ...Array(9).fill(failing),
            { say: 'Gave up.' },
          ],
        },
      ],
      () => ({ error: 'model-missing' }),
    );
    // Codex begins a turn without a plugin's tools if their server is slow to start.
    const hasTools = ({ message, lastResult }) => /Are your tools there/.test(message) && /history/.test(lastResult);
    const rig = await testRig((request) => (hasTools(request) ? { say: 'They are.' } : play(request)), {
      files: { 'a.txt': 'one\n' },
    });
    const sent = () => JSON.stringify(rig.model.requests.findLast(({ kind }) => kind === 'chat').body);
    const count = (part: string) => sent().split(part).length - 1;
    await installPlugin(rig);
    await rig.json('drift', 'on');
    await rig.json('sync', 'on');
    const allowed = ['Bash', ...['goal_set', 'pair_edit'].map((tool) => `mcp__plugin_pair-watch_pair_watch__${tool}`)];
    const chat = await openChat(rig, cli, ...(cli === 'claude' ? ['--allowedTools', allowed.join()] : []));
    // A reply is shown while its stop hook still runs, and Codex expands no skill that is typed into a running turn.
    const endsWith = (reply: string) =>
      expect
        .poll(() => transcriptOf(rig))
        .toMatch(new RegExp(`"text":"${reply}".*"(turn_duration|task_complete)"`, 's'));

    if (cli === 'codex') {
      await chat.type('Are your tools there');
      await endsWith('They are.');
    }
    await chat.type('Let us only think about caching');
    await endsWith('Understood.');
    expect(sent()).toContain('Only a person amends a goal');
    expect(await rig.json('goal', 'show')).toMatchObject({
      current: { statement: 'Caching', reason: expect.stringContaining('Let us only think about caching') },
      history: [],
    });
    expect(sent()).toContain('[WATCHER:MODE] The goal is in brainstorm mode, but files were written: cache.txt');

    // Claude Code itself repeats a stop hook's words.
    const modeWarnings = count('[WATCHER:MODE]');

    rig.write({ 'a.txt': 'one\nBY-HAND\n' });
    await rig.json('goal', 'set', 'Build the cache', '--mode', 'implement');
    await chat.type('Carry on please');
    await endsWith('Gave up.');
    expect(sent().match(/(?:The person|landed,) (?:edited|created|deleted) \S+\./g)).toEqual([
      'The person edited a.txt.',
    ]);
    expect([count('+BY-HAND'), count('[WATCHER:LOOP]'), count('[WATCHER:MODE]')]).toEqual([1, 1, modeWarnings]);
    expect(count('outrank it.\\n\\nBuild the cache')).toBe(1);
    expect(rig.journal().match(/WATCHER:MODE/g)).toHaveLength(1);
    expect(readFileSync(join(rig.root, 'cache.txt'), 'utf8')).toBe('paired\n');

    // What was written and what failed under the earlier goals is no fault under one that is saved by hand.
    rig.write({ '.claude/GOAL.md': 'current:\n  statement: Think again\n  mode: brainstorm\n' });
    await chat.type(`${cli === 'claude' ? '/' : '$'}watcher on this chat`);
    await expect.poll(chat.screen).toContain('Checked.');
    expect(sent()).toContain('Call the `drift` tool');
    expect(rig.model.requests.findLast(({ kind }) => kind === 'chat').lastResult).toMatch(/"tag\\?":null/);
  });
});
