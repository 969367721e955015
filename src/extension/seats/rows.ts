import { cliTitles } from '../../core/candidate';
import { plural } from '../../core/text';
import type { Outcome } from '../../core/verification';
import type { GateView, Phase, SeatStatus, SeatView, TaskView } from '../../core/views';
import { seatContext, taskContext } from './actions';
import { isBusy, isGateShut, type Standing, waitingSince } from './standing';

/** A product icon, and the theme colour to draw it in. */
type Icon = [id: string, colour?: string];

/** One line of the Seats view. A command that is run on it reads `root`, `task` and `seat`. */
export interface Row {
  id: string;
  label: string;
  description?: string;
  tooltip?: string;
  icon?: Icon;
  context?: string;
  /** The command that a click runs. */
  opens?: string;
  children?: Row[];
  collapsed?: boolean;
  root?: string;
  task?: string;
  seat?: string;
}

const ATTENTION = 'list.warningForeground';
const PASSED = 'testing.iconPassed';
const SPINNER: Icon = ['loading~spin'];
const PHASES: Record<Phase, [text: string, icon: Icon]> = {
  starting: ['starting', SPINNER],
  working: ['idle', ['circle-large-outline']],
  verifying: ['verifying', SPINNER],
  'needs-decision': ['put off', ['clock']],
  committed: ['ready to land', ['pass', PASSED]],
  answered: ['answered', ['comment']],
  landed: ['landed', ['git-merge', PASSED]],
  retired: ['retired', ['archive']],
};
const SEAT_ICONS: Partial<Record<SeatStatus, Icon>> = {
  stalled: ['warning', ATTENTION],
  exited: ['debug-disconnect', ATTENTION],
};
const OUTCOMES: Record<Outcome, string> = { pass: '✓', fail: '✗', 'did-not-run': 'not run' };

const joined = (parts: (string | false | undefined)[], separator = ' · '): string =>
  parts.filter(Boolean).join(separator);

function duration(milliseconds: number): string {
  const minutes = Math.floor(milliseconds / 60_000);
  if (minutes < 60) return minutes < 1 ? '<1m' : `${minutes}m`;
  return minutes < 24 * 60 ? `${Math.floor(minutes / 60)}h ${minutes % 60}m` : `${Math.floor(minutes / 24 / 60)}d`;
}

/** The state comes first in each row, because a narrow sidebar cuts off the end. */
export function taskRow(standing: Standing, { root, checkout }: { root: string; checkout: string }, now: number): Row {
  const { task, seats } = standing;
  const [state, icon] = stateOf(standing);
  const step: Row[] = task.step ? [{ id: 'step', label: task.step, icon: ['gear'] }] : [];
  const notes = task.notes.map((note, index): Row => ({ id: `note ${index}`, label: note, icon: ['info'] }));
  const details = [...step, ...seats.map((seat) => seatRow(seat, now)), ...workRows(task), ...notes];
  const collapsed = icon !== SPINNER && (task.phase === 'landed' || task.phase === 'answered');
  // The editor remembers by id whether a row is open, so a task that is done gets a new one.
  const id = `${root} ${task.id} ${collapsed}`;
  const here = task.worktree === checkout;
  const owner = { root, task: task.id };
  return {
    ...owner,
    id,
    label: task.id,
    description: joined([state, here && 'this window', task.goal]),
    collapsed,
    tooltip: joined(
      [
        task.goal,
        joined([state, `started ${duration(now - task.startedAt)} ago`]),
        joined([task.branch, task.baseBranch], ' → '),
        task.summary && `Last report: ${task.summary}`,
      ],
      '\n',
    ),
    icon,
    context: taskContext(standing),
    children:
      task.phase === 'retired' ? undefined : details.map((row) => ({ ...row, ...owner, id: `${id} ${row.id}` })),
  };
}

function stateOf(standing: Standing): [text: string, icon: Icon] {
  const { task, stuck, kept } = standing;
  if (task.phase === 'committed' && !task.cancellable) {
    if (kept) return ['branch kept', ['git-branch', isGateShut(task) ? ATTENTION : PASSED]];
    return isGateShut(task) ? ['ready to land, not passed', ['warning', ATTENTION]] : PHASES.committed;
  }
  if (waitingSince(standing)) return [stuck[0]?.status ?? 'needs you', ['bell-dot', ATTENTION]];
  if (task.phase === 'landed' && task.pullRequest) return ['pull request opened', ['git-pull-request', PASSED]];
  if (!isBusy(standing)) return PHASES[task.phase];
  return [task.phase === 'starting' || task.phase === 'verifying' ? task.phase : 'working', SPINNER];
}

function seatRow(seat: SeatView, now: number): Row {
  const status = `${seat.status} ${duration(now - seat.since)}`;
  const flags = joined([
    seat.held && 'held',
    seat.queued > 0 && `${seat.queued} queued`,
    !seat.confined && 'unconfined',
  ]);
  const tokens = seat.tokens > 0 && `${seat.tokens.toLocaleString('en', { notation: 'compact' })} tokens`;
  return {
    id: `seat ${seat.id}`,
    seat: seat.id,
    label: cliTitles[seat.cli],
    description: joined([status, flags, seat.activity, tokens]),
    tooltip: joined(
      [
        joined([seat.id, status, flags]),
        seat.activity,
        `${seat.candidate}, from ${seat.candidateSource}`,
        joined([tokens]),
      ],
      '\n',
    ),
    icon: SEAT_ICONS[seat.status] ?? [seat.held ? 'debug-pause' : 'terminal'],
    context: seatContext(seat),
    opens: 'openTerminal',
  };
}

function workRows({ changes, gate, rounds }: TaskView): Row[] {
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
  return rows;
}

function gateRow({ audit, checks, review, stale }: GateView, round: number): Row {
  const stages = Object.entries({ Audit: audit, Checks: checks, Review: review });
  const outcomes = stages.map(([, outcome]) => outcome);
  let icon: Icon = ['shield'];
  if (!stale && outcomes.includes('fail')) icon = ['error', 'testing.iconFailed'];
  if (!stale && outcomes.every((outcome) => outcome === 'pass')) icon = ['verified', PASSED];
  return {
    id: 'gate',
    label: joined(stages.map(([name, outcome]) => outcome && `${name} ${OUTCOMES[outcome]}`)),
    description: joined([stale && 'stale', `round ${round}`]),
    tooltip: joined(
      [
        ...stages.map(([name, outcome]) => `${name}: ${outcome?.replaceAll('-', ' ') ?? 'not reached'}`),
        stale && 'The work or the contract has changed since.',
      ],
      '\n',
    ),
    icon,
    opens: 'openAudit',
  };
}
