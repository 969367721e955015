import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http';
import type { ModelRequest, Step } from './script';

/** One vendor's API. */
export interface Dialect {
  read(body: unknown, headers: IncomingHttpHeaders): Reading;
  reply(step: Step, request: ModelRequest): Reply;
}

export interface Reading {
  request: ModelRequest;
  /** The answer to a request that the CLI makes for itself, such as for a title. The script never sees those. */
  sideAnswer?: string;
}

export type Reply =
  | { events: { type: string; [field: string]: unknown }[] }
  | { status: number; json: object; headers?: OutgoingHttpHeaders };

export type HistoryEntry = { kind: 'message' | 'result'; text: string } | { kind: 'reply' };

export function progress(
  history: HistoryEntry[],
): Pick<ModelRequest, 'message' | 'messages' | 'step' | 'lastResult' | 'results'> {
  const texts = (kind: 'message' | 'result', from = 0): string[] =>
    history.slice(from).flatMap((entry) => (entry.kind === kind ? [entry.text] : []));
  const sinceMessage = history.slice(history.findLastIndex(({ kind }) => kind === 'message') + 1);
  const messages = texts('message');
  return {
    message: messages.at(-1) ?? '',
    messages,
    step: sinceMessage.filter(({ kind }) => kind === 'reply').length,
    lastResult: texts('result').at(-1) ?? '',
    results: texts('result', history.findLastIndex(({ kind }) => kind === 'reply') + 1),
  };
}

export const sideAnswers = {
  title: '{"title":"Scripted session"}',
  summary: '<summary>The conversation so far was scripted.</summary>',
};
