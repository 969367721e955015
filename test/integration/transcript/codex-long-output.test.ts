import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readTranscript } from '../../../src/agents/transcript';

const output = `${'one "quoted" line, ending in a backslash \\\n'.repeat(2000)}3 failed`;
const record = (type, payload) => ({ timestamp: '2026-01-01T00:00:00.000Z', type, payload });
const call = record('response_item', {
  type: 'custom_tool_call',
  call_id: 'a',
  name: 'exec',
  input: 'text(await tools.exec_command({cmd:"npm test"}))',
});
const execution = record('event_msg', {
  type: 'item_completed',
  item: { type: 'CommandExecution', id: 'b', command: 'npm test', aggregated_output: output, exit_code: 1 },
});
const result = record('response_item', {
  type: 'custom_tool_call_output',
  call_id: 'a',
  output: ['Script completed\nOutput:\n', JSON.stringify({ exit_code: 1, output })].map((text) => ({
    type: 'input_text',
    text,
  })),
});

test.each([
  ['its own record', [call, execution, result]],
  ["only its script's output", [call, result]],
])('a command with a long output keeps its outcome and its last lines, given %s', async (_, records) => {
  const folder = mkdtempSync(join(tmpdir(), 'rollout-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, 'rollout.jsonl');
  const all = [record('session_meta', { history_mode: 'paginated' }), ...records];
  writeFileSync(file, all.map((each) => `${JSON.stringify(each)}\n`).join(''));
  expect(await readTranscript(file)).toMatchObject({
    commands: [{ command: 'npm test', outcome: 'failed', outputTail: output.slice(-2000) }],
    skipped: { unknown: 0, broken: 0 },
  });
});
