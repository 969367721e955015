import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import type { ToolCall } from '../../src/agents/agent';
import { AT_LATER_WRITE } from '../../src/watcher/workflows/sync/notice';
import { pairEdit } from '../../src/watcher/workflows/sync/pair-edit';
import { SyncSession } from '../../src/watcher/workflows/sync/session';
import { Tracker } from '../../src/watcher/workflows/sync/tracker';
import { writeFiles } from '../support/repository';

async function synced(settings = {}) {
  const top = realpathSync(mkdtempSync(join(tmpdir(), 'sync-')));
  const cwd = join(top, 'repo');
  const env = { PATH: process.env.PATH, HOME: top };
  const put = (files) => writeFiles(cwd, files);
  const file = (path: string) => join(cwd, path);
  put({ 'a.txt': 'one\n', 'b.txt': 'two\n', 'lib/c.txt': 'three\n', '.gitignore': 'secret.txt\nout/\n' });
  const sh = (line: string) => execaSync('sh', ['-c', line], { cwd, env, extendEnv: false });
  sh('git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm first');
  const tracker = new Tracker({
    git: { cwd, env },
    store: join(top, 'store'),
    listings: new Map(),
    base: 'HEAD',
    ignore: ['*.log', 'scratch/'],
    debounceMs: 100,
    epoch: () => '',
    agentActedSince: async () => false,
    failed: (error) => expect.soft(error).toBeUndefined(),
  });
  onTestFinished(() => tracker.close().then(() => rmSync(top, { recursive: true })));
  const model = { hasReplied: true };
  const session = new SyncSession(tracker, 'one', { settings, user: {}, own: {} }, async () => model.hasReplied);
  await session.beforePrompt();
  const edit = (path: string): ToolCall => ({ id: path, kind: 'edit', label: path, paths: [file(path)] });
  /** Runs `act` as an agent's shell command. */
  const command = async (act: () => unknown) => {
    const call: ToolCall = { id: 'shell', kind: 'shell', label: 'make', paths: [] };
    expect(await session.beforeTool(call)).toBeUndefined();
    await act();
    await tracker.authors.end('one', call);
  };
  const listed = async () => (await session.beforePrompt())?.match(/^- The person.*/gm)?.sort() ?? [];
  return { top, cwd, put, file, sh, tracker, session, edit, command, listed, model };
}

test('follows atomic saves, renames, deletions and folders, and names binary files', async () => {
  const { put, file, sh, listed } = await synced();
  put({ 'a.txt.new': 'uno\n', 'logo.png': 'PNG\0\0', 'new/deep/d.txt': 'four\n' });
  renameSync(file('a.txt.new'), file('a.txt'));
  sh('rm b.txt && mv lib pkg');
  expect(await listed()).toEqual([
    '- The person created logo.png. It is binary or too large to show.',
    '- The person created new/deep/d.txt.',
    '- The person deleted b.txt.',
    '- The person edited a.txt.',
    '- The person renamed lib/c.txt to pkg/c.txt.',
  ]);
  put({ 'pkg/c.txt': 'tres\n', 'new/deep/d.txt': 'cuatro\n' });
  expect(await listed()).toEqual(['- The person edited new/deep/d.txt.', '- The person edited pkg/c.txt.']);
  expect(await listed()).toEqual([]);
});

test('says nothing of ignored files, of an edit that was undone, or of what a link points to', async () => {
  const { top, put, file, tracker, session } = await synced();
  put({
    'secret.txt': 'x',
    'out/x': 'x',
    '.env': 'x',
    '.a.txt.swp': 'x',
    'a.txt~': 'x',
    'lib/x.log': 'x',
    'scratch/x': 'x',
  });
  put({ 'a.txt': 'changed\n', 'b.txt': '\uFEFFtwo\r\n' });
  await tracker.setBuffer('secret.txt', 'typed');
  put({ 'a.txt': 'one\n' });
  expect(await session.beforePrompt()).toBeUndefined();
  writeFileSync(join(top, 'key'), 'PRIVATE');
  symlinkSync(join(top, 'key'), file('link'));
  expect(await session.beforePrompt()).not.toContain('PRIVATE');
});

test('cuts a long diff and says so, and keeps a queue for each session', async () => {
  const { put, tracker, session } = await synced({ maxDiffLines: 10 });
  const other = new SyncSession(tracker, 'other', { settings: {}, user: {}, own: {} });
  await other.beforePrompt();
  put({ 'long.txt': Array.from({ length: 30 }, (_, line) => `line ${line}\n`).join('') });
  const notice = await session.beforePrompt();
  expect(notice).toContain('truncated: 21 more lines');
  expect(notice.match(/^\+line/gm)).toHaveLength(9);
  expect((await other.beforePrompt()).match(/^\+line/gm)).toHaveLength(30);
});

