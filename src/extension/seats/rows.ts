import { describePullRequest } from '../../core/pull-request';
import { describeTokens } from '../../core/usage';
import type { Overview } from '../../core/views';
import { nameOf } from '../names';
import { taskContext } from './actions';
import { detailRows, notesOf } from './details';
import { duration, joined, type Row } from './row';
import { standings, type TaskStatus, waitingSince } from './standing';
import { ATTENTION, type State, stateOf, states } from './states';

interface Place {
  root: string;
  checkout: string;
}

/** With more, each task is a single line until it is unfolded. */
const MOST_UNFOLDED = 2;

/** Tasks stand under their state, so that a narrow sidebar has a whole line for each of the two. */
export function stateRows(overview: Overview, place: Place, now: number): Row[] {
  const all = standings(overview).map((standing) => ({ standing, state: stateOf(standing) }));
  const folded = all.filter(({ state }) => state !== 'retired').length > MOST_UNFOLDED;
  return Object.entries(states).flatMap(([name, { title }]): Row | Row[] => {
    const tasks = all
      .filter(({ state }) => state === name)
      .map(({ standing, state }) => taskRow(standing, state, place, folded, now));
    if (tasks.length === 0) return [];
    const heading = {
      id: `${place.root} state ${name}`,
      label: title,
      heading: true,
      description: tasks.length > 1 ? String(tasks.length) : undefined,
    };
    // Beside its tasks and not above them: a busy editor that loads a second unfolded level can leave it empty.
    return name === 'retired' ? { ...heading, children: tasks.reverse(), collapsed: true } : [heading, ...tasks];
  });
}

function taskRow(standing: TaskStatus, state: State, { root, checkout }: Place, folded: boolean, now: number): Row {
  const { task, seats } = standing;
  const { title, icon } = states[state];
  const collapsed = (folded && !task.proposal) || ['landed', 'answered'].includes(task.phase);
  // The editor remembers by id whether a row is open.
  const id = `${root} ${task.id} ${state === 'retired' ? state : collapsed}`;
  const owner = { root, task: task.id };
  const label = nameOf(task);
  const since = waitingSince(standing);
  const review =
    state === 'pull-request' && task.pullRequestStatus && describePullRequest(task.pullRequestStatus).slice(1);
  const activity = review ? joined(review) : seats.find((seat) => seat.activity)?.activity;
  const doing = since ? duration(now - since) : (task.step ?? activity);
  const description = joined([task.worktree === checkout && 'this window', collapsed && doing]);
  const warned = task.warnings.length > 0 && !since && state !== 'retired';
  const details = state === 'retired' ? undefined : detailRows(standing, now);
  return {
    ...owner,
    id,
    label,
    description,
    spoken: joined([label, title, description], ', '),
    collapsed,
    tooltip: joined(
      [
        task.goal,
        joined([title, task.step, `started ${duration(now - task.startedAt)} ago`]),
        joined([task.branch, task.baseBranch], ' → '),
        task.tokens ? describeTokens(task.tokens, task.reviewTokens) : undefined,
        ...Object.values(notesOf(standing)).flat(),
      ],
      '\n',
    ),
    icon: warned ? ['warning', ATTENTION] : icon,
    context: taskContext(standing),
    opens: commandOnClick(standing, state),
    children: details?.map((row) => ({ ...row, ...owner, id: `${id} ${row.id}` })),
  };
}

function commandOnClick({ task, halt }: TaskStatus, state: State): string {
  if (state === 'asks') return 'answer';
  return task.gate || halt || state === 'retired' ? 'openReview' : 'openTerminal';
}
