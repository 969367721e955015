import { closeSync, mkdirSync, openSync, writeSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Cli } from '../../../src/core/candidate';

export const MB = 1_000_000;
export const TOKENS_PER_CALL = 120;
const SESSION = '01a2d530-9010-7450-a8c6-4a58580db1ee';
const CWD = '/home/user/project';
const OUTPUT_LINE = '  ✓ src/cart.js:41 const label = format("total", prices[index]); // keeps the order\n';
/** Mostly short outputs, while most of the bytes lie in a few long ones. */
const OUTPUT_BYTES = [300, 900, 2500, 150, 6000, 1200, 400, 30_000, 700, 3500, 200, 45_000, 1800, 9000];

interface Call {
  index: number;
  cwd: string;
  timestamp: string;
  kind: 'shell' | 'read' | 'edit';
  output: string;
}

/** Where each CLI would keep it, below a home. */
export const transcriptPaths: Record<Cli, string> = {
  claude: `.claude/projects/-home-user-project/${SESSION}.jsonl`,
  codex: `.codex/sessions/2026/01/01/rollout-2026-01-01T00-00-00-${SESSION}.jsonl`,
};

/** Appends tool calls in the CLI's own layout, and returns how many there are. */
export function writeTranscript(cli: Cli, file: string, bytes: number, longestLine = 0, cwd = CWD): number {
  mkdirSync(dirname(file), { recursive: true });
  const descriptor = openSync(file, 'a');
  let index = 0;
  for (let written = 0; written < bytes; index++) {
    // Both CLIs log an output twice, Claude Code on one line.
    const size = index === 1000 && longestLine ? longestLine / (cli === 'claude' ? 2 : 1) : undefined;
    const call: Call = {
      index,
      cwd,
      timestamp: new Date(Date.UTC(2026, 0, 1) + index * 1000).toISOString(),
      kind: (['shell', 'read', 'shell', 'read', 'edit'] as const)[index % 5],
      output: OUTPUT_LINE.repeat(Math.ceil((size ?? OUTPUT_BYTES[index % OUTPUT_BYTES.length]) / OUTPUT_LINE.length)),
    };
    const records = cli === 'claude' ? claudeRecords(call) : codexRecords(call);
    written += writeSync(descriptor, records.map((record) => `${JSON.stringify(record)}\n`).join(''));
  }
  closeSync(descriptor);
  return index;
}

function claudeRecords({ index, cwd, timestamp, kind, output }: Call): object[] {
  const id = `toolu_${index}`;
  const file_path = `${cwd}/src/file${index % 300}.js`;
  const [name, input, content, toolUseResult] = {
    shell: ['Bash', { command: `npm test -- part${index}` }, output, { stdout: output, stderr: '' }],
    read: ['Read', { file_path }, output, { type: 'text', file: { filePath: file_path, content: output } }],
    edit: ['Edit', { file_path, old_string: 'a', new_string: OUTPUT_LINE }, 'Updated.', { originalFile: output }],
  }[kind];
  const head = { parentUuid: SESSION, isSidechain: false };
  const tail = { userType: 'external', cwd, sessionId: SESSION, version: '2.1.358', gitBranch: 'main' };
  const message = {
    id: `msg_${index}`,
    type: 'message',
    role: 'assistant',
    model: 'claude-sonnet-4-20250514',
    content: [{ type: 'tool_use', id, name, input }],
    usage: { input_tokens: 10, cache_read_input_tokens: 9000, output_tokens: TOKENS_PER_CALL },
  };
  const result = { role: 'user', content: [{ tool_use_id: id, type: 'tool_result', content }] };
  return [
    { ...head, message, requestId: `req_${index}`, type: 'assistant', uuid: `a-${index}`, timestamp, ...tail },
    { ...head, type: 'user', message: result, uuid: `u-${index}`, timestamp, toolUseResult, ...tail },
  ];
}

function codexRecords({ index, cwd, timestamp, kind, output }: Call): object[] {
  const record = (type: string, payload: object): object => ({ timestamp, ordinal: index, type, payload });
  const call_id = `call_${index}`;
  const path = `${cwd}/src/file${index % 300}.js`;
  const cmd = kind === 'shell' ? `npm test -- part${index}` : `cat ${path}`;
  const execution = { type: 'CommandExecution', id: `exec-${index}`, command: ['/bin/bash', '-lc', cmd] };
  const [script, item, printed] =
    kind === 'edit'
      ? [
          `apply_patch(${JSON.stringify(`*** Begin Patch\n*** Add File: ${path}\n+${OUTPUT_LINE}*** End Patch`)})`,
          { type: 'FileChange', id: `exec-${index}`, changes: { [path]: { type: 'add' } }, status: 'completed' },
          {},
        ]
      : [
          `exec_command({cmd:${JSON.stringify(cmd)}})`,
          {
            ...execution,
            source: 'unified_exec_startup',
            status: 'completed',
            aggregated_output: output,
            exit_code: 0,
          },
          { chunk_id: 'afb5f4', exit_code: 0, output },
        ];
  const texts = ['Script completed\nWall time 0.5 seconds\nOutput:\n', JSON.stringify(printed)];
  const usage = (calls: number): object => ({
    input_tokens: 100 * calls,
    cached_input_tokens: 0,
    output_tokens: TOKENS_PER_CALL * calls,
    total_tokens: (100 + TOKENS_PER_CALL) * calls,
  });
  const opening = [
    record('session_meta', { id: SESSION, cwd, source: 'cli', history_mode: 'paginated' }),
    record('turn_context', { cwd, model: 'gpt-5' }),
  ];
  const input = `text(await tools.${script})`;
  return [
    ...(index === 0 ? opening : []),
    record('response_item', { type: 'custom_tool_call', id: `ctc_${index}`, call_id, name: 'exec', input }),
    record('event_msg', { type: 'item_completed', thread_id: SESSION, turn_id: SESSION, item }),
    record('response_item', {
      type: 'custom_tool_call_output',
      id: `ctco_${index}`,
      call_id,
      output: texts.map((text) => ({ type: 'input_text', text })),
    }),
    record('event_msg', {
      type: 'token_count',
      info: { total_token_usage: usage(index + 1), last_token_usage: usage(1) },
    }),
  ];
}
