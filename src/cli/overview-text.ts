import colors from 'picocolors';
import { inert, oneLine, plural } from '../core/text';
import type { DecisionView, GateView, Overview, Phase, SeatView, TaskView } from '../core/views';

const PHASE_COLOURS: Partial<Record<Phase, (text: string) => string>> = {
  'needs-decision': colors.yellow,
  committed: colors.green,
  answered: colors.green,
  landed: colors.green,
  retired: colors.dim,
};
const MARKS = { pass: colors.green('✓'), fail: colors.red('✗'), 'did-not-run': colors.dim('not run') };
const DETAIL_LINES = 30;

export function indent(text: string, by = '  '): string {
  return text.replace(/^(?=.)/gm, by);
}

export function describeOverview({ tasks, seats, decisions }: Overview, all = false): string {
  const shown = tasks.filter(({ phase }) => all || phase !== 'retired');
  const hidden = tasks.length - shown.length;
  const needsYou = (task: TaskView): number => Number(decisions.some((decision) => decision.task === task.id));
  const blocks = shown
    .toSorted((a, b) => needsYou(b) - needsYou(a))
    .map((task) => describeTask(task, seats, decisions));
  if (shown.length === 0) blocks.push('No task is open. Start one: pair-watch start "your goal"');
  if (hidden > 0) blocks.push(colors.dim(`${plural(hidden, 'retired task')}; --all lists them.`));
  return blocks.join('\n\n');
}

export function describeTask(task: TaskView, seats: SeatView[] = [], decisions: DecisionView[] = []): string {
  const { id, phase, step, changes, gate, commit } = task;
  const facts = [
    (PHASE_COLOURS[phase] ?? colors.cyan)(phase),
    step && oneLine(step, 60),
    task.halt && colors.yellow(task.halt.reason),
    task.paused && colors.yellow('paused until you write to it'),
    commit?.slice(0, 7),
    changes?.files &&
      `${plural(changes.files, 'file')} ${colors.green(`+${changes.added}`)} ${colors.red(`-${changes.removed}`)}`,
    gate?.audit && describeGate(gate),
  ];
  const lines = [
    oneLine(task.goal),
    ...(task.issue ? [colors.dim(`#${task.issue.number} ${oneLine(task.issue.title)}`)] : []),
    ...(phase === 'answered' && task.summary ? [inert(task.summary)] : []),
    ...seats.filter((seat) => seat.task === id && seat.status !== 'retired').map(describeSeat),
    ...[task.pullRequest ?? [], task.notes].flat().map((note) => colors.dim(oneLine(note, 400))),
    ...decisions.filter((decision) => decision.task === id).map((decision) => describeDecision(decision, false)),
  ];
  return `${colors.bold(id)}  ${facts.filter(Boolean).join('  ')}\n${indent(lines.join('\n'))}`;
}

export function describeDecision(
  { id, task, kind, question, options, detail, freeText }: DecisionView,
  full: boolean,
): string {
  const detailLines =
    full && detail
      ? inert(detail)
          .split('\n')
          .filter((line) => !/^`{3,}(diff)?$/.test(line))
      : [];
  // Nobody should approve a plan that they were shown a part of.
  const shown = kind === 'plan' ? detailLines.length : DETAIL_LINES;
  const cut = detailLines.length > shown ? [`… ${detailLines.length - shown} more lines; --json has them all.`] : [];
  const choices = [...options.map((option) => `"${oneLine(option)}"`), ...(freeText ? ['TEXT'] : [])];
  return [
    `${colors.yellow(`? ${id}`)} ${full ? `${colors.dim(task)}\n${indent(inert(question))}` : oneLine(question, 300)}`,
    ...(kind === 'plan' && !full ? [colors.dim('  pair-watch decisions shows the plan.')] : []),
    ...[...detailLines.slice(0, shown), ...cut].map((line) => `  ${colors.dim('│')} ${line}`),
    colors.dim(`  pair-watch answer ${id} ${choices.join(' | ')}`),
  ].join('\n');
}

function describeGate({ audit, checks, review, noCheckRan, stale }: GateView): string {
  const parts = Object.entries({ audit, checks: noCheckRan ? undefined : checks, review }).map(
    ([name, outcome]) => `${name} ${MARKS[outcome ?? 'did-not-run']}`,
  );
  return parts.join(', ') + (stale ? colors.yellow(' (stale)') : '');
}

/** As `Intl.NumberFormat` has it, which would take a sixth of this command's time to load. */
function compact(count: number): string {
  const power = Math.min(3, Math.floor(Math.log10(count) / 3));
  const scaled = count / 1000 ** power;
  return `${Number(scaled.toFixed(scaled < 10 ? 1 : 0))}${['', 'K', 'M', 'B'][power]}`;
}

function describeSeat({ id, candidate, status, activity, tokens, queued, held, confined }: SeatView): string {
  const facts = [
    `${id} ${oneLine(candidate)}`,
    status + (activity ? `: ${oneLine(activity, 60)}` : ''),
    tokens > 0 && `${compact(tokens)} tokens`,
    queued > 0 && `${queued} queued`,
    held && 'held',
    !confined && status !== 'starting' && 'not confined',
  ];
  return facts.filter(Boolean).join(colors.dim(' · '));
}
