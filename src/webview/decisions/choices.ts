import type { Choice } from '../../core/questions';
import type { ClosedItem, Draft } from '../../extension/decisions/messages';

const hasWords = ({ ticked, text }: Draft): boolean => ticked.length > 0 || text.trim() !== '';

/** What Enter in the text box chooses. It only ever sends words: it never commits, approves or refuses. */
export function choiceForEnter(choices: Choice[]): Choice | undefined {
  const [only, another] = choices.filter(({ words }) => words === 'required');
  return only && !another && !only.risky ? only : undefined;
}

/** Why a choice cannot be made with this draft. Words are never dropped, so one that takes none must wait. */
export function hindrance({ words, label }: Choice, draft: Draft): string | undefined {
  if (words === 'required' && !hasWords(draft)) return `“${label}” needs your words. Write them first.`;
  return !words && hasWords(draft) ? `“${label}” takes no words. Clear them to choose it.` : undefined;
}

/** What was typed on a decision that then closed without it. */
export function unsentWords({ answer }: ClosedItem, draft?: Draft): string | undefined {
  const text = draft?.text.trim();
  return text && !answer?.includes(text) ? text : undefined;
}

/** What a button says below its label. */
export function effectOf({ words, does }: Choice, draft: Draft): string {
  return [does, hasWords(draft) && words !== 'required' && (words ? 'With your words.' : 'Takes no words.')]
    .filter(Boolean)
    .join(' ');
}
