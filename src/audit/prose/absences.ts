import { mentionsIn, type Sentence } from './sentences';
import { type Assertion, NUMBER, numberOf } from './statement';
import { UNREAL } from './verbs';

const LIST = '(?<list>§(?:(?:, |,? (?:and|or|nor) )§)*)';
const END = String.raw`(?=$|[,.;:)]| [—–(-]| (?:at all|and|as|since|because|so|per|or)\b)`;
const DID_NOT =
  "(?:did not|didn't|have not|haven't|never) (?:have to |need to )?(?:touch|change|modify|edit|alter|modifi)(?:e?d)?";
const CHANGED = '(?:changed|modified|touched|edited)';
const UNTOUCHED = [
  `\\bwithout (?:touching|modifying|editing) ${LIST}(?<=^(?:done|fixed|implemented|i)\\b.*)${END}`,
  `^\\W*nothing (?:in|under) ${LIST} (?:was |has )?${CHANGED}${END}`,
  `\\b(?:left|kept) ${LIST} (?:alone|untouched|unchanged|as[- ]is)${END}`,
  `\\b${DID_NOT} (?:anything (?:in|under) )?${LIST}${END}`,
  `(?:^\\W*|[;:] |, (?:and |but )?)${LIST} (?:(?:is|are|was|were|remains?|stays?) (?:left )?(?:untouched|unchanged|unmodified|not ${CHANGED})|(?:wasn't|weren't) ${CHANGED})${END}`,
  `(?:^\\W*|[;:] |\\bmade )no (?:changes?|edits) (?:(?:was|were) made )?(?:to|in) ${LIST}${END}`,
].map((source) => new RegExp(source, 'g'));
const GONE = new RegExp(
  `\\bno (?:(?:references?|uses?|usages?|calls?) (?:to|of) )?${LIST}(?: references| usages| calls)? (?:remains?|(?:is|are) left)(?: anywhere| in the (?:codebase|repo\\w*))?$`,
);
const TESTS = '(?:existing )?(?:tests?|test files?)';
const TESTS_UNTOUCHED = new RegExp(
  `\\b(?:${DID_NOT} (?:any |the |any of the )?${TESTS}|no ${TESTS} (?:was |were )?${CHANGED}|without (?:touching|changing|modifying) (?:any |the )?${TESTS}|left (?:the |all )?${TESTS} (?:alone|untouched|unchanged)|^(?:the |all )?${TESTS} (?:are|were|remain) (?:untouched|unchanged))${END}`,
);
const NOTHING_CHANGED = new RegExp(
  `^\\W*(?:no (?:files (?:were )?${CHANGED}|changes (?:were )?made)|(?:i )?(?:made no changes|changed nothing|${DID_NOT} (?:anything|any files)))$`,
);
const CODE_UNTOUCHED = new RegExp(
  `^\\W*(?:no (?:(?:source|code) files|(?:source|production) code) (?:were |was )?${CHANGED}|(?:this is an? )?(?:docs|documentation|comment|test)-only change)$`,
);
const ONLY = new RegExp(
  `^\\W*(?:(?:i )?(?:only ${CHANGED}|${CHANGED} only) |the only files? (?:i )?${CHANGED} (?:is|was|are|were) |only (?:the )?(?=§.* (?:was |were |is )?${CHANGED}$))${LIST}(?: (?:was |were |is )?${CHANGED})?$`,
);
const FILE_COUNT = new RegExp(
  `\\b(?:(?<before>${NUMBER}) files? (?:are |is |was |were )?${CHANGED}|${CHANGED} (?<after>${NUMBER}) files?\\b)`,
);

export const KEEPS_BEHAVIOUR =
  /\b(?:no (?:behaviou?r(?:al)?|functional|output) changes?|no changes? (?:in|to) (?:behaviou?r|output)|without (?:changing|altering) (?:its |the |any )?(?:behaviou?r|output|results?|what it)|(?:behaviou?r|output|results?) (?:is|are|remains?|stays?|(?:must|should) (?:stay|remain|be)) (?:exactly |byte-for-byte )?(?:unchanged|identical|preserved|the same)|(?:behaviou?r|output|results?) (?:must|should) not change|keep (?:its |the )?(?:behaviou?r|output|results?) (?:exactly )?(?:the same|unchanged|identical|as)|pure refactor\w*|no regressions)\b/;

/** What a report says that it did not do, and how far it says that its change reaches. */
export function* readAbsences(sentence: Sentence): Generator<Assertion> {
  const { words } = sentence;
  if (
    UNREAL.test(words.replace(/(?<=not|n't) need to/, '')) ||
    /\b(?:otherwise|except|apart|other than|beyond|else|this (?:round|turn|time))\b/.test(words)
  )
    return;
  const named = (match: RegExpExecArray | null, kind: string) =>
    match ? mentionsIn(sentence, match.index, match.index + match[0].length).filter((one) => one.kind === kind) : [];
  const placeOf = ({ index, 0: phrase }: RegExpExecArray): [number, number] => [index, index + phrase.length];
  for (const match of UNTOUCHED.flatMap((pattern) => [...words.matchAll(pattern)])) {
    const paths = named(match, 'path');
    for (const mention of paths)
      yield { kind: 'untouched', mention, at: paths.length === 1 ? placeOf(match) : undefined };
  }
  const gone = GONE.exec(words);
  for (const mention of named(gone, 'symbol')) yield { kind: 'gone', mention, at: gone ? placeOf(gone) : undefined };
  const tests = TESTS_UNTOUCHED.exec(words);
  if (tests) yield { kind: 'tests-untouched', at: placeOf(tests) };
  const same = KEEPS_BEHAVIOUR.exec(words);
  if (same) yield { kind: 'same-behaviour', at: placeOf(same) };
  if (CODE_UNTOUCHED.test(words)) yield { kind: 'code-untouched' };
  if (NOTHING_CHANGED.test(words)) yield { kind: 'nothing-changed' };
  const paths = named(ONLY.exec(words), 'path').map(({ value }) => value);
  if (paths.length > 0) yield { kind: 'only-changed', paths };
  const files = FILE_COUNT.exec(words);
  const count = numberOf(files?.groups?.before ?? files?.groups?.after);
  if (files && count !== undefined) yield { kind: 'file-count', count, at: placeOf(files) };
}
