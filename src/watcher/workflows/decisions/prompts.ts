import type { Event } from '../../../core/events';
import { seatTitle } from '../../../core/progress';
import type { Question } from '../../../core/questions';
import type { Prompt, Seat, Task } from '../../../core/state';
import { promptKey } from '../../kernel/answers/answer';
import { message, personSays } from '../../kernel/sessions/message';
import type { Effect, Option } from '../../kernel/workflow';
import { planApproved } from '../../tasks/plan';

/** Puts a prompt's questions to the person one at a time, then takes the answers back to the seat. */
export function* promptEffects(task: Task, seat: Seat, { id, kind, questions, answers }: Prompt): Iterable<Effect> {
  const of = { task: task.id, seat: seat.id, id };
  const closed: Event = { type: 'prompt.closed', ...of };
  const question = questions[answers.length];
  if (question) {
    const answered = (answer: string): Event[] => [{ type: 'prompt.answered', ...of, answer }];
    const isApproval = kind === 'plan' || kind === 'permission';
    const options = isApproval
      ? approvalOptions(task, seat, kind, question, answered)
      : replyOptions(kind, question, answered);
    return yield { ...question, key: promptKey(seat, id, answers.length), kind, seat: seat.id, options };
  }
  if (kind === 'ask') {
    const text = `You asked: ${questions[0]?.question}\n\nThe person answered: ${answers[0]}`;
    return yield { record: [closed, message(seat, 'answer', text)] };
  }
  // Words that came with an approval must be waiting for the model when it goes ahead.
  if (seat.ready && seat.outbox.some((each) => each.kind === 'person' && !each.handedAt)) return;
  yield {
    key: `answer ${seat.id} ${id}`,
    title: `Passing your answer to ${seatTitle(seat)}`,
    quiet: true,
    async run({ connections }, signal) {
      await (await connections.handle(seat, signal)).answer(id, answers);
      return [closed];
    },
  };
}

type Answered = (answer: string) => Event[];

function replyOptions(kind: Prompt['kind'], { options, freeText }: Question, answered: Answered): Option[] {
  const relayable = kind !== 'startup';
  const listed = options.map(
    (label, index): Option => ({
      id: String(index + 1),
      label,
      words: freeText ? 'optional' : undefined,
      relayable,
      chosen: ({ words }) => answered(words ? `${label}: ${words}` : label),
    }),
  );
  const written: Option = {
    id: 'write',
    label: 'Send as the answer',
    words: 'required',
    relayable,
    chosen: ({ words }) => answered(words),
  };
  return freeText ? [...listed, written] : listed;
}

/** A CLI lists the refusal last. Words go with a refusal as its reason, and with an approval as a message of their own. */
function approvalOptions(
  task: Task,
  seat: Seat,
  kind: Prompt['kind'],
  question: Question,
  answered: Answered,
): Option[] {
  return question.options.map((label, index): Option => {
    const refuses = index === question.options.length - 1;
    return {
      id: refuses ? 'refuse' : `approve-${index + 1}`,
      label,
      words: question.freeText ? 'optional' : undefined,
      says: refuses ? 'no' : index === 0 ? 'yes' : undefined,
      risky: !refuses,
      relayable: kind === 'plan',
      chosen({ words, by }) {
        if (refuses) return answered(words ? `${label}: ${words}` : label);
        return [
          ...(kind === 'plan' && question.detail ? planApproved(task, question.detail, by, words) : []),
          ...(words ? personSays(task, seat, words, by) : []),
          ...answered(label),
        ];
      },
    };
  });
}
