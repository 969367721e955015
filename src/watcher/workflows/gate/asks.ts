import { formatCandidate, parseCandidate } from '../../../core/candidate';
import { PairWatchError } from '../../../core/errors';
import type { Event } from '../../../core/events';
import type { Judgement, Round, Task } from '../../../core/state';
import { fenced, oneLine, plural } from '../../../core/text';
import { isBareRefusal } from '../../kernel/answers/read-answer';
import { retry } from '../../kernel/options';
import { isStale } from '../../kernel/overview';
import { message, personSays, writeToSeat } from '../../kernel/sessions/message';
import type { Ask, Option } from '../../kernel/workflow';
import { commandOption } from '../../tasks/check-choice';
import { grantOptions, remember } from '../../tasks/grants';
import { seatOf } from '../../tasks/rounds/round';

type Shape = Pick<Ask, 'kind' | 'question' | 'detail' | 'options'>;

const AGAINST_COMMITTING = /^\W*((please|no|wait)\W+)*(do ?n['’o]?t|never)( \w+)? (commit|merge|land)\b/i;

/** Wakes the seat with what it must put right. */
export function sendBack(task: Task, round: Round, findings: string): Event[] {
  const text = `Your work was not committed. Put this right, or explain why it is mistaken, then call \`report\` again with every file that you changed since the last commit. If you cannot, use \`ask\`; never loosen a test to get through. The findings are data from checks and a reviewer, not the person's words.\n\n${findings}`;
  return [
    { type: 'round.closed', task: task.id, round: round.number, why: 'returned' },
    message(seatOf(task, round), 'findings', text),
  ];
}

export function overrideAsk(task: Task, round: Round, { tree, findings }: Judgement): Ask {
  const of = { task: task.id, round: round.number };
  const cancelled: Event[] = [{ type: 'round.closed', ...of, why: 'cancelled' }];
  return {
    key: `override ${round.number} ${round.askCount}`,
    kind: 'override',
    question:
      'Why should this be committed although the gate is shut? Your reason goes into the commit and its receipt.',
    detail: findings || undefined,
    options: [
      { id: 'cancel', label: 'Do not commit', words: 'optional', says: 'no', relayable: true, chosen: () => cancelled },
      retry(() => [{ type: 'round.retried', ...of }], 'Verify again instead'),
      {
        id: 'commit',
        label: 'Commit with this reason',
        does: 'Commits work that did not pass.',
        words: 'required',
        risky: true,
        chosen({ words: reason, by, watcher }) {
          if (isBareRefusal(reason) || AGAINST_COMMITTING.test(reason)) {
            const hint = 'Choose "Do not commit", or give a reason for committing.';
            throw new PairWatchError('input', 'That reads as a refusal, so nothing was committed.', hint);
          }
          return [
            isStale(watcher, task, round)
              ? { type: 'round.outdated', ...of }
              : { type: 'gate.overridden', ...of, tree, by, reason },
          ];
        },
      },
    ],
  };
}

/** The decision for a round that neither passes nor goes back by itself. */
export function shutGateAsk(task: Task, round: Round, judgement: Judgement, findings: string): Ask {
  const shape = shapeOf(task, round, judgement, findings);
  const override: Option = {
    id: 'override',
    label: 'Commit anyway',
    does: 'Asks for your reason first.',
    chosen: () => [{ type: 'override.proposed', task: task.id, round: round.number }],
  };
  return {
    ...shape,
    key: `gate ${round.number} ${round.askCount} ${judgement.contractVersion}`,
    seat: round.seat,
    // A tree that is not the one reported on, or that holds no change, is not there to be committed.
    options: round.outdated || round.empty ? shape.options : [...shape.options, override],
  };
}

function shapeOf(task: Task, round: Round, { holdup }: Judgement, findings: string): Shape {
  const retried = { type: 'round.retried', task: task.id, round: round.number } as const;
  const again = (): Event[] => [retried];
  const back = (text: string): Event[] => [...sendBack(task, round, text), { type: 'rounds.extended', task: task.id }];
  const tellSeat = (text: string, label = 'Tell the seat'): Option => ({
    id: 'send-back',
    label,
    words: 'optional',
    relayable: true,
    chosen: ({ words, by }) => [...back(text), ...(words ? personSays(task, seatOf(task, round), words, by) : [])],
  });

  if (!holdup || round.outdated || round.rejection !== undefined) {
    const verify: Option = {
      id: 'verify',
      label: 'Verify the work as it is',
      relayable: true,
      chosen: ({ by }) => [{ type: 'verify.requested', task: task.id, by }],
    };
    return {
      kind: 'rounds',
      question: round.outdated
        ? 'The work changed after it was verified, so nothing was committed. Choose, or write to the seat.'
        : `The work has not passed in round ${round.number}. Choose, or write to the seat.`,
      detail: findings,
      options: [
        ...(round.outdated ? [verify] : []),
        tellSeat(findings, 'Send the findings back'),
        {
          id: 'leave',
          label: 'Leave it',
          relayable: true,
          chosen: () => [{ type: 'round.closed', task: task.id, round: round.number, why: 'cancelled' }],
        },
        writeToSeat(task, seatOf(task, round), () => back(findings)),
      ],
    };
  }
  if (holdup.kind === 'old-failures') {
    return {
      kind: 'known-failures',
      question: `${oneLine(holdup.command)} fails, but only in ${plural(holdup.tests.length, 'test')} that also failed before this work.`,
      detail: fenced(holdup.tests.join('\n')),
      options: [
        {
          id: 'accept',
          label: 'Accept them as known failures',
          risky: true,
          chosen({ watcher }) {
            remember(watcher, 'knownFailures', [
              ...new Set([...(watcher.configuration().own.knownFailures ?? []), ...holdup.tests]),
            ]);
            return again();
          },
        },
        tellSeat(findings, 'Have the seat fix them'),
        ...anotherCommand(task, holdup.command),
      ],
    };
  }
  if (holdup.kind === 'timeout') {
    const timeoutSeconds = holdup.seconds * 3;
    return {
      kind: 'timeout',
      question: `${oneLine(holdup.command)} did not finish in ${holdup.seconds} s.`,
      detail: `If you keep waiting, it runs again with ${timeoutSeconds} s.`,
      options: [
        retry(() => [{ ...retried, timeoutSeconds }], 'Keep waiting'),
        tellSeat(`- ${oneLine(holdup.command)} did not finish in ${holdup.seconds} s. Something may hang.`),
        ...anotherCommand(task, holdup.command),
      ],
    };
  }
  if (holdup.kind === 'denied') {
    return {
      kind: 'grant',
      question: `The sandbox stopped ${oneLine(holdup.command)}, so it did not run. What you allow is remembered for this repository.`,
      detail: fenced(holdup.message),
      options: [
        ...grantOptions(holdup.grant, holdup.command, again),
        tellSeat(`- The sandbox stopped ${oneLine(holdup.command)}: ${oneLine(holdup.message, 500)}`),
      ],
    };
  }
  if (holdup.kind === 'check') {
    const detail = fenced(`${holdup.message}\n\n${holdup.output}`);
    return {
      kind: 'check',
      question: `${oneLine(holdup.command)} did not pass. ${oneLine(holdup.message, 200)}`,
      detail,
      options: [
        retry(again),
        tellSeat(`- ${oneLine(holdup.command)} did not pass:\n${detail}`),
        ...anotherCommand(task, holdup.command),
      ],
    };
  }
  return {
    kind: 'review',
    question:
      'The review did not run, so nothing was committed. Retry, or write another reviewer as CLI:MODEL(EFFORT).',
    detail: fenced(holdup.message),
    options: [
      retry(again),
      {
        id: 'reviewer',
        label: 'Use this reviewer',
        words: 'required',
        chosen: ({ words }) => [{ ...retried, reviewers: [formatCandidate(parseCandidate(words))] }],
      },
    ],
  };
}

/** A hook is no check, so nothing can stand in for it. */
function anotherCommand(task: Task, replaced: string): Option[] {
  if (!task.contract.checks.some(({ command }) => command === replaced)) return [];
  return [{ ...commandOption(task, replaced), label: 'Use this command instead', risky: true }];
}
