import { stringEnd, tailStart } from '../transcript/json-strings';
import type { OpenCall } from './transcript';

/** Kinds of record that are known and hold nothing that an audit reads. */
export const FACTLESS = new Set(
  `system summary progress queue-operation call-started declined-call cost-state tools-used api-request api-request-blob
  api-request-shape api-request-route file-history-snapshot file-history-delta last-prompt mode permission-mode custom-title
  ai-title agent-name agent-color agent-setting atis-latch pr-link tag worktree-state`.split(/\s+/),
);

// Inside a JSON string every quote follows a backslash, so none of these patterns can match an agent's text.
const LEADING_FIELDS = /^\{(?:"(?!type"|attachment")\w+":(?:"[^"\\]*"|\w+),)*/;
const RESULT =
  /^"type":"user","message":\{"role":"user","content":\[\{(?:"type":"tool_result",)?"tool_use_id":"([\w-]+)",(?:"type":"tool_result",)?"content":"/;
const RESULT_END = /^"(?:,"is_error":(?:true|false))?\}\]\}/;
const HEAD_BYTES = 1024;

/**
 * Nearly all of a transcript's bytes are tool output and bookkeeping. This finds the rest without parsing them, and
 * gives up on any line that is not laid out as expected.
 */
export function abridge(line: Buffer, open: Map<string, OpenCall>): string | undefined {
  const head = line.toString('latin1', 0, HEAD_BYTES);
  const start = LEADING_FIELDS.exec(head)?.[0].length ?? 0;
  const rest = head.slice(start);
  const [, key, kind = ''] = /^"(type|attachment)":(?:\{"type":)?"([\w-]+)"/.exec(rest) ?? [];
  if (key === 'attachment' ? kind !== 'queued_command' : FACTLESS.has(kind)) return '';

  const [opening, id = ''] = RESULT.exec(rest) ?? [];
  const call = open.get(id);
  if (!opening || call?.kind === 'question') return undefined;
  const outputStart = start + opening.length;
  const outputEnd = stringEnd(line, outputStart);
  const closing = RESULT_END.exec(line.toString('latin1', outputEnd, outputEnd + 32))?.[0];
  if (!closing || closing.includes('true')) return undefined;
  if (!call) return '';

  // `toolUseResult` repeats the output, or holds a whole file; the fields that are read lie on either side of it.
  const ends =
    line.toString('utf8', outputEnd, outputEnd + HEAD_BYTES) + line.toString('utf8', line.length - HEAD_BYTES);
  const kept = [/,"timestamp":"[^"\\]*"/, /,"sandboxed":false/].map((field) => field.exec(ends)?.[0] ?? '');
  const tail = call.kind === 'shell' ? line.toString('utf8', tailStart(line, outputStart, outputEnd), outputEnd) : '';
  return `${line.toString('utf8', 0, outputStart)}${tail}${closing}${kept.join('')}}`;
}
