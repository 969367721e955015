import type { decisionEvents } from '../events/decision';
import type { DecisionKind } from '../questions';
import type { Decision, Folding, Reducers } from './types';

type Type = (typeof decisionEvents)[number]['shape']['type']['value'];

/** Kinds in which the seat did the asking, so that the answer may back its claim of approval. */
export const SEAT_QUESTIONS: DecisionKind[] = ['ask', 'question', 'plan', 'permission'];

function close(id: string, { state, task, at }: Folding, by: string, answer?: string): Decision | undefined {
  const decision = state.decisions.get(id);
  if (!decision || decision.closed) return undefined;
  decision.closed = { at, by, answer };
  task.openDecisions.delete(decision.key);
  return decision;
}

export const decisionReducers: Reducers<Type> = {
  'decision.opened'({ type: _, ...facts }, { state, task, at }) {
    // A prompt's later questions keep its place in the queue.
    const prompts = [...(state.seats.get(facts.seat ?? '')?.prompts.values() ?? [])];
    const begun = prompts.find(
      ({ kind, answers, questions }) =>
        kind === facts.kind && answers.length > 0 && questions[answers.length]?.question === facts.question.question,
    );
    const decision = { ...facts, openedAt: begun?.openedAt ?? at, deferred: false };
    state.decisions.set(decision.id, decision);
    task.openDecisions.set(decision.key, decision);
  },
  'decision.deferred'({ id }, { state }) {
    const decision = state.decisions.get(id);
    if (decision) decision.deferred = true;
  },
  'decision.answered'({ id, answer, by }, into) {
    const decision = close(id, into, by, answer);
    if (!decision) return;
    into.task.answeredKeys.add(decision.key);
    if (!SEAT_QUESTIONS.includes(decision.kind)) return;
    const { question, options } = decision.question;
    into.task.answers.push({ question, answer });
    if (!options.includes(answer)) into.task.directions.push(answer);
  },
  'decision.withdrawn'({ id }, into) {
    close(id, into, 'watcher');
  },
  'effect.failed'({ key, error }, { task }) {
    task.failures.set(key, { error, count: (task.failures.get(key)?.count ?? 0) + 1 });
  },
  'effect.retried'({ key }, { task }) {
    task.failures.set(key, { count: task.failures.get(key)?.count ?? 0 });
  },
};
