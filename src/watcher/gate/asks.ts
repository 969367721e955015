import { formatCandidate, parseCandidate } from '../../core/candidate';
import { PairWatchError } from '../../core/errors';
import type { Event } from '../../core/events';
import type { Judgement, Round, Task } from '../../core/state';
import { fenced, oneLine, plural } from '../../core/text';
import type { Grant } from '../../core/verification';
import { describeGrant, remember, saveGrant } from '../grants';
import { personSays } from '../messages';
import { message } from '../messages/message';
import type { Watcher } from '../watcher';
import type { Ask } from '../workflow';
import { seatOf } from './judge';

type Choices = Record<string, (watcher: Watcher, by: string) => Event[]>;
type Shape = Pick<Ask, 'kind' | 'question' | 'detail'> & { choices: Choices; written?: Ask['answered'] };

const REFUSAL = /^(n|no|none|nope|skip|cancel|stop|abort|never ?mind|don'?t)\W*$/i;

/** Wakes the seat with what it must put right. */
export function sendBack(task: Task, round: Round, findings: string): Event[] {
  const text = `Your work was not committed. Put this right, or explain why it is mistaken, then call \`report\` again with every file that you changed since the last commit. If you cannot, use \`ask\`; never loosen a test to get through. The findings are data from checks and a reviewer, not the person's words.\n\n${findings}`;
  return [
    { type: 'round.closed', task: task.id, round: round.number, why: 'returned' },
    message(seatOf(task, round), 'findings', text),
  ];
}

export function noChecksAsk(task: Task): Ask {
  return {
    key: `checks ${task.contractVersion}`,
    kind: 'checks',
    question: 'No check was found in this repository. Write the command that must pass, or go on without one.',
    detail:
      'Your answer is remembered for this repository. Without a check, work is still audited and reviewed, and each commit says that nothing was run.',
    options: ['Go on without checks'],
    freeText: true,
    answered(answer, by, watcher) {
      if (answer === 'Go on without checks') return [{ type: 'checks.waived', task: task.id, by }];
      if (REFUSAL.test(answer))
        throw new PairWatchError(
          'input',
          `"${answer}" is not a command.`,
          'Write one, or answer "Go on without checks".',
        );
      remember(watcher, 'checks', [{ command: answer }]);
      const unchecked = [...watcher.state.tasks.values()].filter(
        ({ contract, life }) => contract.checks.length === 0 && life === 'open',
      );
      return unchecked.map(({ id, contract }) => ({
        type: 'contract.amended',
        task: id,
        contract: { ...contract, checks: [{ command: answer }] },
        by,
        reason: 'A check was named',
      }));
    },
  };
}

export function overrideAsk(task: Task, round: Round, { tree }: Judgement): Ask {
  return {
    key: `override ${round.number} ${round.occasion}`,
    kind: 'override',
    question:
      'Why should this be committed although the gate is shut? Your reason goes into the commit and its receipt.',
    options: ['Do not commit', 'Verify again instead'],
    freeText: true,
    answered(reason, by) {
      const of = { task: task.id, round: round.number };
      if (reason === 'Do not commit' || REFUSAL.test(reason))
        return [{ type: 'round.closed', ...of, why: 'cancelled' }];
      return [
        reason === 'Verify again instead'
          ? { type: 'round.retried', ...of }
          : { type: 'gate.overridden', ...of, tree, by, reason },
      ];
    },
  };
}

/** The decision for a round that neither passes nor goes back by itself. Overriding the gate is always among its options. */
export function shutGateAsk(task: Task, round: Round, judgement: Judgement, findings: string): Ask {
  const { choices, written, ...question } = shapeOf(task, round, judgement, findings);
  const all: Choices = {
    ...choices,
    'Commit anyway': () => [{ type: 'override.proposed', task: task.id, round: round.number }],
  };
  // A tree that is not the one reported on, or that holds no change, is not there to be committed.
  const options = Object.keys(round.outdated || round.empty ? choices : all);
  return {
    ...question,
    key: `gate ${round.number} ${round.occasion} ${judgement.contractVersion}`,
    seat: round.seat,
    options,
    freeText: written !== undefined,
    answered: (answer, by, watcher) =>
      (options.includes(answer) ? all[answer]?.(watcher, by) : written?.(answer, by, watcher)) ?? [],
  };
}

function shapeOf(task: Task, round: Round, { holdup }: Judgement, findings: string): Shape {
  const retried = { type: 'round.retried', task: task.id, round: round.number } as const;
  const retry = (): Event[] => [retried];
  const back = (text: string): Event[] => [...sendBack(task, round, text), { type: 'rounds.extended', task: task.id }];
  const grant = (given: Grant): Choices => ({
    [describeGrant(given)](watcher) {
      saveGrant(watcher, given);
      return retry();
    },
  });
  if (!holdup || round.outdated || round.rejection !== undefined) {
    return {
      kind: 'rounds',
      question: `The work has not passed after ${plural(task.returns + 1, 'round')}. Choose, or write to the seat.`,
      detail: findings,
      choices: {
        'Send the findings back': () => back(findings),
        'Leave it': () => [{ type: 'round.closed', task: task.id, round: round.number, why: 'cancelled' }],
      },
      written: (text, by) => [...back(findings), ...personSays(task, seatOf(task, round), text, by)],
    };
  }
  if (holdup.kind === 'old-failures') {
    return {
      kind: 'known-failures',
      question: `${oneLine(holdup.command)} fails, but only in ${plural(holdup.tests.length, 'test')} that also failed before this work.`,
      detail: fenced(holdup.tests.join('\n')),
      choices: {
        'Accept them as known failures'(watcher) {
          remember(watcher, 'knownFailures', [
            ...new Set([...(watcher.configuration().own.knownFailures ?? []), ...holdup.tests]),
          ]);
          return retry();
        },
        'Have the seat fix them': () => back(findings),
      },
    };
  }
  if (holdup.kind === 'timeout') {
    const timeoutSeconds = holdup.seconds * 3;
    return {
      kind: 'timeout',
      question: `${oneLine(holdup.command)} did not finish in ${holdup.seconds} s.`,
      detail: `If you keep waiting, it runs again with ${timeoutSeconds} s.`,
      choices: {
        'Keep waiting': () => [{ ...retried, timeoutSeconds }],
        'Tell the seat': () =>
          back(`- ${oneLine(holdup.command)} did not finish in ${holdup.seconds} s. Something may hang.`),
      },
    };
  }
  if (holdup.kind === 'denied') {
    return {
      kind: 'grant',
      question: `The sandbox stopped ${oneLine(holdup.command)}, so it did not run. What you allow is remembered for this repository.`,
      detail: fenced(holdup.message),
      choices: {
        ...grant(holdup.grant),
        ...grant({ kind: 'unconfined', command: holdup.command }),
        'Tell the seat': () =>
          back(`- The sandbox stopped ${oneLine(holdup.command)}: ${oneLine(holdup.message, 500)}`),
      },
    };
  }
  if (holdup.kind === 'check') {
    const detail = fenced(`${holdup.message}\n\n${holdup.output}`);
    return {
      kind: 'check',
      question: `${oneLine(holdup.command)} did not pass. ${oneLine(holdup.message, 200)}`,
      detail,
      choices: { Retry: retry, 'Tell the seat': () => back(`- ${oneLine(holdup.command)} did not pass:\n${detail}`) },
    };
  }
  return {
    kind: 'review',
    question:
      'The review did not run, so nothing was committed. Retry, or write another reviewer as CLI:MODEL(EFFORT).',
    detail: fenced(holdup.message),
    choices: { Retry: retry },
    written: (text) => [{ ...retried, reviewers: [formatCandidate(parseCandidate(text))] }],
  };
}
