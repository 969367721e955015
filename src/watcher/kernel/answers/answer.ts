import { PairWatchError } from '../../../core/errors';
import type { Decision, Seat } from '../../../core/state';
import type { AnsweredDecisionView } from '../../../core/views';
import { closedDecisionView } from '../overview';
import type { Ask, Watcher } from '../workflow';
import type { Answer } from './read-answer';

export function findDecision(watcher: Watcher, id: string): Decision {
  const decision = watcher.state.decisions.get(id);
  if (decision) return decision;
  throw new PairWatchError('input', `There is no decision "${id}".`, 'pair-watch decisions lists the open ones.');
}

/** The first answer stands; a later one changes nothing. */
export function answerDecision(
  watcher: Watcher,
  decision: Decision,
  by: string,
  read: (ask: Ask) => Answer,
): AnsweredDecisionView {
  const { id, task } = decision;
  const ask = watcher.runner.askOf(decision);
  if (ask) {
    const { option, words } = read(ask);
    const consequences = option.chosen({ by, words, watcher });
    const answer = option.words === 'required' ? words : [option.label, words].filter(Boolean).join(': ');
    watcher.store.record({ type: 'decision.answered', task, id, answer, by }, ...consequences);
  }
  const view = closedDecisionView(decision);
  if (!view) throw new Error(`Decision ${id} is open, but nothing asks it.`);
  return view;
}

export function promptKey(seat: Seat, prompt: string, index: number): string {
  return `prompt ${seat.id} ${prompt} ${index}`;
}
