import type { Event } from '../../core/events';
import type { Prompt, Seat, Task } from '../../core/state';
import { message } from '../messages/message';
import type { Effect } from '../workflow';

export function promptKey(seat: Seat, prompt: string, index: number): string {
  return `prompt ${seat.id} ${prompt} ${index}`;
}

/** Puts a prompt's questions to the person one at a time, then takes the answers back to the seat. */
export function promptEffect(task: Task, seat: Seat, { id, kind, questions, answers }: Prompt): Effect {
  const of = { task: task.id, seat: seat.id, id };
  const closed: Event = { type: 'prompt.closed', ...of };
  const question = questions[answers.length];
  if (question) {
    const key = promptKey(seat, id, answers.length);
    return {
      ...question,
      key,
      kind,
      seat: seat.id,
      answered: (answer) => [{ type: 'prompt.answered', ...of, answer }],
    };
  }
  if (kind === 'ask') {
    const text = `You asked: ${questions[0]?.question}\n\nThe person answered: ${answers[0]}`;
    return { record: [closed, message(seat, 'answer', text)] };
  }
  return {
    key: `answer ${seat.id} ${id}`,
    title: `Passing your answer to ${seat.id}`,
    quiet: true,
    async run({ connections }, signal) {
      await (await connections.handle(seat, signal)).answer(id, answers);
      return [closed];
    },
  };
}
