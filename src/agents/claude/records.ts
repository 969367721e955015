import * as z from 'zod';
import type { ModelFailure } from '../../core/candidate';
import { parseJson } from '../json';
import { modelFailure } from './failure';
import { outboxIds } from './outbox';
import { Answers, type ToolEnd, type ToolUse } from './tool-calls';
import type { TurnStarter } from './turns';

/** What a live seat learns from one record of its transcript. */
export type Fact = { at: number } & (
  | { kind: 'enqueued'; text: string }
  | { kind: 'delivered'; id: string }
  | { kind: 'typed'; id: string; text: string }
  | { kind: 'turn-began'; id: string; by: TurnStarter }
  | { kind: 'reply'; messageId: string; text: string; tokens: number }
  | { kind: 'failure'; failure: ModelFailure }
  | { kind: 'retry'; message: string }
  | { kind: 'interrupted' }
  | { kind: 'turn-over'; agentsRunning: boolean }
  | { kind: 'tool-use'; use: ToolUse }
  | { kind: 'tool-end'; end: ToolEnd }
);

export const SENDER = 'pair-watch';

const optional = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);
const text = optional(z.string());
const count = z.number().catch(0);
const Text = z
  .union([z.string(), z.array(z.object({ text }))])
  .catch('')
  .transform((content) => (typeof content === 'string' ? content : content.flatMap((b) => b.text ?? []).join('\n')));
const Block = z.object({
  type: z.string(),
  text,
  id: text,
  name: text,
  input: optional(z.record(z.string(), z.unknown())),
  tool_use_id: text,
  is_error: optional(z.boolean()),
  content: Text,
});
const Origin = optional(z.object({ kind: z.string(), from: text, msg_id: text }));
const Entry = z.object({
  type: z.enum(['user', 'assistant', 'attachment', 'system', 'queue-operation']),
  subtype: text,
  operation: text,
  uuid: z.string().default(''),
  timestamp: z.string().transform(Date.parse),
  content: text,
  error: text,
  origin: Origin,
  turnPromptId: text,
  isApiErrorMessage: optional(z.boolean()),
  quotaLimits: optional(z.object({ resetsAt: z.number().transform((seconds) => seconds * 1000) })),
  pendingBackgroundAgentCount: count,
  toolUseResult: optional(Answers),
  attachment: optional(z.object({ type: z.literal('queued_command'), prompt: Text, origin: Origin })),
  message: optional(
    z.object({
      id: text,
      content: z.union([z.string().transform((text) => [Block.parse({ type: 'text', text })]), z.array(Block)]),
      usage: optional(z.object({ input_tokens: count, cache_creation_input_tokens: count, output_tokens: count })),
    }),
  ),
});
type Entry = z.infer<typeof Entry>;

export function factsOf(line: Buffer): Fact[] {
  // Copies of API requests are most of a transcript's bytes.
  if (line.toString('latin1', 0, 20) === '{"type":"api-request') return [];
  const entry = parseJson(Entry, line.toString());
  return entry ? [...read(entry)] : [];
}

function* read(entry: Entry): Generator<Fact> {
  const { type, subtype, timestamp: at, message, attachment } = entry;
  const blocks = message?.content ?? [];
  const words = blocks.flatMap((block) => block.text ?? []).join('\n');
  if (entry.operation === 'enqueue') yield { at, kind: 'enqueued', text: entry.content ?? '' };
  if (subtype === 'turn_duration')
    yield { at, kind: 'turn-over', agentsRunning: entry.pendingBackgroundAgentCount > 0 };
  if (subtype === 'api_error') yield { at, kind: 'retry', message: 'Claude Code is retrying a failed request.' };
  if (attachment) yield* prompt(entry, attachment.origin, attachment.prompt);
  if (type === 'user' && entry.origin) yield* prompt(entry, entry.origin, words);
  else if (type === 'user' && words.startsWith('[Request interrupted by user')) yield { at, kind: 'interrupted' };
  if (entry.isApiErrorMessage)
    yield { at, kind: 'failure', failure: { ...modelFailure(entry.error, words), ...entry.quotaLimits } };
  else if (type === 'assistant') {
    const tokens = Object.values(message?.usage ?? {}).reduce((sum, part) => sum + part, 0);
    yield { at, kind: 'reply', messageId: message?.id ?? entry.uuid, text: words, tokens };
  }
  for (const { type, id, name, input = {}, tool_use_id, is_error = false, content } of blocks) {
    if (type === 'tool_use' && id && name) yield { at, kind: 'tool-use', use: { id, name, input } };
    if (type === 'tool_result' && tool_use_id) {
      const end = { id: tool_use_id, failed: is_error, output: content, answers: entry.toolUseResult?.answers };
      yield { at, kind: 'tool-end', end };
    }
  }
}

function* prompt(
  { timestamp: at, uuid, turnPromptId }: Entry,
  origin: Entry['origin'],
  words: string,
): Generator<Fact> {
  const posted = origin?.kind === 'peer' && origin.from === SENDER && origin.msg_id;
  const ids = posted ? [posted] : origin?.kind === 'task-notification' ? outboxIds(words) : [];
  const ours = ids.length > 0;
  const human = origin?.kind === 'human';
  if (turnPromptId)
    yield { at, kind: 'turn-began', id: turnPromptId, by: ours ? 'watcher' : human ? 'human' : 'other' };
  for (const id of ids) yield { at, kind: 'delivered', id };
  if (human && words.trim()) yield { at, kind: 'typed', id: uuid, text: asTyped(words) };
}

/** A slash command is recorded in tags. */
function asTyped(words: string): string {
  if (!words.startsWith('<command-')) return words;
  const part = (tag: string): string => new RegExp(`<${tag}>(.*)</${tag}>`, 's').exec(words)?.[1] ?? '';
  return `${part('command-name')} ${part('command-args')}`.trim() || words;
}
