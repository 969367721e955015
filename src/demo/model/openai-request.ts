import type { IncomingHttpHeaders } from 'node:http';
import * as z from 'zod';
import { type HistoryEntry, progress, type Reading, sideAnswers } from './dialect';

const texts = z
  .union([
    z.string().transform((text) => [text]),
    z.array(z.object({ text: z.string().default('') }).transform(({ text }) => text)),
  ])
  .catch([]);
const item = z.object({
  type: z.string().default('message'),
  role: z.string().optional(),
  content: texts,
  output: texts,
});
type Item = z.infer<typeof item>;
const requestBody = z.object({
  model: z.string(),
  input: z.array(item),
  text: z.object({ format: z.object({}).nullish() }).nullish(),
});
const turnMetadata = z.object({ request_kind: z.string().optional(), thread_source: z.string().optional() });

/** Codex sends its own context in the user's role, inside a tag or after these words. */
const BOILERPLATE =
  /^(# AGENTS\.md instructions|Another language model started|<(?!send_user_message)([a-z_]+)[ >][\s\S]*<\/\2>\s*$)/;
const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };
const SCRIPT_HEADER = /^Script completed\nWall time.*\nOutput:\n*/;

export function readOpenaiRequest(body: unknown, headers: IncomingHttpHeaders): Reading {
  const { model, input, text } = requestBody.parse(body);
  const { request_kind, thread_source } = turnMetadata.parse(
    JSON.parse(String(headers['x-codex-turn-metadata'] ?? '{}')),
  );
  const context = input.flatMap(({ content }) => content).join('\n');
  const summary = request_kind === 'compaction' ? sideAnswers.summary : undefined;
  return {
    request: {
      cli: 'codex',
      model,
      session: String(headers['thread-id']),
      kind: text?.format ? 'headless' : 'chat',
      ...progress(input.flatMap(history)),
      cwd: unescapeXml([...context.matchAll(/<cwd>(.*?)<\/cwd>/g)].at(-1)?.[1] ?? ''),
      body,
    },
    sideAnswer: thread_source === 'thread_title' ? sideAnswers.title : summary,
  };
}

function unescapeXml(text: string): string {
  return text.replace(/&(\w+);/g, (whole, name) => ENTITIES[name] ?? whole);
}

export function usesCodeMode(body: unknown): boolean {
  return requestBody.parse(body).input.some(({ type }) => type === 'additional_tools');
}

function isFromModel(given: Item | undefined): boolean {
  return given !== undefined && (given.role === 'assistant' || given.type.endsWith('_call'));
}

function history({ type, role, content, output }: Item, index: number, items: Item[]): HistoryEntry[] {
  // The parts of one reply are separate items, side by side.
  if (isFromModel(items[index])) return isFromModel(items[index - 1]) ? [] : [{ kind: 'reply' }];
  if (type.endsWith('_output')) return [{ kind: 'result', text: output.join('\n').replace(SCRIPT_HEADER, '').trim() }];
  const text = role === 'user' ? content.filter((part) => !BOILERPLATE.test(part)).join('\n') : '';
  return text ? [{ kind: 'message', text }] : [];
}
