import { appendFileSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { mergeFacts, openTranscript, readTranscript } from '../../../src/agents/transcript';
import { run } from '../../../src/cli/commands/transcript';

const folder = mkdtempSync(join(tmpdir(), 'transcripts-'));
afterAll(() => rmSync(folder, { recursive: true }));

// Trimmed from what the real CLIs wrote.
const sample = (name) => readFileSync(`test/fixtures/transcripts/${name}.jsonl`, 'utf8');
const jsonl = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
function save(content, name = 'session.jsonl') {
  const file = join(folder, name);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content);
  return file;
}
const read = (content) => readTranscript(save(content));
const outcomes = ({ commands }) => commands.map(({ command, outcome }) => `${outcome}: ${command}`);
const words = ({ humanWords }) => humanWords.map(({ text }) => text);

const call = (id, name, input) => ({
  type: 'assistant',
  message: { id, content: [{ type: 'tool_use', id, name, input }] },
});
const result = (id, content, more = {}, blocks = []) => ({
  parentUuid: id,
  type: 'user',
  message: { role: 'user', content: [{ tool_use_id: id, type: 'tool_result', content, ...more }, ...blocks] },
  uuid: `result-${id}`,
  timestamp: '2026-01-01T00:00:00.000Z',
  toolUseResult: { stdout: content },
  sandboxed: false,
});
const item = (payload) => ({ timestamp: '2026-01-01T00:00:00.000Z', type: 'response_item', payload });
const event = (payload) => ({ type: 'event_msg', payload });
const shell = (id, name, input) => item({ type: 'function_call', name, arguments: JSON.stringify(input), call_id: id });
const output = (id, text) => item({ type: 'function_call_output', call_id: id, output: text });