test("never takes the agent's command, or what it left running, or the watcher, for the person", async () => {
  const { cwd, put, tracker, session, edit, command } = await synced();
  await command(() => put({ 'a.txt': 'agent\n', 'made/by/agent.txt': 'agent\n' }));
  await tracker.authors.followWatcher(() => true, 'watcher');
  put({ 'lib/c.txt': 'merged\n' });
  await tracker.authors.followWatcher(() => false, 'watcher');
  let child: ReturnType<typeof spawn>;
  await command(() => {
    child = spawn('sh', ['-c', 'read go; echo late > b.txt'], { cwd });
  });
  child.stdin.end('\n');
  await once(child, 'exit');
  expect(await session.beforePrompt()).toBeUndefined();
  expect(await session.beforeTool(edit('b.txt'))).toBeUndefined();
  await tracker.authors.endTurn('one');

  await expect.poll(() => tracker.authors.background.size).toBe(0);
  put({ 'a.txt': 'agent\nperson\n' });
  expect(await session.beforePrompt()).toContain('@@ -1,1 +1,2 @@\n agent\n+person\n');
});

test('shows unsaved text once, knows its save even during a command, and takes it back when it is discarded', async () => {
  const { put, tracker, session, edit, command, listed } = await synced();
  await tracker.setBuffer('a.txt', 'one\ntyped\n');
  expect(await session.beforeTool(edit('a.txt'))).toMatch(/not saved yet.*\+typed/s);
  put({ 'a.txt': 'one\ntyped\n' });
  await tracker.setBuffer('a.txt', undefined);
  expect(await listed()).toEqual([]);

  await command(async () => {
    await tracker.setBuffer('b.txt', 'dos\n');
    put({ 'b.txt': 'dos\n' });
  });
  expect(await listed()).toEqual(['- The person edited b.txt.']);

  await tracker.setBuffer('b.txt', 'dos\nmaybe\n');
  await session.beforePrompt();
  await tracker.setBuffer('b.txt', undefined);
  expect(await session.beforePrompt()).toContain('\n-maybe');
});

test('a refusal holds the file against the rest of its reply, until the model has read it', async () => {
  const { put, session, edit, model } = await synced();
  const shell = { id: 'shell', kind: 'shell', label: 'make', paths: [] };
  model.hasReplied = false;
  put({ 'a.txt': 'person\n' });
  expect(await session.beforeTool(edit('b.txt'))).toContain('+person');
  const rest = await Promise.all([edit('a.txt'), shell, edit('lib/c.txt')].map((call) => session.beforeTool(call)));
  expect(rest).toEqual([AT_LATER_WRITE, AT_LATER_WRITE, undefined]);
  model.hasReplied = true;
  expect(await session.beforeTool(edit('a.txt'))).toBeUndefined();
});

test("a long command, or one from before a restart, stops no call unless an editor's file shows who wrote", async () => {
  const { put, tracker, session, edit } = await synced();
  tracker.authors.assumeWorking('one');
  put({ 'a.txt': 'late\n', '.b.txt.swp': 'x' });
  put({ 'b.txt': 'person\n' });
  const notice = await session.beforeTool(edit('a.txt'));
  expect(notice).toContain('The person edited b.txt');
  expect(notice).not.toContain('a.txt');
  expect(await session.beforeTool(edit('a.txt'))).toBeUndefined();
});

test('someone who keeps typing stops only the writes to that file', async () => {
  const { put, session, edit } = await synced();
  put({ 'a.txt': '1\n' });
  expect(await session.beforeTool(edit('b.txt'))).toContain('+1');
  put({ 'a.txt': '12\n' });
  expect(await session.beforeTool(edit('b.txt'))).toBeUndefined();
  expect(await session.beforeTool(edit('a.txt'))).toContain('+12');
});

test('pair_edit writes only ordinary files inside the folder, and not over an unseen edit', async () => {
  const { top, put, file, session, listed } = await synced();
  const write = (file_path: string) =>
    pairEdit(session, { file_path, new_content: 'agent\n' }, (call) => session.beforeTool(call));
  mkdirSync(join(top, 'outside'));
  symlinkSync(join(top, 'outside'), file('door'));
  symlinkSync(join(top, 'outside/new'), file('dangling'));
  await listed();
  for (const path of ['../x', 'door/x', '.']) await expect(write(path)).rejects.toThrow('not a file inside');
  for (const path of ['.git/config', '.claude/settings.json']) await expect(write(path)).rejects.toThrow('configures');
  await expect(write('dangling')).rejects.toThrow('was not written');
  put({ 'a.txt': 'person\n' });
  await expect(write('a.txt')).rejects.toThrow('+person');
  expect(readFileSync(file('a.txt'), 'utf8')).toBe('person\n');
  await write('a.txt');
  await write('fresh/dir/e.txt');
  expect(readFileSync(file('a.txt'), 'utf8')).toBe('agent\n');
  expect(await listed()).toEqual([]);
});
