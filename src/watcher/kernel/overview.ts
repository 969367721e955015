import { formatCandidate } from '../../core/candidate';
import { isWarning } from '../../core/notes';
import { candidateOf, isMerged, isPaused, isRetired, phaseOf, roundsUnder, statusOf } from '../../core/progress';
import type { Decision, Round, Seat, Task } from '../../core/state';
import type { AnsweredDecisionView, DecisionView, Overview, SeatView, TaskView } from '../../core/views';
import { questionOf } from './options';
import { tmuxSocketOf } from './sessions/terminal';
import type { Ask, Watcher } from './workflow';

const TRANSITIONS: Partial<Record<Task['life'], TaskView['transition']>> = {
  retiring: 'retiring',
  saved: 'retiring',
  restoring: 'restoring',
};

export function overviewOf(watcher: Watcher): Overview {
  const tasks = [...watcher.state.tasks.values()].filter(({ life }) => life !== 'abandoned');
  const open = tasks.flatMap(({ openDecisions }) => [...openDecisions.values()]);
  return {
    tasks: tasks.map((task) => taskView(watcher, task)),
    seats: tasks.flatMap((task) => task.seats.map((seat) => seatView(watcher, task, seat))),
    decisions: open
      .sort((a, b) => a.openedAt - b.openedAt)
      .map((each) => decisionView(each, watcher.runner.askOf(each))),
  };
}

/** The work or the contract has moved on since the round was judged. */
export function isStale(watcher: Watcher, task: Task, round: Round): boolean {
  const { tree } = watcher.live(task);
  const edited = tree !== undefined && tree !== round.snapshot && tree !== round.judgement?.tree;
  if (edited || round !== task.rounds.at(-1) || round.outdated || round.closed === 'superseded') return true;
  return (
    round.closed !== 'committed' &&
    round.closed !== 'answered' &&
    (round.judgement?.contractVersion ?? task.contractVersion) !== task.contractVersion
  );
}

export function taskView(watcher: Watcher, task: Task): TaskView {
  const live = watcher.live(task);
  const round = task.rounds.at(-1);
  const job = watcher.runner.running(task).find(({ quiet }) => !quiet);
  const { audit, checks, review, noCheckRan } = round?.judgement ?? {};
  return {
    id: task.id,
    phase: phaseOf(task),
    branch: task.branch,
    worktree: task.worktree,
    commit: task.commit,
    goal: task.contract.goal,
    issue: task.issue && { number: task.issue.number, url: task.issue.url, title: task.issue.title },
    contractFile: '',
    baseBranch: task.baseBranch,
    startedAt: task.createdAt,
    paused: isPaused(task),
    transition: TRANSITIONS[task.life],
    queued: false,
    merged: isMerged(task),
    cancellable:
      (task.landing !== undefined && !task.landing.move) ||
      (job !== undefined && round !== undefined && !round.closed && !round.built),
    rounds: task.rounds.length,
    gate:
      round && !(round.empty && audit === 'pass')
        ? {
            audit,
            checks,
            review,
            noCheckRan,
            onOverride: roundsUnder(task, round).some(({ override }) => override) || undefined,
            tryingHunks: round.hunksWanted ? true : undefined,
            stale: isStale(watcher, task, round),
          }
        : undefined,
    changes: isRetired(task) ? undefined : live.changes,
    tokens: task.seats.reduce((sum, seat) => sum + tokensOf(watcher, seat), task.reviewTokens ?? 0),
    reviewTokens: task.reviewTokens ?? 0,
    limits: task.limits,
    summary: round?.report.summary,
    notes: [...task.notes.values()],
    warnings: [...task.notes].flatMap(([topic, note]) => (isWarning(topic) ? note : [])),
    ...Object.assign({}, ...watcher.workflows.map((workflow) => workflow.view?.(watcher, task))),
    ...(job && { step: live.step ?? job.title }),
  };
}

function tokensOf({ connections }: Watcher, seat: Seat): number {
  const usage = new Map(seat.usage);
  const running = connections.live(seat).usage;
  if (running) usage.set(seat.session?.session ?? '', running);
  return [...usage.values()].reduce((sum, { tokens }) => sum + tokens, 0);
}

function seatView(watcher: Watcher, task: Task, seat: Seat): SeatView {
  const candidate = candidateOf(seat);
  const live = watcher.connections.live(seat);
  return {
    id: seat.id,
    task: task.id,
    cli: candidate.cli,
    status: statusOf(task, seat),
    candidate: formatCandidate({ ...candidate, model: seat.session?.model ?? candidate.model }),
    candidateSource: seat.source,
    activity: seat.exit?.reason ?? live.retrying ?? [...live.tools.values()].at(-1),
    since: seat.since,
    tokens: tokensOf(watcher, seat),
    queued: seat.outbox.length,
    held: seat.held,
    confined: seat.confined,
    terminal:
      seat.process === 'running' && !seat.chat
        ? { socket: tmuxSocketOf(watcher.places, seat), session: seat.id }
        : undefined,
  };
}

/** An open decision offers what its ask offers now, which may be more than when an earlier release opened it. */
export function decisionView(
  { id, task, seat, kind, question, openedAt, deferred }: Decision,
  ask?: Ask,
): DecisionView {
  const choices = ask?.options.map(({ chosen: _, relayable: __, ...choice }) => choice) ?? [];
  return { id, task, seat, kind, ...(ask ? questionOf(ask) : question), choices, openedAt, deferred };
}

export function closedDecisionView(decision: Decision): AnsweredDecisionView | undefined {
  const { closed } = decision;
  return closed && { ...decisionView(decision), answer: closed.answer, by: closed.by, closedAt: closed.at };
}
