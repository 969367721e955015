import type { SeatPrompt } from '../agent';
import type { Message } from './outbox';
import type { ItemOf } from './protocol';

// The model's question tool does not wait. It shows as a message, and any later message can answer it.

const ANSWER_PREFIX = 'answer:';

export function questionPrompt({ id, questions }: ItemOf<'agentMessage'>): SeatPrompt | undefined {
  if (!questions?.length) return undefined;
  return {
    id,
    kind: 'question',
    questions: questions.map(({ title, options }) => ({ question: title, options: options ?? [], freeText: true })),
  };
}

export function answerMessage({ id, questions }: SeatPrompt, answers: string[]): Message {
  const pairs = questions.map(({ question }, index) => `Question: ${question}\nAnswer: ${answers[index] ?? ''}`);
  return { id: `${ANSWER_PREFIX}${id}`, text: ['The user answered in Pair Watch.', ...pairs].join('\n\n') };
}

export function promptAnsweredBy(messageId: string): string | undefined {
  return messageId.startsWith(ANSWER_PREFIX) ? messageId.slice(ANSWER_PREFIX.length) : undefined;
}