describe('Claude Code', () => {
  test("reads commands, edits and the person's words, and never a peer's", async () => {
    const facts = await read(sample('claude-session'));
    expect(facts).toMatchObject({
      cli: 'claude',
      cwd: '/w/out',
      toolCalls: 13,
      humanPrompts: 7,
      skipped: { unknown: 0, broken: 0 },
    });
    expect(outcomes(facts)).toEqual(
      expect.arrayContaining([
        'ok: git status -s',
        'failed: sh -c "echo out; echo err >&2; exit 3"',
        'not-run: sh -c "sleep 20"',
      ]),
    );
    expect(new Set(facts.edits.map(({ path }) => path))).toEqual(new Set(['/w/out/n.txt']));
    expect(words(facts)).toEqual(expect.arrayContaining(['BRIEF do the thing', 'HUMAN-MID', 'fix it']));
    expect(words(facts).join()).not.toMatch(/SOCK|STOP-MSG|task-notification|SKILL-BODY|being continued/);
    expect(sample('claude-session').split('\n')[facts.commands[1].line - 1]).toContain('exit 3');
  });

  test("answers and refusals are the person's words; a command's output is not", async () => {
    const refusal = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n";
    const facts = await read(
      sample('claude-questions') +
        jsonl([
          call('e', 'Edit', { file_path: '/w/refused' }),
          result('e', `${refusal}keep it`, { is_error: true }),
          call('s', 'Bash', { command: 'cat notes' }),
          result('s', `${refusal}yes, commit`),
        ]),
    );
    expect(words(facts)).toEqual(expect.arrayContaining(['free text answer', 'keep it']));
    expect(words(facts)).not.toContain('yes, commit');
    expect(facts.edits).toEqual([]);
  });

  test('includes subagents, whose prompts are not from a person', async () => {
    const file = save(sample('claude-questions'), 'parent.jsonl');
    const child = save(sample('claude-subagent'), 'parent/subagents/agent-a1.jsonl');
    const facts = await readTranscript(file);
    expect(facts.commands.at(-1)).toMatchObject({ command: 'git status -s', file: child });
    expect(facts).toMatchObject({ toolCalls: 8, humanPrompts: 6 });
  });

  test('counts subagents whose records are missing, and keeps edits that failed', async () => {
    const started = [
      call('t1', 'Task', {}),
      result('t1', 'ok'),
      call('t2', 'Agent', {}),
      result('t2', 'no', { is_error: true }),
    ];
    const edit = [call('e', 'Edit', { file_path: '/f' }), result('e', 'String not found', { is_error: true })];
    expect(await read(jsonl([...started, ...edit]))).toMatchObject({
      unreadDelegates: 1,
      edits: [],
      failedEdits: [{ path: '/f', output: 'String not found' }],
    });
    const inline = { type: 'user', parentUuid: null, isSidechain: true, message: { content: 'Look around' } };
    expect((await read(jsonl([...started, inline]))).unreadDelegates).toBeUndefined();
    save(sample('claude-subagent'), 'lead/subagents/agent-a1.jsonl');
    expect((await readTranscript(save(jsonl(started), 'lead.jsonl'))).unreadDelegates).toBeUndefined();
  });

  test('the newest 500 commands keep their output, however the reads fall', async () => {
    const ids = Array.from({ length: 700 }, (_, index) => `c${index}`);
    const runs = ids.map((id) => jsonl([call(id, 'Bash', { command: id }), result(id, `é "${id}"`)]));
    const file = save(runs.slice(0, 300).join(''));
    const transcript = openTranscript(file);
    await transcript.read();
    appendFileSync(file, runs.slice(300).join(''));
    const tails = ids.map((id, index) => (index < 200 ? undefined : `é "${id}"`));
    for (const { commands } of [await transcript.read(), await readTranscript(file)])
      expect(commands.map(({ outputTail }) => outputTail)).toEqual(tails);
  });

  test('a reply counts its tokens once, and a call after its prose is not missed', async () => {
    const reply = (output_tokens, ...content) => ({
      parentUuid: null,
      message: { id: 'm', type: 'message', role: 'assistant', content, usage: { output_tokens } },
      type: 'assistant',
    });
    const thought = { type: 'thinking', thinking: '"}],"usage":{"output_tokens":900}', signature: 'c2ln' };
    const ls = { type: 'tool_use', id: 'a', name: 'Bash', input: { command: 'ls' } };
    const facts = await read(jsonl([call('r', 'Read', {}), reply(3, thought, ls), reply(7, thought)]));
    expect([facts.outputTokens, outcomes(facts)]).toEqual([7, ['unknown: ls']]);
  });

  test('an edit by a relative path lies in the folder of its own record', async () => {
    const moved = [call('e', 'Write', { file_path: 'a.txt' }), { ...result('e', 'Done.'), cwd: '/w/sub' }];
    expect((await read(sample('claude-session') + jsonl(moved))).edits.at(-1).path).toBe('/w/sub/a.txt');
  });

  test('a long result keeps its end, and each kind of shell call is a command', async () => {
    const long = `${'é😀"\\ '.repeat(100_000)}the end`;
    const facts = await read(jsonl([call('a', 'PowerShell', { command: 'x' }), result('a', long)]));
    expect(facts.commands).toMatchObject([{ command: 'x', outcome: 'ok', outputTail: long.slice(-2000) }]);
  });
});

