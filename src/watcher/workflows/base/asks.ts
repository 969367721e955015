import type { CheckPlan } from '../../../core/check-plan';
import type { Event } from '../../../core/events';
import { checksAreWaived } from '../../../core/gate';
import type { State, Task } from '../../../core/state';
import { fenced, oneLine } from '../../../core/text';
import { logError } from '../../../system/log';
import { retry } from '../../kernel/options';
import type { Ask } from '../../kernel/workflow';
import { commandOption, tryAgain } from '../../tasks/check-choice';
import { grantOptions } from '../../tasks/grants';
import { rememberAsItIs } from './trial';

export function* checkAsks(task: Task, state: State): Iterable<Ask> {
  if (task.pacedBy === 'workflow') return;
  const round = task.rounds.at(-1);
  const expectsWork = task.contract.mode === 'implement' && !task.pacedBy && !task.unattended;
  // A report that changes nothing needs no check.
  if (round ? round.empty || round.closed : !expectsWork) return;
  const { problem } = task.checkPlan;
  if (problem) yield brokenCheckAsk(task, problem);
  else if (task.contract.checks.length === 0 && !checksAreWaived(state, task)) yield noChecksAsk(task);
}

function noChecksAsk(task: Task): Ask {
  return {
    key: `checks ${task.checkPlans}`,
    kind: 'checks',
    question: 'No check was found in this repository. Write the command that must pass, or go on without one.',
    detail:
      'The seat works meanwhile, and your answer is remembered for this repository. Without a check, work is still audited and reviewed, and each commit says that nothing was run.',
    options: [
      {
        id: 'waive',
        label: 'Go on without checks',
        risky: true,
        chosen: ({ by }) => [{ type: 'checks.waived', task: task.id, by }],
      },
      commandOption(task),
    ],
  };
}

function brokenCheckAsk(task: Task, { check, message, output, grant }: NonNullable<CheckPlan['problem']>): Ask {
  const plan = { ...task.checkPlan, problem: undefined };
  const again = (): Event[] => [tryAgain(task)];
  return {
    key: `checks ${task.checkPlans}`,
    kind: 'checks',
    question: `${oneLine(check.command)} does not work on the base, before any change. ${oneLine(message, 300)} Write another command, or choose.`,
    detail: [
      "The seat works meanwhile. A command starts in the repository's top folder.",
      ...(output ? [fenced(output)] : []),
    ].join('\n\n'),
    options: [
      ...(grant ? grantOptions(grant, check.command, again) : []),
      retry(again),
      {
        id: 'keep',
        label: 'Keep this check',
        does: 'The work must make it pass.',
        chosen({ watcher }) {
          rememberAsItIs(watcher, task).catch(logError);
          return [{ type: 'checks.planned', task: task.id, plan }];
        },
      },
      commandOption(task, check.command),
    ],
  };
}
