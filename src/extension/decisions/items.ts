import { cliTitles } from '../../core/candidate';
import { inert, oneLine } from '../../core/text';
import type { AnsweredDecisionView, DecisionView } from '../../core/views';
import type { WatchedRepository } from '../connection';
import { nameOf } from '../names';
import { type Prose, proseOf, sentenceOf } from '../prose';
import { type Entry, keyOf } from './inbox';
import type { ClosedItem, Draft, Item } from './messages';

export function itemOf({ key, repository, decision }: Entry, severalRepositories: boolean): Item {
  const task = repository.overview.tasks.find(({ id }) => id === decision.task);
  const seats = repository.overview.seats.filter((seat) => seat.task === decision.task);
  const seat = seats.find(({ id }) => id === decision.seat);
  const links: Item['links'] = [];
  if (task?.gate?.audit) links.push('review');
  if ((seat ? [seat] : seats).some(({ terminal }) => terminal)) links.push('terminal');
  return {
    key,
    task: taskName(repository, decision, severalRepositories),
    seat: seat && cliTitles[seat.cli],
    question: questionOf(decision),
    title: oneLine(decision.question, 200),
    detail: decision.detail ? proseOf(inert(decision.detail)) : undefined,
    choices: decision.choices.map((choice) => ({
      ...choice,
      label: inert(choice.label),
      does: choice.does && inert(choice.does),
    })),
    multiSelect: decision.multiSelect ?? false,
    openedAt: decision.openedAt,
    deferred: decision.deferred,
    links,
  };
}

/** Only an agent's own question is Markdown. A command that is up for approval must read exactly as it is. */
function questionOf({ kind, question }: DecisionView): Prose {
  if (kind === 'permission') return [{ tag: 'p', children: [inert(question)] }];
  return kind === 'ask' || kind === 'question' ? proseOf(inert(question)) : sentenceOf(question);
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

/** The words that go with a choice: the labels that are ticked, as they were asked, and then what is typed. */
export function wordsOf({ choices }: DecisionView, { ticked, text }: Draft): string {
  const labels = choices.filter(({ id }) => ticked.includes(id)).map(({ label }) => label);
  return [...labels, text.trim()].filter(Boolean).join(', ');
}

function taskName(
  { name, overview }: WatchedRepository,
  { task: id }: DecisionView,
  severalRepositories: boolean,
): string {
  const task = nameOf(overview.tasks.find((task) => task.id === id) ?? { id, goal: '' });
  return severalRepositories ? `${name}: ${task}` : task;
}