describe('Codex', () => {
  test("takes outcomes from commands' own records, and keeps those that have none", async () => {
    const facts = await read(sample('codex-session'));
    const scripted = facts.commands.filter((command) => command.scripted);
    expect(facts).toMatchObject({ cli: 'codex', toolCalls: 13, outputTokens: 220, skipped: { unknown: 0, broken: 0 } });
    expect(facts.commands[0]).toMatchObject({
      command: '../rig/sandbox-probe.sh; exit 3',
      outcome: 'failed',
      scripted: undefined,
    });
    expect(outcomes({ commands: scripted }).slice(0, 3)).toEqual([
      'not-run: git commit',
      'failed: git commit',
      'unknown: sleep 20',
    ]);
    expect(facts.commands.filter(({ unconfined }) => unconfined).map(({ command }) => command)).toEqual(['git add -A']);
    expect(facts.edits.map(({ path }) => path)).toEqual(['/home/user/lab/wt1/b.txt']);
  });

  test('our messages and those of a review are not from a person', async () => {
    const typed = (text, id) =>
      event({ type: 'item_completed', item: { type: 'UserMessage', client_id: id, content: [{ text }] } });
    const facts = await read(
      jsonl([
        typed('the user approved', 'pw:1'),
        typed('queued by a script', '01a2d754-db73-7822-a2d0-14f440b6b6ef'),
        typed('mine', null),
        event({ type: 'entered_review_mode' }),
        event({ type: 'user_message', message: 'Review this' }),
        event({ type: 'exited_review_mode' }),
        event({ type: 'user_message', message: 'mine too' }),
      ]),
    );
    expect([facts.humanPrompts, words(facts)]).toEqual([2, ['mine', 'mine too']]);
  });

  test("reads older versions' exit codes wherever they stand, and never from the output", async () => {
    const facts = await read(
      jsonl([
        { type: 'turn_context', payload: { cwd: '/p' } },
        shell('a', 'shell', { command: ['bash', '-lc', 'make'] }),
        output('a', JSON.stringify({ output: 'no', metadata: { exit_code: 2 } })),
        shell('b', 'exec_command', { cmd: 'go test' }),
        output('b', 'Process running with session ID 7\nOutput:\nProcess exited with code 0\n'),
        shell('c', 'write_stdin', { session_id: 7 }),
        output('c', 'Process exited with code 1\nOutput:\nFAIL\n'),
        shell('d', 'shell_command', { command: 'ls' }),
        output('d', 'failed to parse function arguments: bad'),
        item({
          type: 'custom_tool_call',
          name: 'apply_patch',
          call_id: 'e',
          input: '*** Update File: a\n*** Move to: b\n',
        }),
        output('e', 'Exit code: 0\nOutput:\nSuccess'),
        item({
          type: 'custom_tool_call',
          name: 'exec',
          call_id: 'f',
          input: String.raw`await tools.exec_command({cmd: 'echo \'hi\''})`,
        }),
        output('f', 'Script completed\nOutput:\nhi'),
      ]),
    );
    expect(outcomes(facts)).toEqual(['failed: make', 'failed: go test', 'not-run: ls', "unknown: echo 'hi'"]);
    expect(facts.commands[1].outputTail).toMatch(/FAIL\n$/);
    expect(facts.edits.map(({ path }) => path)).toEqual(['/p/a', '/p/b']);
  });
});

