import { stringEnd } from '../transcript/bytes';
import { NO_FACTS, type Reading } from '../transcript/format';
import { tailSpan } from '../transcript/outputs';
import { type Fields, fields, parseFields } from '../transcript/values';
import { type CallMemory, wantsOutput } from './transcript-calls';

export const FACTLESS = new Set([
  'world_state',
  'token_usage_record',
  'retained_context',
  'compacted',
  'inter_agent_communication_metadata',
]);
export const FACTLESS_ITEMS =
  /^(message|agent_message|reasoning|additional_tools|ghost_snapshot|compaction\w*|tool_search_\w+|image_generation_call)$/;

// Inside a JSON string every quote follows a backslash, so none of these patterns can match an agent's text.
const HEAD =
  /^\{"timestamp":"[^"\\]*",(?:"ordinal":\d+,)?"type":"(\w+)","payload":\{(?:"type":"(\w+)",(?:"id":"[\w-]+",)?(?:"call_id":"([\w-]+)",)?)?/;
const OUTPUT_HEADER = /^"output":(?:\[\{"type":"input_text","text":)?"([^"]*?)Output:\\n/;
const TOKENS = /^"info":\{"total_token_usage":\{(?:"\w+":\d+,)*?"output_tokens":(\d+)[,}]/;
const OUTPUT = Buffer.from('aggregated_output":"');
const HEAD_BYTES = 512;

/** Most of a rollout's bytes are command output, logged twice. */
export function abridge(line: Buffer, offset: number, reading: Reading<CallMemory>): Fields | undefined {
  const start = line.toString('latin1', 0, HEAD_BYTES);
  const head = HEAD.exec(start);
  if (!head) return undefined;
  const { 0: opening, 1: type = '', 2: kind = '', 3: callId } = head;
  const rest = start.slice(opening.length);
  if (type === 'event_msg') {
    if (kind === 'item_completed' || kind === 'exec_command_end') return execution(line, offset);
    const tokens = kind === 'token_count' && TOKENS.exec(rest)?.[1];
    if (!tokens) return undefined;
    return { type, payload: { type: kind, info: { total_token_usage: { output_tokens: Number(tokens) } } } };
  }
  if (type !== 'response_item') return FACTLESS.has(type) ? NO_FACTS : undefined;
  if (FACTLESS_ITEMS.test(kind)) return NO_FACTS;
  if (!kind.endsWith('_call_output') || callId === undefined) return undefined;

  const call = reading.memory.open.get(callId);
  if (!call) return NO_FACTS;
  // The header may still name a process that outlived the call.
  const output = !wantsOutput(call, reading) && OUTPUT_HEADER.exec(rest)?.[1];
  return output ? { type, payload: { type: kind, call_id: callId, output } } : undefined;
}

/** Until a command has ended, more may be added to its output, which takes the text itself. */
function execution(line: Buffer, offset: number): Fields | undefined {
  const key = line.indexOf(OUTPUT);
  if (key === -1) return undefined;
  const start = key + OUTPUT.length;
  const end = stringEnd(line, start);
  const record = parseFields(line.toString('utf8', 0, start) + line.toString('utf8', end));
  const event = fields(fields(record?.payload).item ?? record?.payload);
  if (event.aggregated_output !== '' || typeof event.exit_code !== 'number') return undefined;
  if (end > start) event.aggregated_output = tailSpan(line, offset, start, end);
  return record;
}
