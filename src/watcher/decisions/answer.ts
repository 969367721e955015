import { PairWatchError } from '../../core/errors';
import { limits } from '../../core/limits';
import type { Question } from '../../core/questions';
import type { Decision } from '../../core/state';
import { SEAT_QUESTIONS } from '../../core/state/decision';
import type { AnsweredDecisionView } from '../../core/views';
import { closedDecisionView } from '../overview';
import type { Watcher } from '../watcher';

export function findDecision(watcher: Watcher, id: string): Decision {
  const decision = watcher.state.decisions.get(id);
  if (decision) return decision;
  throw new PairWatchError('input', `There is no decision "${id}".`, 'pair-watch decisions lists the open ones.');
}

/** The first answer stands; a later one changes nothing. */
export function answerDecision(watcher: Watcher, decision: Decision, text: string, by: string): AnsweredDecisionView {
  const { id, task, key, question } = decision;
  const ask = decision.closed ? undefined : watcher.runner.askFor(task, key);
  if (ask) {
    const answer = readAnswer(question, text, !SEAT_QUESTIONS.includes(decision.kind));
    const consequences = ask.answered(answer, by, watcher);
    watcher.store.record({ type: 'decision.answered', task, id, answer, by }, ...consequences);
  }
  const view = closedDecisionView(decision);
  if (!view) throw new Error(`Decision ${id} is open, but nothing asks it.`);
  return view;
}

/**
 * An option may be given in any letter case. Where only options count, so may its number or a telling part of it.
 * With `ours`, a number or a beginning counts beside free text too, as a near miss would become a command or a reason.
 */
export function readAnswer({ options, freeText, multiSelect }: Question, given: string, ours = false): string {
  const text = given.trim();
  if (!text) throw new PairWatchError('input', 'The answer is empty.', 'Choose an option or write an answer.');
  if (Buffer.byteLength(text) > limits.messageBytes)
    throw new PairWatchError('input', `The answer is longer than ${limits.messageBytes} bytes.`, 'Shorten it.');
  const lower = text.toLowerCase();
  const exact = options.find((option) => option === text) ?? options.find((option) => option.toLowerCase() === lower);
  if (exact || (freeText && !ours) || multiSelect) return exact ?? text;
  const starting = options.filter((option) => option.toLowerCase().startsWith(lower));
  const holding = options.filter((option) => !freeText && ` ${option.toLowerCase()} `.includes(` ${lower} `));
  const [only, another] = /^\d+$/.test(text) ? [options[Number(text) - 1]] : starting.length > 0 ? starting : holding;
  if (only && !another) return only;
  if (freeText) return text;
  throw new PairWatchError(
    'input',
    `"${text}" is not one of the options.`,
    `Answer with one of: ${options.join('; ')}.`,
  );
}
