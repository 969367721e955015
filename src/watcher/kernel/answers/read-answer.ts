import { PairWatchError } from '../../../core/errors';
import { limits } from '../../../core/limits';
import { SEAT_QUESTIONS } from '../../../core/state/decision';
import { listedOptions, optionForWords } from '../options';
import type { Ask, Option } from '../workflow';

export interface Answer {
  option: Option;
  words: string;
}

const YES = /^(y|yes|yep|yeah|ok|okay|sure|go|go ahead|yes,? please|lgtm)\W*$/i;
const NO = /^(n|no|none|nope|skip|cancel|stop|abort|never ?mind|don['’]?t)\W*$/i;

/** What a person meant by a choice, by typed text, or by both. Words are passed on or refused, never dropped. */
export function readAnswer(ask: Ask, given: string, choice?: string): Answer {
  const text = given.trim();
  if (Buffer.byteLength(text) > limits.messageBytes)
    throw new PairWatchError('input', `The answer is longer than ${limits.messageBytes} bytes.`, 'Shorten it.');
  if (choice !== undefined) return withWords(ask, choice, text);
  if (!text) throw new PairWatchError('input', 'The answer is empty.', 'Choose an option or write an answer.');
  const named = optionNamed(ask, text);
  if (named) return { option: named, words: '' };
  const listed = listedOptions(ask.options);
  const option = optionForWords(ask.options);
  if (!option) {
    const hint = `Answer with one of: ${listed.map(({ label }) => label).join('; ')}.`;
    throw new PairWatchError('input', `"${text}" is not one of the options.`, hint);
  }
  const several = text.split(/\s*,\s*/).map((part) => optionNumbered(listed, part)?.label);
  return { option, words: ask.multiSelect && several.every(Boolean) ? several.join(', ') : text };
}

function withWords({ options }: Ask, choice: string, words: string): Answer {
  const option = options.find(({ id }) => id === choice);
  if (!option) {
    const hint = `Its choices are: ${options.map(({ id }) => id).join(', ')}.`;
    throw new PairWatchError('input', `This decision has no choice "${choice}".`, hint);
  }
  if (words && !option.words)
    throw new PairWatchError('input', `"${option.label}" takes no words.`, 'Clear them, or choose another answer.');
  if (!words && option.words === 'required')
    throw new PairWatchError('input', `"${option.label}" needs words.`, 'Write them first.');
  return { option, words };
}

/**
 * By label in any letter case, by number, or by a bare yes or no. In our own decisions a beginning counts too, as a near
 * miss would become a command or a reason; where no words are taken, so does any telling word.
 */
function optionNamed({ kind, options }: Ask, text: string): Option | undefined {
  const listed = listedOptions(options);
  const lower = text.toLowerCase();
  const only = (matches: (label: string) => boolean): Option | undefined => {
    const [first, another] = listed.filter(({ label }) => matches(label.toLowerCase()));
    return another ? undefined : first;
  };
  return (
    listed.find(({ label }) => label === text) ??
    only((label) => label === lower) ??
    optionNumbered(listed, text) ??
    listed.find(({ says }) => says && (says === 'yes' ? YES : NO).test(text)) ??
    (SEAT_QUESTIONS.includes(kind) && optionForWords(options) ? undefined : only((label) => label.startsWith(lower))) ??
    (optionForWords(options) ? undefined : only((label) => ` ${label} `.includes(` ${lower} `)))
  );
}

/** Among options that begin with numbers, as in "How many retries?", a number is an answer of its own. */
function optionNumbered(listed: Option[], text: string): Option | undefined {
  return /^\d+$/.test(text) && !listed.some(({ label }) => /^\d+(\s|$)/.test(label))
    ? listed[Number(text) - 1]
    : undefined;
}

export function isBareConsent(text: string): boolean {
  return YES.test(text);
}

export function isBareRefusal(text: string): boolean {
  return NO.test(text);
}
