import { stringEnd } from '../transcript/bytes';
import { isAbsolute, NO_FACTS } from '../transcript/format';
import { tailSpan } from '../transcript/outputs';
import { detached, type Fields } from '../transcript/values';
import type { OpenCall } from './transcript';

/** Kinds of record that are known and hold nothing that an audit reads. */
export const FACTLESS = new Set(
  `system summary progress queue-operation call-started declined-call cost-state tools-used api-request api-request-blob
  api-request-shape api-request-route file-history-snapshot file-history-delta last-prompt mode permission-mode custom-title
  ai-title agent-name agent-color agent-setting atis-latch pr-link tag worktree-state`.split(/\s+/),
);

// Inside a JSON string every quote follows a backslash, so none of these patterns can match an agent's text.
const LEADING_FIELDS = /^\{(?:"(?!type"|attachment")\w+":(?:"[^"\\]*"|\w+),)*/;
const KIND = /^"(type|attachment)":(?:\{"type":)?"([\w-]+)"/;
const RESULT =
  /^"type":"user","message":\{"role":"user","content":\[\{(?:"type":"tool_result",)?"tool_use_id":"([\w-]+)",(?:"type":"tool_result",)?"content":"/;
const SUCCESS = /^"(?:,"is_error":false)?\}\]\},"uuid":"[\w-]*","timestamp":"([^"\\]*)"/;
const PROSE =
  /^"message":\{(?:"model":"[^"\\]*",)?"id":"([\w-]+)","type":"message","role":"assistant",(?:"model":"[^"\\]*",)?"content":\[\{"type":"(?:text","text|thinking","thinking)":"/;
const USAGE = /^"\}\],(?:"\w+":(?:"\w*"|null),)*"usage":\{(?:"\w+":(?:\d+|\{[\w":,]*\}),)*?"output_tokens":(\d+)[,}]/;
const SIGNATURE = '","signature":"';
const UNCONFINED = Buffer.from(',"sandboxed":false');
const HEAD_BYTES = 768;

/** Nearly all of a transcript's bytes are tool output, logged twice, the model's prose, and bookkeeping. */
export function abridge(line: Buffer, offset: number, open: Map<string, OpenCall>): Fields | undefined {
  const head = line.toString('latin1', 0, HEAD_BYTES);
  const start = LEADING_FIELDS.exec(head)?.[0].length ?? 0;
  const rest = head.slice(start);
  const result = RESULT.exec(rest);
  if (result) return success(line, offset, start + result[0].length, result[1] ?? '', open);
  const prose = PROSE.exec(rest);
  if (prose) return usage(line, start + prose[0].length, prose[1] ?? '');
  const { 1: key, 2: kind = '' } = KIND.exec(rest) ?? [];
  return (key === 'attachment' ? kind !== 'queued_command' : FACTLESS.has(kind)) ? NO_FACTS : undefined;
}

/** A result, if it is no error and stands alone in its record. Its text begins at `start`. */
function success(
  line: Buffer,
  offset: number,
  start: number,
  id: string,
  open: Map<string, OpenCall>,
): Fields | undefined {
  const end = stringEnd(line, start);
  const timestamp = SUCCESS.exec(line.toString('latin1', end, end + HEAD_BYTES))?.[1];
  if (timestamp === undefined) return undefined;
  const call = open.get(id);
  if (!call) return NO_FACTS;
  if (call.kind === 'question' || (call.kind === 'edit' && !isAbsolute(call.path))) return undefined;
  const content = call.kind === 'shell' ? tailSpan(line, offset, start, end) : '';
  const sandboxed = call.kind === 'shell' && line.includes(UNCONFINED, end) ? false : undefined;
  const message = { content: [{ type: 'tool_result', tool_use_id: id, content }] };
  return { type: 'user', timestamp, sandboxed, message };
}

/** The tokens of a reply that is one block of text or thought, which begins at `start`. */
function usage(line: Buffer, start: number, id: string): Fields | undefined {
  let end = stringEnd(line, start);
  if (line.toString('latin1', end, end + SIGNATURE.length) === SIGNATURE) end = stringEnd(line, end + SIGNATURE.length);
  const tokens = USAGE.exec(line.toString('latin1', end, end + HEAD_BYTES))?.[1];
  if (!tokens) return undefined;
  return { type: 'assistant', message: { id: detached(id), usage: { output_tokens: Number(tokens) } } };
}
