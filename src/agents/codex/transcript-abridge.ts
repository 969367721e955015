import { stringEnd, tailStart } from '../transcript/json-strings';
import { awaitingOutput, type CallMemory } from './transcript-calls';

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
  /^\{"timestamp":"[^"\\]*",(?:"ordinal":\d+,)?"type":"(\w+)","payload":\{(?:"type":"(\w+)",(?:"id":"[\w-]+",)?(?:"call_id":"([\w-]+)")?)?/;
const SCRIPT_HEADER = /^,"output":\[\{"type":"input_text","text":"Script [^"]*?Output:\\n"\}/;
const OUTPUT = Buffer.from('"aggregated_output":"');
/** The output of a shorter record is kept whole. */
const WORTH_CUTTING_BYTES = 5000;

/** Most of a rollout's bytes are command output, logged twice. Only the end of one copy is read. */
export function abridge(line: Buffer, { open }: CallMemory): string | undefined {
  const head = line.toString('latin1', 0, 512);
  const [opening = '', type = '', kind = '', callId] = HEAD.exec(head) ?? [];
  if (FACTLESS.has(type) || (type === 'response_item' && FACTLESS_ITEMS.test(kind))) return '';
  if (type === 'event_msg') return line.length > WORTH_CUTTING_BYTES ? withOutputCut(line) : undefined;
  if (type !== 'response_item' || !kind.endsWith('_call_output') || callId === undefined) return undefined;

  const call = open.get(callId);
  if (!call) return '';
  const header = call.kind === 'script' && !awaitingOutput(call) && SCRIPT_HEADER.exec(head.slice(opening.length));
  return header ? `${opening}${header[0]}]}}` : undefined;
}

function withOutputCut(line: Buffer): string | undefined {
  const key = line.indexOf(OUTPUT);
  if (key === -1) return undefined;
  const start = key + OUTPUT.length;
  return line.toString('utf8', 0, start) + line.toString('utf8', tailStart(line, start, stringEnd(line, start)));
}
