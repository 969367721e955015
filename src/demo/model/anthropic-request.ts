import type { IncomingHttpHeaders } from 'node:http';
import * as z from 'zod';
import { type HistoryEntry, progress, type Reading, sideAnswers } from './dialect';

const textBlocks = z.union([z.string(), z.array(z.object({ text: z.string().optional() }))]);
const block = z.object({
  type: z.string(),
  text: z.string().optional(),
  content: textBlocks.optional().catch(undefined),
});
const requestBody = z.object({
  model: z.string(),
  system: textBlocks.default(''),
  tools: z.array(z.object({ name: z.string() })).default([]),
  messages: z.array(z.object({ role: z.string(), content: z.union([z.string(), z.array(block)]) })),
});
type Message = z.infer<typeof requestBody>['messages'][number];

const REMINDER = /<system-reminder>[\s\S]*?<\/system-reminder>/g;
const BOILERPLATE =
  /^(\[Request interrupted|This session is being continued|<(local-command|command-name|command-message|task-notification))/;
/** How Claude Code wraps a peer's message, and anything that arrives mid-turn. */
const WRAPPED_MESSAGE =
  /(?:Another Claude session sent a message|The user sent a new message)[^\n]*:\n([\s\S]*?)(?:\n\n(?:This came from another Claude session|IMPORTANT: |This is how Claude Code surfaces)|\n?<\/system-reminder>|$)/g;
/** The watcher's second route, where several messages may share one hook's output. */
const HOOK_MESSAGE =
  /\[Message from Pair Watch, .*\n([\s\S]*?)(?=\n\n\[Message from Pair Watch, |\n?(?:<|&lt;)\/system-reminder|$)/g;
const TERMS = /\[Pair Watch\] (Your task is in|This is newer than)[\s\S]*?When you are done, call `report`\./;

export function readAnthropicRequest(body: unknown, headers: IncomingHttpHeaders): Reading {
  const { model, system, tools, messages } = requestBody.parse(body);
  const everything = [system, ...messages.map(({ content }) => content)].map(textOf).join('\n');
  const newest = messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1);
  return {
    request: {
      cli: 'claude',
      model,
      session: String(headers['x-claude-code-session-id']),
      kind: tools.some(({ name }) => name === 'StructuredOutput') ? 'headless' : 'chat',
      ...progress(withTerms(messages.flatMap(history), everything)),
      cwd: [...everything.matchAll(/working directory: (\/.*)/gi)].at(-1)?.[1] ?? '',
      body,
    },
    sideAnswer: tools.length ? sideAnswer(newest.map(({ content }) => textOf(content)).join('\n')) : sideAnswers.title,
  };
}

/** A hook adds the terms of the task beside the first prompt. To a script the two are one message. */
function withTerms(entries: HistoryEntry[], everything: string): HistoryEntry[] {
  const terms = TERMS.exec(everything)?.[0];
  const [first, ...later] = entries;
  if (!terms || first?.kind !== 'message' || first.text.includes(terms)) return entries;
  return [{ kind: 'message', text: `${first.text}\n\n${terms}` }, ...later];
}

function sideAnswer(newest: string): string | undefined {
  if (newest.includes('[SUGGESTION MODE')) return '';
  return /detailed summary of (the|this) conversation/.test(newest) ? sideAnswers.summary : undefined;
}

function history({ role, content }: Message): HistoryEntry[] {
  if (role === 'assistant') return [{ kind: 'reply' }];
  const blocks: z.infer<typeof block>[] = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
  return blocks.flatMap(({ type, text = '', content = '' }): HistoryEntry[] => {
    const whole = type === 'tool_result' ? textOf(content) : text;
    const plain = whole.replace(REMINDER, '').trim();
    const found = [...whole.matchAll(WRAPPED_MESSAGE), ...whole.matchAll(HOOK_MESSAGE)];
    const wrapped = found.map(([, text = '']) => ({ kind: 'message' as const, text }));
    if (type === 'tool_result') return [{ kind: 'result', text: plain }, ...wrapped];
    if (wrapped.length || role !== 'user' || !plain || BOILERPLATE.test(plain)) return wrapped;
    return [{ kind: 'message', text: plain }];
  });
}

function textOf(content: z.infer<typeof textBlocks>): string {
  return typeof content === 'string' ? content : content.map(({ text }) => text ?? '').join('\n');
}
