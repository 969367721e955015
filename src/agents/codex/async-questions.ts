import * as z from 'zod';
import { parseJson } from '../../core/json';
import type { Message, SeatPrompt } from '../agent';
import type { Prompts } from './prompts';
import type { ItemOf } from './protocol';

const ANSWER_PREFIX = 'answer:';
const TERMINAL_REPLY = /^<send_user_message_question_reply>(.*)<\/send_user_message_question_reply>$/s;

const TerminalReply = z.array(z.object({ answer: z.string(), questionItemId: z.string() }));
const QuestionId = z.tuple([z.string(), z.string(), z.number()]);

/** The model's own questions. It does not wait for them: each is a message, and a later message answers it. */
export class AsyncQuestions {
  private readonly unanswered = new Map<string, { prompt: SeatPrompt; answers: (string | undefined)[] }>();

  constructor(
    private readonly prompts: Prompts,
    private readonly deliver: (message: Message) => Promise<void>,
  ) {}

  /** Nobody is asked until `raise`, since history may go on to show the answer. */
  note({ id, questions: asked }: ItemOf<'agentMessage'>): void {
    if (!asked?.length || this.unanswered.has(id)) return;
    const questions = asked.map(({ title, options }) => ({ question: title, options: options ?? [], freeText: true }));
    this.unanswered.set(id, { prompt: { id, kind: 'question', questions }, answers: asked.map(() => undefined) });
  }

  raise(ids: Iterable<string> = this.unanswered.keys()): void {
    for (const id of ids) {
      const prompt = this.unanswered.get(id)?.prompt;
      if (prompt) this.prompts.raise(prompt, (answers) => this.deliver(answerMessage(prompt, answers)));
    }
  }

  /** Whether this message of ours is an answer. */
  takeOwnAnswer(messageId: string): boolean {
    if (!messageId.startsWith(ANSWER_PREFIX)) return false;
    this.unanswered.delete(messageId.slice(ANSWER_PREFIX.length));
    return true;
  }

  /** Whether this text came from the terminal's question form. It quotes the model, so it is not the person's words. */
  takeTerminalAnswer(text: string): boolean {
    const replies = parseJson(TerminalReply, TERMINAL_REPLY.exec(text.trim())?.[1] ?? '');
    for (const { answer, questionItemId } of replies ?? []) {
      const [, id = '', index = 0] = parseJson(QuestionId, questionItemId) ?? [];
      const question = this.unanswered.get(id);
      if (!question) continue;
      question.answers[index] = answer;
      if (!question.answers.includes(undefined)) this.close(id);
    }
    return replies !== undefined;
  }

  /** The person has moved on. */
  closeAll(): void {
    for (const id of this.unanswered.keys()) this.close(id);
  }

  private close(id: string): void {
    const given = this.unanswered.get(id)?.answers ?? [];
    const answers = given.some(Boolean) ? given.map((answer) => answer ?? '') : undefined;
    // An answer given while no watcher ran must still reach the record.
    if (answers) this.raise([id]);
    this.prompts.close(id, answers);
    this.unanswered.delete(id);
  }
}

function answerMessage({ id, questions }: SeatPrompt, answers: string[]): Message {
  const pairs = questions.map(({ question }, index) => `Question: ${question}\nAnswer: ${answers[index] ?? ''}`);
  return { id: `${ANSWER_PREFIX}${id}`, text: ['The user answered in Pair Watch.', ...pairs].join('\n\n') };
}
