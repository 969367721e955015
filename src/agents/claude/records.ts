import type { ModelFailure } from '../../core/candidate';
import { contentText, count, type Fields, fields, list, parseFields, text } from '../transcript/values';
import { modelFailure } from './failure';
import { outboxIds } from './outbox';
import { Answers, type ToolEnd, type ToolUse } from './tool-calls';
import type { TurnStarter } from './turns';

/** What one record of a transcript says, to a live seat, a chat and an audit alike. */
export type Fact =
  | { kind: 'enqueued'; text: string }
  | { kind: 'delivered'; id: string }
  /** `labelled`: the record says that a person wrote it. Older versions say that of nobody. */
  | { kind: 'typed'; id: string; text: string; command?: string; labelled: boolean; isPrompt: boolean }
  | { kind: 'turn-began'; id: string; by: TurnStarter }
  | { kind: 'reply'; messageId: string; text: string; tokens: number; outputTokens: number }
  | { kind: 'failure'; failure: ModelFailure }
  | { kind: 'retry' | 'interrupted' }
  | { kind: 'turn-over'; agentsRunning: boolean }
  | { kind: 'tool-use'; use: ToolUse }
  | { kind: 'tool-end'; end: ToolEnd };
export type TimedFact = Fact & { at: number };

export const SENDER = 'pair-watch';
const NOT_A_PROMPT = /^\s*(<local-command-|<bash-|<task-notification|\[Request interrupted)/;

/** For those that follow a running session, where only a label proves a person. */
export function factsOf(line: Buffer): TimedFact[] {
  // Copies of API requests are most of a transcript's bytes.
  const record = line.toString('latin1', 0, 20) === '{"type":"api-request' ? undefined : parseFields(line.toString());
  const at = Date.parse(text(record?.timestamp));
  if (!record || !at) return [];
  return [...decode(record)]
    .filter((fact) => fact.kind !== 'typed' || (fact.labelled && asTyped(fact).trim()))
    .map((fact) => ({ ...fact, at }));
}

export function* decode(record: Fields): Generator<Fact> {
  const { type, subtype } = record;
  const [message, attachment] = [fields(record.message), fields(record.attachment)];
  if (record.operation === 'enqueue') yield { kind: 'enqueued', text: text(record.content) };
  if (subtype === 'turn_duration')
    yield { kind: 'turn-over', agentsRunning: count(record.pendingBackgroundAgentCount) > 0 };
  if (subtype === 'api_error') yield { kind: 'retry' };
  if (attachment.type === 'queued_command') yield* prompt(record, attachment, contentText(attachment.prompt), false);
  if (type === 'assistant') yield* reply(record, message);
  if (type !== 'user') return;

  const results = blocksOf(message, 'tool_result');
  const answers = results.length > 0 ? Answers.safeParse(record.toolUseResult).data?.answers : undefined;
  for (const { tool_use_id: id, is_error, content } of results)
    yield { kind: 'tool-end', end: { id: text(id), failed: is_error === true, output: contentText(content), answers } };
  const words = contentText(message.content);
  if (!record.origin && words.startsWith('[Request interrupted by user')) yield { kind: 'interrupted' };
  // Beside a result, text is what the person added to an approval, unless the CLI has put it in a tag.
  else if (results.length === 0 || /^[^<]/.test(words)) yield* prompt(record, record, words, results.length === 0);
}

function blocksOf({ content }: Fields, type: string): Fields[] {
  return list(content)
    .map(fields)
    .filter((block) => block.type === type);
}

function* reply(record: Fields, message: Fields): Generator<Fact> {
  const words = contentText(message.content);
  if (record.isApiErrorMessage) {
    const resetsAt = count(fields(record.quotaLimits).resetsAt) * 1000;
    yield {
      kind: 'failure',
      failure: { ...modelFailure(text(record.error), words), ...(resetsAt > 0 && { resetsAt }) },
    };
    return;
  }
  const usage = fields(message.usage);
  const outputTokens = count(usage.output_tokens);
  const tokens = tokensIn(usage);
  yield { kind: 'reply', messageId: text(message.id ?? record.uuid), text: words, tokens, outputTokens };
  for (const { id, name, input } of blocksOf(message, 'tool_use'))
    yield { kind: 'tool-use', use: { id: text(id), name: text(name), input: fields(input) } };
}

/** `holder` is the part of the record that says where the words came from. */
function* prompt(record: Fields, holder: Fields, words: string, isPrompt: boolean): Generator<Fact> {
  const { kind, from, msg_id } = fields(holder.origin);
  const posted = kind === 'peer' && from === SENDER && text(msg_id);
  const ids = posted ? [posted] : kind === 'task-notification' ? outboxIds(words) : [];
  const labelled = kind === 'human';
  if (kind && record.turnPromptId)
    yield { kind: 'turn-began', id: text(record.turnPromptId), by: ids[0] ? 'watcher' : labelled ? 'human' : 'other' };
  for (const id of ids) yield { kind: 'delivered', id };

  const isGenerated = record.isSidechain || holder.isMeta || holder.isCompactSummary || NOT_A_PROMPT.test(words);
  if ((kind && !labelled) || isGenerated || (holder.commandMode ?? 'prompt') !== 'prompt') return;
  const typed = { kind: 'typed', id: text(record.uuid), labelled } as const;
  const part = (tag: string): string => new RegExp(`<${tag}>(.*)</${tag}>`, 's').exec(words)?.[1] ?? '';
  // A slash command is recorded in tags.
  if (/^\s*<command-/.test(words))
    yield { ...typed, command: part('command-name'), text: part('command-args'), isPrompt: false };
  else yield { ...typed, text: words, isPrompt };
}

/** What the person saw themselves type. */
export function asTyped({ command = '', text }: Extract<Fact, { kind: 'typed' }>): string {
  return command ? `${command} ${text}`.trim() : text;
}

export function tokensIn(usage: unknown): number {
  const { input_tokens, cache_creation_input_tokens, output_tokens } = fields(usage);
  return count(input_tokens) + count(cache_creation_input_tokens) + count(output_tokens);
}
