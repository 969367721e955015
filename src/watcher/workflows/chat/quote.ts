import { normalizeText } from '../../../core/text';

export interface Typed {
  id: string;
  text: string;
}

const LABEL = /^(d\d+)\b[\s:.)=-]*/i;
const PART_END = /\n|;|(?<=[.!?])\s+|,\s*(?=d\d+\b)/i;

const plain = (text: string): string =>
  text
    .trim()
    .replace(/\s+/g, ' ')
    .replace(/[.!]+$/, '');
const unlabelled = (text: string): string => text.trim().replace(LABEL, '');

/**
 * Finds a quotation among the person's messages, newest first. It must be a whole message, line or sentence, so that
 * "merge" is not found in "do not merge". Words that begin with a decision's id count for that decision alone.
 */
export function findQuote(messages: Typed[], decision: string, quote: string): Typed[] {
  const wanted = plain(unlabelled(quote));
  return messages.toReversed().flatMap(({ id, text }) => {
    const whole = normalizeText(text).trim();
    return [[whole], whole.split('\n'), whole.split(PART_END)]
      .flatMap(labelled)
      .filter(({ label = decision, words }) => wanted && plain(words) === wanted && label === decision)
      .map(({ label = '', words }) => ({ id: `${id} ${label} ${wanted}`, text: words }));
  });
}

/** A label holds until the next one. */
function labelled(parts: string[]): { label?: string; words: string }[] {
  let label: string | undefined;
  return parts.map((part) => {
    label = LABEL.exec(part.trim())?.[1]?.toLowerCase() ?? label;
    return { label, words: unlabelled(part) };
  });
}
