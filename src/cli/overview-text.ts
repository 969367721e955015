import colors from 'picocolors';
import { quote } from 'shell-quote';
import { describePullRequest } from '../core/pull-request';
import { inert, oneLine, plural } from '../core/text';
import { currentLimits, describeLimit, describeTokens } from '../core/usage';
import type { DecisionView, GateView, Overview, Phase, SeatView, TaskView } from '../core/views';
import type { RepositoryOverview } from './all-repositories';

const PHASE_COLOURS: Partial<Record<Phase, (text: string) => string>> = {
  'needs-decision': colors.yellow,
  committed: colors.green,
  answered: colors.green,
  landed: colors.green,
  retired: colors.dim,
};
const MARKS = { pass: colors.green('✓'), fail: colors.red('✗'), 'did-not-run': colors.dim('not run') };
const DETAIL_LINES = 30;
const PROGRAM = 'pair-watch';
const NO_TASK = 'No task is open. Start one: pair-watch start "your goal"';

export function indent(text: string, by = '  '): string {
  return text.replace(/^(?=.)/gm, by);
}

export function describeOverview(overview: Overview): string {
  const blocks = taskBlocks(overview, false);
  const hidden = overview.tasks.length - blocks.length;
  if (blocks.length === 0) blocks.push(NO_TASK);
  if (hidden > 0) blocks.push(colors.dim(`${plural(hidden, 'retired task')}; --all lists them.`));
  return [...blocks, ...limitLines(overview.tasks)].join('\n\n');
}

/** Those that wait for an answer come first. Only the one that the person is in shows its retired tasks. */
export function describeRepositories(repositories: RepositoryOverview[], here?: string): string {
  const sections = repositories
    .toSorted((a, b) => Math.sign(b.decisions.length) - Math.sign(a.decisions.length))
    .flatMap((each) => {
      const { root, error } = each;
      const program = root === here ? PROGRAM : `${PROGRAM} -C ${quote([inert(root)])}`;
      const blocks = error ? [colors.red(inert(error))] : taskBlocks(each, root === here, program);
      return blocks.length > 0 ? `${colors.underline(inert(root))}\n${indent(blocks.join('\n\n'))}` : [];
    });
  const limits = limitLines(repositories.flatMap(({ tasks }) => tasks));
  return [...(sections.length > 0 ? sections : [NO_TASK]), ...limits].join('\n\n');
}

function taskBlocks({ tasks, seats, decisions }: Overview, retiredToo: boolean, program = PROGRAM): string[] {
  const needsYou = (task: TaskView): number => Number(decisions.some((decision) => decision.task === task.id));
  return tasks
    .filter(({ phase }) => retiredToo || phase !== 'retired')
    .sort((a, b) => needsYou(b) - needsYou(a))
    .map((task) => describeTask(task, seats, decisions, program));
}

function limitLines(tasks: TaskView[]): string[] {
  const now = Date.now();
  const lines = currentLimits(tasks, now).map((limit) => colors.dim(`${describeLimit(limit, now)}.`));
  return lines.length > 0 ? [lines.join('\n')] : [];
}

export function describeTask(
  task: TaskView,
  seats: SeatView[] = [],
  decisions: DecisionView[] = [],
  program = PROGRAM,
): string {
  const { id, phase, step, changes, gate, commit, pullRequestStatus: pull } = task;
  const facts = [
    (PHASE_COLOURS[phase] ?? colors.cyan)(phase),
    step && oneLine(step, 60),
    task.halt && colors.yellow(task.halt.reason),
    task.paused && colors.yellow('paused until you write to it'),
    commit?.slice(0, 7),
    changes?.files &&
      `${plural(changes.files, 'file')} ${colors.green(`+${changes.added}`)} ${colors.red(`-${changes.removed}`)}`,
    gate?.audit && describeGate(gate),
    task.tokens && colors.dim(describeTokens(task.tokens, task.reviewTokens)),
    gate?.onOverride && colors.yellow('on top of an overridden commit'),
  ];
  const lines = [
    oneLine(task.goal),
    ...(task.issue ? [colors.dim(`#${task.issue.number} ${oneLine(task.issue.title)}`)] : []),
    ...(phase === 'answered' && task.summary ? [inert(task.summary)] : []),
    ...seats.filter((seat) => seat.task === id && seat.status !== 'retired').map(describeSeat),
    ...(pull ? [oneLine([task.pullRequest, ...describePullRequest(pull)].join(' · '), 400)] : []),
    ...task.notes.map((note) => colors.dim(oneLine(note, 400))),
    ...(phase === 'landed' && !pull ? [colors.dim(`${program} retire ${id} removes its worktree.`)] : []),
    ...decisions
      .filter((decision) => decision.task === id)
      .map((decision) => describeDecision(decision, false, program)),
  ];
  return `${colors.bold(id)}  ${facts.filter(Boolean).join('  ')}\n${indent(lines.join('\n'))}`;
}

export function describeDecision(
  { id, task, kind, question, options, detail, freeText }: DecisionView,
  full: boolean,
  program = PROGRAM,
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
    ...(kind === 'plan' && !full ? [colors.dim(`  ${program} decisions shows the plan.`)] : []),
    ...[...detailLines.slice(0, shown), ...cut].map((line) => `  ${colors.dim('│')} ${line}`),
    colors.dim(`  ${program} answer ${id} ${choices.join(' | ')}`),
  ].join('\n');
}

function describeGate({ audit, checks, review, noCheckRan, stale }: GateView): string {
  const parts = Object.entries({ audit, checks: noCheckRan ? undefined : checks, review }).map(
    ([name, outcome]) => `${name} ${MARKS[outcome ?? 'did-not-run']}`,
  );
  return parts.join(', ') + (stale ? colors.yellow(' (stale)') : '');
}

function describeSeat({ id, candidate, status, activity, tokens, queued, held, confined }: SeatView): string {
  const facts = [
    `${id} ${oneLine(candidate)}`,
    status + (activity ? `: ${oneLine(activity, 60)}` : ''),
    tokens > 0 && describeTokens(tokens),
    queued > 0 && `${queued} queued`,
    held && 'held',
    !confined && status !== 'starting' && 'not confined',
  ];
  return facts.filter(Boolean).join(colors.dim(' · '));
}
