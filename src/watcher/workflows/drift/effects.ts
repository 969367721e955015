import { describeContract } from '../../../core/contract';
import { isFinished, seatTitle } from '../../../core/progress';
import type { Seat, State, Task } from '../../../core/state';
import { message, writeToSeat } from '../../kernel/sessions/message';
import type { Ask, Effect } from '../../kernel/workflow';

/** An editor may save TASK.md at every pause in the typing. */
const TYPING_MS = 2000;

export function* driftEffects(task: Task, { drift }: State): Iterable<Effect> {
  if (task.life !== 'open') return;
  const amended = drift.goals.get(task.id);
  // A finished seat is not woken for it, and hears of it with its next work.
  if (amended && !amended.announced && !isFinished(task)) {
    const { at = 0, authorizedBy } = amended.versions.at(-1) ?? {};
    const text = `The person has amended the task. It now reads:\n\n${describeContract(task.contract)}\n\nIf that leaves work to do, do it and call \`report\`.`;
    yield {
      notBefore: authorizedBy === 'file' ? at + TYPING_MS : undefined,
      record: [
        { type: 'goal.announced', task: task.id },
        ...task.seats.map((seat) => message(seat, 'notice', text, false)),
      ],
    };
  }
  for (const seat of task.seats) {
    const ignored = drift.ignored.get(seat.id);
    if (ignored?.contractVersion === task.contractVersion && ignored.rounds === task.rounds.length)
      yield ignoredAsk(task, seat, ignored.key, ignored.fact);
  }
}

function ignoredAsk(task: Task, seat: Seat, key: string, fact: string): Ask {
  return {
    key: `drift ${seat.id} ${key}`,
    kind: 'drift',
    seat: seat.id,
    question: `${seatTitle(seat)} carried on after a warning. ${fact} Choose, or write to it.`,
    options: [
      {
        id: 'stop',
        label: 'Tell it to stop and explain',
        chosen: () => [
          message(
            seat,
            'notice',
            `${fact} The person asks you to stop that, and to explain with \`ask\` or \`report\`.`,
          ),
        ],
      },
      { id: 'continue', label: 'Let it continue', chosen: () => [] },
      writeToSeat(task, seat),
    ],
  };
}
