import { LIST, listed } from './lists';
import type { Sentence } from './sentences';
import type { Action, Assertion } from './statement';
import { EARLIER_WORK, NEGATION, VERBS } from './verbs';

const NEXT = '(?:i |\\d+ [a-z ]{1,20} (?=[a-z]+ed$))?(?<next>[a-z]*)';
const LEADING = new RegExp(
  `^[^\\p{L}\\p{N}§]*(?<in>in )?(?<list>${LIST})(?:$|(?: ?[:|—–,]| -| →| (?=(?:updated|modified|changed)(?:$| with| to))) ?${NEXT})`,
  'u',
);
/** "Rounding (`path`): what changed", and a table's row with the path after its number. */
const TITLED = new RegExp(`^(?:[^§(|]{1,60} \\(|\\| \\d+ \\| )(?<list>${LIST})(?:\\)(?:$| ?[:—–-])| \\|) ?${NEXT}`);
const LABEL =
  /^[^\p{L}§]*(?:(?:(?:files?|paths?) (?:changed|modified|touched|updated)|(?:i )?(?:changed|modified|touched|updated) \w+ files|(?:changed|modified|touched|new) files?): |(?:here's )?what (?:i )?changed in |new file |new (?=§(?:$| [—–-])))/u;
const CHANGE_LIST =
  /\b(?:changes|changed|modified|updated|edited|touched|created|added|deleted|removed|new files|what i did)\b/;
const NO_CHANGE =
  /\b(?:unchanged|untouched|unaffected|no (?:changes?|edits?|updates?)|not (?:changed|modified|touched)|nothing|left|already|still|could|n\/a)\b|\| (?:none|ok|[—–-]) \|/;
/** Lists of places that are talked about. */
const REMARKS = /\b(?:findings?|notes?|issues|problems?|risks?|causes?|concerns?|observations?)\W*$/;

/** "`path:49` - what changed", and bare paths under "Files changed:". */
export function* leadingPaths(sentence: Sentence, following?: Sentence): Generator<Assertion> {
  const { words, context, opensItem } = sentence;
  const label = LABEL.exec(words);
  const from = label?.[0].length ?? 0;
  const titled = opensItem ? TITLED.exec(words) : null;
  const { list, next = '', in: locative } = (LEADING.exec(words.slice(from)) ?? titled)?.groups ?? {};
  const opensChanges =
    /^(?:in )?§:?$/.test(words) &&
    !!following?.opensItem &&
    following.context.includes(sentence.mentions[0]?.value.toLowerCase() ?? '') &&
    !!VERBS.get(following.words.split(' ')[0] ?? '')?.past;
  const verb = VERBS.get(next);
  if (!list || !(opensItem || label || opensChanges || verb) || NO_CHANGE.test(words) || EARLIER_WORK.test(words))
    return;
  const leadIn = context.slice(context.lastIndexOf('\n') + 1);
  const listsChanges =
    CHANGE_LIST.test(leadIn) && leadIn.length < 40 && !NEGATION.test(leadIn) && !/\b(?:to|from|for)\b/.test(leadIn);
  const marked =
    next === 'now' ||
    next === 'new' ||
    /^§: § (?:gains|gained|now)\b|^§ ?\((?:(?:new|modified|updated|changed|added|deleted)\b|\+\d)/.test(words);
  // A title's path may be where a fault showed, so only a word of change, or a list of changes, makes it a claim.
  const firm = titled
    ? (!!verb?.past && verb.action !== 'fix') || (listsChanges && marked)
    : !!label || opensChanges || marked || !!verb?.past || (listsChanges && !locative);
  const action: Action = /delet|remov/.test(leadIn) ? 'remove' : 'change';
  for (const mention of listed(sentence, words.indexOf('§', from), list)) {
    if (mention.kind === 'path')
      yield { kind: 'change', action, mention, role: 'place', firm: firm && !REMARKS.test(leadIn) };
  }
}