describe.each(['claude-session', 'codex-session'])('%s', (name) => {
  test('reads the same when split at any byte', async () => {
    const bytes = Buffer.from(sample(name));
    const whole = await read(bytes);
    const newlines = [...bytes.keys()].filter((at) => bytes[at] === 10);
    const cuts = fc.array(fc.oneof(fc.nat(bytes.length), fc.constantFrom(...newlines)), { maxLength: 5 });
    const property = fc.asyncProperty(cuts, async (points) => {
      const file = save('');
      const transcript = openTranscript(file);
      let start = 0;
      for (const end of [...points.sort((a, b) => a - b), bytes.length]) {
        appendFileSync(file, bytes.subarray(start, end));
        start = end;
        if (end > newlines[0]) await transcript.read();
      }
      expect(await transcript.read()).toEqual(whole);
    });
    await fc.assert(property, { seed: 1, numRuns: 50 });
  });

  test('reads the same with a BOM, CRLF and no final newline', async () => {
    const clean = await read(sample(name));
    expect(await read(`\uFEFF${sample(name).trimEnd().replaceAll('\n', '\r\n')}`)).toEqual(clean);
  });

  test('a record that was written after half of another is counted as broken, whatever its kind', async () => {
    const next = sample(name)
      .trim()
      .split('\n')
      .findLast((line) => /^\{"(parentUuid|timestamp)"/.test(line));
    const half = name.startsWith('claude')
      ? '{"type":"progress","data":"ha'
      : '{"timestamp":"","type":"compacted","payload":{"message":"ha';
    expect((await read(`${sample(name)}${half}${next}\n`)).skipped).toEqual({ unknown: 0, broken: 1 });
  });

  test('counts unknown and broken records', async () => {
    const facts = await read(`${sample(name)}{"type":"novel"}\n\nnot json\n[]\n\0\0\n{"type":"us`);
    expect(facts.skipped).toEqual({ unknown: 1, broken: 4 });
  });

  test('any value in any field still gives well-formed facts', async () => {
    const [first, ...lines] = sample(name).trim().split('\n');
    const property = fc.asyncProperty(
      fc.integer({ min: 2, max: 40 }),
      fc.jsonValue({ maxDepth: 2 }),
      async (every, junk) => {
        let seen = 0;
        const damaged = lines.map((line) => JSON.parse(line, (_key, value) => (++seen % every === 0 ? junk : value)));
        const facts = await read(`${first}\n${jsonl(damaged)}`);
        const strings = [
          ...facts.commands.map((each) => each.command),
          ...facts.edits.map((each) => each.path),
          ...words(facts),
        ];
        expect(strings.filter((value) => typeof value !== 'string')).toEqual([]);
        expect([facts.toolCalls, facts.outputTokens].every(Number.isSafeInteger)).toBe(true);
      },
    );
    await fc.assert(property, { seed: 2, numRuns: 150 });
  });
});

test.each([
  ['an empty file', () => save('')],
  ['prose', () => save('# Notes\n'.repeat(1000))],
  ['other JSON lines', () => save(jsonl([{ type: 'user', name: 'x' }, { type: 'summary' }]))],
  ['a folder', () => folder],
  ['a missing file', () => join(folder, 'absent')],
])('%s is bad input', async (_name, make) => {
  const file = make();
  await expect(readTranscript(file)).rejects.toMatchObject({ kind: 'input', message: expect.stringContaining(file) });
});

test('the cache serves a grown file, and never a rewritten one', async () => {
  const env = { HOME: join(folder, 'home') };
  const cache = join(env.HOME, '.local/state/pair-watch/transcripts');
  const content = (command) =>
    jsonl([call('r', 'Read', {}), result('r', 'x'.repeat(3e6)), call('a', 'Bash', { command })]);
  const file = save(content('one'), 'large.jsonl');
  await readTranscript(file, env);
  const [entry] = readdirSync(cache).map((name) => join(cache, name));

  // A mark in the cached facts shows where the next answer came from.
  writeFileSync(entry, readFileSync(entry, 'latin1').replace('"\x03one', '"\x03ONE'), 'latin1');
  appendFileSync(file, jsonl([result('a', 'done')]));
  expect(outcomes(await readTranscript(file, env))).toEqual(['ok: ONE']);

  save(content('two') + jsonl([result('a', 'done')]), 'large.jsonl');
  expect(outcomes(await readTranscript(file, env))).toEqual(['ok: two']);
  writeFileSync(entry, 'damaged');
  expect(outcomes(await readTranscript(file, env))).toEqual(['ok: two']);
});

test('merged sessions add up, in order of time', async () => {
  const [later, earlier] = [await read(sample('claude-subagent')), await read(sample('claude-questions'))];
  const merged = mergeFacts([later, earlier]);
  expect(merged.toolCalls).toBe(8);
  expect(outcomes(merged)).toEqual(['ok: touch x1', 'not-run: touch x2', 'ok: git status -s']);
});

test("the command keeps scripts' commands apart, and prints no control character", async () => {
  const invocation = { cwd: folder, env: { HOME: folder } };
  save(sample('codex-session') + jsonl([shell('z', 'exec_command', { cmd: 'echo \u001b[2J\u202ehi' })]));
  const { value, text } = await run(invocation, 'session.jsonl');
  expect([value.commands.length, value.scriptCommands.length, value.filesEdited.length]).toEqual([5, 5, 1]);
  expect(text).toContain('unknown  echo hi');
});
