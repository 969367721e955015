import { LIST, listed } from './lists';
import type { Sentence } from './sentences';
import type { Assertion } from './statement';
import { EARLIER_WORK, NEGATION, PAST_VERB, UNREAL, VERBS } from './verbs';

const PASSIVE = new RegExp(
  `(?<list>${LIST})(?: files?| functions?| helpers?)? (?:(?:was|were|ha(?:s|ve) (?:also )?been|is now|are now) (?:also )?(?<verb>${PAST_VERB})\\b(?! by| in (?!§)| on| at| when)|(?<now>(?:also )?(?:now|no longer) [a-z]+s|gains|gained|got a)\\b)`,
  'g',
);
const PASSIVE_PLACE = new RegExp(
  ` (?:was|were|has been|have been|is now|are now) (?:also )?(?<verb>${PAST_VERB}) (?:in|(?<!now \\w+ )to) (?<list>${LIST})|^(?:the )?(?:main )?(?:fix|changes?|new tests?) (?:is|are|lives?) in (?<home>${LIST})`,
);
const TESTS_WERE_ADDED =
  /^\W*(?:(?:(?:a|the|two|three) )?new (?:\w+ )?tests? (?:now )?(?:pin|cover|check|verif|prove|guard)|(?!no )(?:\w+ ){0,2}(?:tests?|coverage) (?:(?:was|were|has been|have been) )?added\b|(?:i )?covered (?:it|this|that) with (?:a|two|three) new |(?:this |it )?(?:also )?includes new (?:\w+ )?tests\b|(?:(?:this|it) is )?covered by (?:a |two |three )?new (?:\w+ )?tests?\b|[1-9]\d* new (?:\w+ )?tests$|new tests? in § (?:pin|cover|check|verif))/;
const WORK_IS_DONE =
  /(?:^\W*|[—–:,-] )(?:fixed|implemented|the \w+ (?:is|has been) (?:now )?(?:fixed|implemented|resolved)|i(?:'ve| have)? (?:successfully )?(?:made|completed|finished) the (?:requested )?(?:changes?|fix|edits?|refactor\w*|implementation))$/;
const NEW_SYMBOL =
  /^[^\p{L}§]*(?:(?:there(?: is|'s) (?:now )?a )?new § (?:helper|function|method|class)\b|new (?:helper|function|method|class) §)/u;
/** What a file may do "now" without being changed. */
const CONSEQUENCE = /(?:passes|fails|works|compiles|builds|runs|loads|gets|receives|picks|benefits|inherits|sees)$/;

/** "`path` was updated", "`path` now does …" and "the fix is in `path`". */
export function* passiveClauses(sentence: Sentence): Generator<Assertion> {
  const { words } = sentence;
  if (EARLIER_WORK.test(words)) return;
  if (TESTS_WERE_ADDED.test(words) && !UNREAL.test(words))
    yield { kind: 'tests-added', firm: true, qualified: !/(?:added|tests?)$/.test(words) || words.length > 40 };
  if (WORK_IS_DONE.test(words) && !UNREAL.test(words)) yield { kind: 'work-done' };
  const [named] = sentence.mentions;
  if (named?.kind === 'symbol' && NEW_SYMBOL.test(words))
    yield { kind: 'change', action: 'add', mention: named, role: 'object', firm: true, whole: true };
  const plainlySaid = (before: string): boolean => !UNREAL.test(before) && !NEGATION.test(before);
  for (const { index, groups = {} } of words.matchAll(PASSIVE)) {
    const before = words.slice(0, index);
    if (!plainlySaid(before)) continue;
    const subject = /(?:^\W*|[:;] |^done [—–-] |, and )(?:the |both |also,? |the \w+ in )?$/.test(before);
    const action = VERBS.get(groups.verb ?? '')?.action ?? 'change';
    for (const mention of listed(sentence, index, groups.list ?? '')) {
      // What a function "now does" may come from a change in what it calls.
      const contents = mention.kind === 'path' && !CONSEQUENCE.test(groups.now ?? '');
      const firm =
        subject && (groups.verb ? !/ (?:to|from)\b/.test(words.slice(index)) || action === 'change' : contents);
      yield { kind: 'change', action, mention, role: 'object', firm: firm && !/\b(?:but|already|never)\b/.test(words) };
    }
  }
  const place = PASSIVE_PLACE.exec(words);
  if (!place || !plainlySaid(words.slice(0, place.index))) return;
  const list = place.groups?.list ?? place.groups?.home ?? '';
  for (const mention of listed(sentence, place.index + place[0].indexOf('§'), list)) {
    const firm = !/\b(?:that|which|but|already)\b/.test(words);
    if (mention.kind === 'path') yield { kind: 'change', action: 'change', mention, role: 'place', firm };
  }
}
