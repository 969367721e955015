import { isUnsettled } from '../../../core/check-plan';
import type { Event } from '../../../core/events';
import { checksAreWaived, clearedTree, stageOf } from '../../../core/gate';
import { hasWorkInHand, isBusy } from '../../../core/progress';
import { DEFAULT_MAX_ROUNDS } from '../../../core/settings';
import type { Judgement, Round, State, Task } from '../../../core/state';
import type { Effect, Workflow } from '../../kernel/workflow';
import { describeRefusedMessage } from '../../tasks/rounds/findings';
import { hunksJob } from '../../tasks/rounds/hunks';
import { judge } from '../../tasks/rounds/judge';
import { requestedReport, takeHeldReports, takeReport } from '../../tasks/rounds/report';
import { overrideAsk, sendBack, shutGateAsk } from './asks';
import { adoptBase, commitRound } from './commit';
import { checkEarly } from './early-checks';
import { gateHandlers } from './handlers';
import { reportTool } from './report-tool';

const OUTDATED = '- The worktree changed after your report, so what was checked is no longer what is there.';

/** From a report to a commit, back to the seat, or to the person. */
export const gateWorkflow: Workflow = {
  tools: [reportTool],
  handlers: gateHandlers,
  onEvent: checkEarly,

  *next(task, state, { settings }) {
    yield* hunksJob(task);
    const round = task.rounds.at(-1);
    const { judgement } = round ?? {};
    const committing = round?.built
      ? round.closed !== 'committed'
      : task.life === 'open' && !task.update && clearedTree(state, task);
    if (round && judgement && committing) {
      const key = `commit ${round.number} ${round.attempt}`;
      return yield {
        key,
        title: 'Committing',
        exclusive: true,
        run: (watcher, signal) => commitRound(watcher, task, round, judgement, signal),
      };
    }
    if (task.life !== 'open' || task.update || task.pacedBy === 'workflow') return;
    const snapshot = { key: `snapshot ${task.rounds.length}`, title: 'Taking a snapshot', exclusive: true };
    if (task.verifyRequestedBy || task.heldReports.length > 0) {
      if (task.seats.length > 1 && task.seats.some(isBusy)) return;
      if (task.heldReports.length > 0 && !task.setup.done) return;
      yield {
        ...snapshot,
        run: async (watcher) => [
          await (task.heldReports.length > 0
            ? takeHeldReports(watcher, task)
            : takeReport(watcher, task, requestedReport(task))),
        ],
      };
    } else if (round && !round.closed) {
      // A loop has spent the turns that it was given, so its findings go to the person.
      yield* roundEffects(
        task,
        state,
        round,
        task.unattended && !round.seat ? 0 : (settings.maxRounds ?? DEFAULT_MAX_ROUNDS),
      );
    }
  },
};

function* roundEffects(task: Task, state: State, round: Round, maxRounds: number): Iterable<Effect> {
  const lacksChecks = task.contract.checks.length === 0 && !checksAreWaived(state, task);
  if (!round.empty && (lacksChecks || isUnsettled(task.checkPlan))) return;
  const shut = (judgement: Judgement | undefined, findings: string, isSeatsToFix: boolean): Effect =>
    !judgement || (isSeatsToFix && task.returns < maxRounds)
      ? { record: sendBack(task, round, findings) }
      : shutGateAsk(task, round, judgement, findings);
  const stage = stageOf(task, round);
  switch (stage.kind) {
    case 'unjudged': {
      // New words from the person may bring new work, so an earlier report is judged again only when the seat is done.
      if (round.reportedUnder < task.contractVersion && task.seats.some(hasWorkInHand)) return;
      const key = `judge ${round.number} ${round.attempt} ${task.contractVersion}`;
      return yield { key, title: 'Auditing', run: (watcher, signal) => judge(watcher, task, round, signal) };
    }
    case 'answered':
      return yield closeAnswered(task, round);
    case 'outdated':
      // Whoever was about to override is the one to hear that the work has changed.
      return yield shut(stage.judgement, OUTDATED, !round.override && !round.overrideProposed);
    case 'overriding':
      return yield overrideAsk(task, round, stage.judgement);
    case 'message-refused':
      return yield shut(stage.judgement, describeRefusedMessage(stage.output), true);
    case 'judged':
      return yield shut(stage.judgement, stage.judgement.findings, !stage.judgement.holdup && !hasGivenUp(task, round));
  }
}

function closeAnswered(task: Task, round: Round): Effect {
  const record: Event[] = [{ type: 'round.closed', task: task.id, round: round.number, why: 'answered' }];
  const base = task.mergedBase;
  if (!base) return { record };
  return {
    key: `adopt ${round.number}`,
    title: 'Moving the branch',
    exclusive: true,
    run: (watcher) => adoptBase(watcher, task, base).then(() => record),
  };
}

/** The seat has had the findings, changed nothing, and says itself that a check fails. Another round would only press it to cheat. */
function hasGivenUp(task: Task, { number, snapshot, report }: Round): boolean {
  const before = task.rounds[number - 2];
  return (
    before?.closed === 'returned' &&
    before.snapshot === snapshot &&
    report.checks?.some(({ passed }) => !passed) === true
  );
}
