import { cliTitles } from '../../core/candidate';
import { describePullRequest } from '../../core/pull-request';
import { inert, plural } from '../../core/text';
import { currentLimits, describeLimit, describeTokens } from '../../core/usage';
import type { Outcome } from '../../core/verification';
import type { GateView, PullRequestView, SeatStatus, SeatView, TaskView } from '../../core/views';
import { advice } from '../wording';
import { seatContext } from './actions';
import { duration, joined, type Row } from './row';
import { isQuestion, type TaskStatus } from './standing';
import { ATTENTION, type Icon, PASSED, states } from './states';

const SEAT_ICONS: Partial<Record<SeatStatus, Icon>> = { stalled: states.stalled.icon, exited: states.exited.icon };
const OUTCOMES: Record<Outcome, string> = { pass: '✓', fail: '✗', 'did-not-run': '–' };

/** What is worth knowing and needs no answer. */
export function notesOf({ task, halt }: TaskStatus): Record<'warnings' | 'notes', string[]> {
  const shown = (notes: string[]): string[] =>
    notes.filter((note) => note !== task.proposal?.note).map((note) => inert(advice(note)));
  return {
    warnings: shown([...(halt ? [halt.reason] : []), ...task.warnings]),
    notes: shown(task.notes.filter((note) => !task.warnings.includes(note))),
  };
}

/** The rows under a task. */
export function detailRows(standing: TaskStatus, now: number): Row[] {
  const { task, seats, decisions } = standing;
  const { step, proposal } = task;
  const { warnings, notes } = notesOf(standing);
  const noteRow =
    (icon: Icon) =>
    (label: string, index: number): Row => ({ id: `${icon[0]} ${index}`, label, icon, opens: 'openReview' });
  const asked = decisions.some(isQuestion);
  const rows: (Row | undefined | '')[] = [
    proposal && {
      id: 'proposal',
      label: 'Accept a new goal?',
      description: proposal.goal.statement,
      tooltip: `Your words seem to ask for this goal:\n${proposal.goal.statement}`,
      icon: ['lightbulb', ATTENTION],
      context: 'next_acceptGoal',
      opens: 'acceptGoal',
    },
    ...warnings.map(noteRow(['warning', ATTENTION])),
    step && { id: 'step', label: step, icon: ['gear'] },
    ...seats.map((seat) => seatRow(seat, asked, now)),
    ...workRows(task),
    usageRow(task, now),
    ...notes.map(noteRow(['info'])),
  ];
  return rows.filter((row) => !!row);
}

function seatRow(seat: SeatView, asked: boolean, now: number): Row {
  const status = `${asked && seat.status === 'idle' ? 'waiting' : seat.status} ${duration(now - seat.since)}`;
  const flags = joined([
    seat.held && 'held',
    seat.queued > 0 && `${seat.queued} queued`,
    !seat.confined && seat.status !== 'starting' && 'unconfined',
  ]);
  const tokens = seat.tokens > 0 && describeTokens(seat.tokens);
  return {
    id: `seat ${seat.id}`,
    seat: seat.id,
    label: cliTitles[seat.cli],
    description: joined([status, flags, seat.activity]),
    tooltip: joined(
      [joined([seat.id, status, flags]), seat.activity, `${seat.candidate}, from ${seat.candidateSource}`, tokens],
      '\n',
    ),
    icon: SEAT_ICONS[seat.status] ?? [seat.held ? 'debug-pause' : 'terminal'],
    context: seatContext(seat),
    opens: 'openTerminal',
  };
}

function usageRow(task: TaskView, now: number): Row | undefined {
  if (!task.tokens) return undefined;
  const limits = currentLimits([task], now);
  const fullest = limits.map(
    ({ cli, windows }) => `${cliTitles[cli]} limit ${Math.max(...windows.map(({ usedPercent }) => usedPercent))}%`,
  );
  return {
    id: 'usage',
    label: describeTokens(task.tokens),
    description: joined(fullest),
    tooltip: joined(
      [describeTokens(task.tokens, task.reviewTokens), ...limits.map((limit) => describeLimit(limit, now))],
      '\n',
    ),
    icon: ['dashboard'],
  };
}

function workRows({ changes, gate, rounds, pullRequest, pullRequestStatus }: TaskView): Row[] {
  const rows: Row[] = [];
  if (changes?.files) {
    const label = `+${changes.added} −${changes.removed}`;
    rows.push({
      id: 'changes',
      label,
      description: plural(changes.files, 'file'),
      icon: ['diff'],
      opens: 'openChanges',
    });
  }
  if (gate?.audit) rows.push(gateRow(gate, rounds));
  if (pullRequest && pullRequestStatus) rows.push(pullRequestRow(pullRequest, pullRequestStatus));
  return rows;
}

/** Such as "#12". */
export const numberOf = (pullRequest: string): string => `#${inert(pullRequest.split('/').at(-1) ?? '')}`;

function pullRequestRow(url: string, status: PullRequestView): Row {
  const [state, ...facts] = describePullRequest(status);
  const isInTrouble = status.ci === 'failed' || status.conflicts || status.review === 'changes-requested';
  const shape = status.state === 'closed' ? '-closed' : status.draft ? '-draft' : '';
  return {
    id: 'pull request',
    label: `${numberOf(url)} ${state}`,
    description: joined(facts),
    tooltip: joined([inert(url), ...facts], '\n'),
    icon: [status.state === 'merged' ? 'git-merge' : `git-pull-request${shape}`, isInTrouble ? ATTENTION : undefined],
    opens: 'openPullRequest',
  };
}

function gateRow({ audit, checks, review, noCheckRan, stale }: GateView, round: number): Row {
  const stages = Object.entries({
    Audit: audit,
    Checks: noCheckRan ? ('did-not-run' as const) : checks,
    Review: review,
  });
  const outcomes = stages.map(([, outcome]) => outcome);
  let icon: Icon = ['shield'];
  if (!stale && outcomes.includes('fail')) icon = ['error', 'errorForeground'];
  if (!stale && outcomes.every((outcome) => outcome === 'pass')) icon = ['verified', PASSED];
  const results = joined(
    stages.map(([name, outcome]) => outcome && `${name} ${OUTCOMES[outcome]}`),
    ' · ',
  );
  return {
    id: 'gate',
    label: stale ? `Round ${round} is stale` : results,
    tooltip: joined(
      [
        `Round ${round}`,
        ...stages.map(([name, outcome]) => `${name}: ${outcome?.replaceAll('-', ' ') ?? 'not reached'}`),
        stale && 'The work or the contract has changed since.',
      ],
      '\n',
    ),
    icon,
    opens: 'openReview',
  };
}
