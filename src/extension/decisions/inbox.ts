import { inert, oneLine } from '../../core/text';
import type { AnsweredDecisionView, DecisionView } from '../../core/views';
import type { WatchedRepository } from '../repositories';
import type { ClosedItem, Item, Reply } from './messages';

export interface Entry {
  /** Names the decision among those of every repository. */
  key: string;
  repository: WatchedRepository;
  decision: DecisionView;
}

/** Every open decision: oldest first, and those put off last. */
export function inbox(repositories: WatchedRepository[]): Entry[] {
  return repositories
    .flatMap((repository) =>
      repository.overview.decisions.map((decision) => ({ key: keyOf(repository, decision), repository, decision })),
    )
    .sort(({ decision: a }, { decision: b }) => Number(a.deferred) - Number(b.deferred) || a.openedAt - b.openedAt);
}

export function itemOf({ key, repository, decision }: Entry, severalRepositories: boolean): Item {
  const task = repository.overview.tasks.find(({ id }) => id === decision.task);
  const seats = repository.overview.seats.filter((seat) => seat.task === decision.task);
  const seat = seats.find(({ id }) => id === decision.seat);
  const links: Item['links'] = [];
  if ((seat ? [seat] : seats).some(({ terminal }) => terminal)) links.push('terminal');
  if (task?.gate?.audit) links.push('audit');
  return {
    key,
    task: taskName(repository, decision, severalRepositories),
    goal: oneLine(task?.goal ?? '', 300),
    seat: seat?.cli,
    question: inert(decision.question),
    detail: decision.detail && inert(decision.detail),
    options: decision.options.map(inert),
    multiSelect: decision.multiSelect ?? false,
    freeText: decision.freeText,
    openedAt: decision.openedAt,
    deferred: decision.deferred,
    links,
  };
}

export function closedItemOf(
  repository: WatchedRepository,
  decision: AnsweredDecisionView,
  severalRepositories: boolean,
): ClosedItem {
  return {
    key: keyOf(repository, decision),
    task: taskName(repository, decision, severalRepositories),
    question: oneLine(decision.question, 300),
    answer: decision.answer && inert(decision.answer),
    by: decision.by,
    closedAt: decision.closedAt,
  };
}

export function answerText({ options }: DecisionView, { chosen, text }: Reply): string {
  return [...options.filter((_, index) => chosen.includes(index)), text.trim()].filter(Boolean).join(', ');
}

function keyOf({ root }: WatchedRepository, { id, openedAt }: DecisionView): string {
  return JSON.stringify([root, id, openedAt]);
}

function taskName({ name }: WatchedRepository, { task }: DecisionView, severalRepositories: boolean): string {
  return severalRepositories ? `${name}/${task}` : task;
}
