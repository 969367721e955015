import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/repository';
import { script, testRig } from '../support/rig';
import { committed, edits, read, settings, toolResults } from '../support/tasks';

const files = { 'notes.txt': 'one\n', 'mine.txt': 'one\n', ...settings({ checks: ['true'] }) };

test('uncommitted work is left out by name, and landing never overwrites it', async () => {
  const rig = await testRig(script([edits(/Your task/, { 'notes.txt': 'seat\n', 'new.txt': 'seat\n' })]), { files });
  rig.write({ 'mine.txt': 'half done\n' });
  const { task, worktree, notes } = await rig.start('claude', 'Change the notes');
  expect(notes.join()).toMatch(/mine\.txt.*--include-changes/);
  expect(read(worktree, 'mine.txt')).toBe('one\n');
  await committed(rig, task);

  for (const [name, before] of [
    ['notes.txt', 'one\n'],
    ['new.txt', null],
  ]) {
    rig.write({ [name]: 'person\n' });
    expect(await rig.run(['land', task])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(name) });
    expect(read(rig.root, name)).toBe('person\n');
    rig.write({ [name]: before });
  }
  await rig.json('land', task);
  expect([read(rig.root, 'notes.txt'), read(rig.root, 'mine.txt')]).toEqual(['seat\n', 'half done\n']);
});

test('included changes leave the checkout alone, and land over it only as they were handed over', async () => {
  const rig = await testRig(script([edits(/Your task/, { 'notes.txt': 'finished\n' })]), { files });
  rig.write({ 'notes.txt': 'begun\n', 'new.txt': 'begun\n', 'mine.txt': null });
  const status = rig.git('status', '--porcelain');
  const { task } = await rig.start('codex', 'Finish the notes', '--include-changes');
  await committed(rig, task);
  expect(rig.git('status', '--porcelain')).toBe(status);

  rig.write({ 'new.txt': 'went on\n' });
  expect((await rig.run(['land', task])).exitCode).toBe(1);
  expect([read(rig.root, 'new.txt'), rig.git('status', '--porcelain')]).toEqual(['went on\n', status]);
  rig.write({ 'new.txt': 'begun\n' });
  await rig.json('land', task);
  expect([read(rig.root, 'notes.txt'), rig.git('status', '--porcelain')]).toEqual(['finished\n', '']);
  expect(existsSync(join(rig.root, 'mine.txt'))).toBe(false);
});

const MCP_SERVER = `require('node:readline').createInterface(process.stdin).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'stock', version: '1' } },
    'tools/list': { tools: [{ name: 'count_stock', inputSchema: { type: 'object' } }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: result ?? {} }));
});
`;
const SKILL = '---\nname: restock\ndescription: Restocks the shelves\n---\nRestock.\n';

test.for(['claude', 'codex'])("a %s seat has the user's untracked set-up, and none of it is committed", async (cli) => {
  const turn = edits(/Your task/, { 'notes.txt': 'two\n' });
  const play = script([{ ...turn, steps: [{ shell: 'echo "shop=$SHOP"' }, ...turn.steps] }]);
  const rig = await testRig(play, { files: { ...files, '.gitignore': '.claude/skills\n' } });
  const { home } = rig.home;
  const server = { command: process.execPath, args: [join(home, 'stock.cjs')] };
  const claude = JSON.parse(read(home, '.claude.json'));
  claude.projects[rig.root].mcpServers = { stock: server };
  writeFiles(home, { 'stock.cjs': MCP_SERVER, '.claude.json': JSON.stringify(claude) });
  rig.write({
    'CLAUDE.local.md': 'Prices are in groats.\n',
    'AGENTS.override.md': 'Prices are in groats.\n',
    '.claude/settings.local.json': '{"env":{"SHOP":"corner"}}',
    '.claude/skills/restock/SKILL.md': SKILL,
    '.agents/skills/restock/SKILL.md': SKILL,
    '.codex/config.toml': stringify({
      mcp_servers: { stock: server },
      shell_environment_policy: { set: { SHOP: 'corner' } },
    }),
  });
  expect((await rig.run(['doctor'])).stdout).toMatch(/copy of.*\.claude\/skills.*CLAUDE\.local\.md/);
  const { task } = await rig.start(cli, 'Change the notes');
  const { commit } = await committed(rig, task);
  const told = JSON.stringify(rig.model.requests.filter(({ kind }) => kind === 'chat').map(({ body }) => body));
  expect(['groats', 'restock', 'mcp__stock'].filter((text) => !told.includes(text))).toEqual([]);
  expect(toolResults(rig)).toContain('shop=corner');
  expect(rig.git('diff', '--name-only', 'main', commit)).toBe('notes.txt');
  await rig.json('retire', task);
  expect(readdirSync(rig.places.trash)).toEqual([]);
});
