import type { Mention } from './mentions';
import { mentionsIn, type Sentence } from './sentences';

/** Mentions joined by commas or "and", each perhaps with a remark in brackets. */
export const LIST =
  '§(?: ?\\([^()]{0,60}\\))?(?:(?:, |,? and | & | \\+ | as well as )(?:the )?§(?: ?\\([^()]{0,60}\\))?)*';

/** The paths and symbols of a list, less those in its brackets. */
export function listed(sentence: Sentence, from: number, list: string): Mention[] {
  const marks = list.replace(/\([^()]*\)/g, (aside) => aside.replaceAll('§', '¶')).match(/[§¶]/g) ?? [];
  return mentionsIn(sentence, from, from + list.length).filter(
    ({ kind }, at) => marks[at] === '§' && (kind === 'path' || kind === 'symbol'),
  );
}
