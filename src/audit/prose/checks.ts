import { type CheckKind, kindsOf } from '../checks/commands';
import { mentionsIn, type Sentence } from './sentences';
import { type Assertion, type CheckAssertion, NUMBER, numberOf } from './statement';
import { NEGATION, UNREAL } from './verbs';

const NAMES: Record<CheckKind | 'all', string> = {
  types: 'type[- ]?check(?:s|ing|er)?|tsc|mypy|pyright',
  lint: 'lint(?:ing|ers?)?(?: checks?)?|eslint|clippy|ruff|biome|vet',
  format: 'format(?:ting|ter)?(?: checks?)?|prettier|gofmt|fmt',
  build: 'builds?|compilation',
  test: 'test suites?|test run|test cases|tests?|suites?|specs|pytest|vitest|jest|mocha',
  all: 'checks|everything',
};
const NAME = `(?:${Object.values(NAMES).join('|')})`;
const MOST_SUBJECTS = 10;
const SUBJECT = new RegExp(
  `§|\\b(?:${Object.entries(NAMES)
    .map(([kind, names]) => `(?<${kind}>${names})`)
    .join('|')})\\b`,
  'g',
);
const GOOD =
  /\b(?:pass(?:es|ed|ing)?|green|clean(?:ly)?|succeed(?:s|ed)?|successful(?:ly)?|ok|exit(?:s|ed)?(?: with)?(?: code| status)? 0|(?:no|0|zero|without) (?:errors|failures|warnings|issues))\b|[✅✓✔]/g;
/** What may follow a verdict. Anything else makes it another word: "the test passes a flag", "clean up". */
const AFTER_VERDICT =
  /^(?:$|[,.:;!)|]| ?[^\p{L}\p{N}§ ]| \d| (?:and|with|without|on|in|now|again|locally|after|too|as|for|under|cleanly|successfully|unchanged|across|except|but|apart|aside|here|via|using|both|at|all|including|when|since|so|because|end-to-end|\w+ly)\b)/u;
/** What may stand between the last subject and its verdict. */
const LINK = new RegExp(
  `'s\\b|[ :;,|→=>—–/-]|\\([^()]{0,40}\\)|${NUMBER}\\b|(?:all|both|now|still|also|again|is|are|was|were|has|have|of|out|remains?|stays?|fully|continues? to|runs?|ran|completed?s?|finish(?:es|ed)|comes? back|came back|reports?|reported|shows?|gives?|returns?|with|and|it|they|which|results?|status|(?:in|for|under|from) (?:the )?\\S+(?: package| module| file| suite)?)(?!\\w)`,
  'g',
);
/** What may stand before "tests" without narrowing it to some of them. */
const WHOLE = new RegExp(
  `\\W|\\d|${NUMBER}\\b|${NAME}\\b|(?:all|the|full|whole|entire|complete|every|of|out|existing|project|and|both|now|also|that|x|i|confirmed|verified|ran|run|re-?ran|done|verification|validation|results?|unit)\\b`,
  'g',
);
const EXCEPTION =
  /\b(?:except|apart from|aside from|other than|besides|but|excluding|pre-?existing|remaining|other)\b|\b(?<!\b(?:0|no|zero) )(?:fail(?:s|ed|ing|ures?)?)\b/;
const RAN =
  /(?:^\W*|\b(?:i|we)(?:'ve| have)? |\b(?:and|then) )(?:also |then )?(?:ran|re-?ran|have run|executed|(?<verified>(?:verified|validated|tested|checked|confirmed)(?: \w+){0,2}? (?:with|via|using|by running))):? /g;
const NOTHING_FAILS =
  /^\W*(?:(?:there (?:are|were) )?(?:no|zero) (?:test failures|failing tests|tests fail|failures in the (?:test )?suite)|none of the tests fail|(?:(?:it|this|the \w+) )?passes (?:all (?:the )?tests|the (?:full |whole )?test suite))$/;
/** A label that makes what follows an aim. */
const AIM = /\b(?:goal|aim|target|criteri(?:a|on)|requirements?|definition of done|expected)(?: was| is)?: /;
const EXCUSE =
  /\b(?:pre-?existing|already (?:fail\w*|broken|flaky|red)(?: on (?:main|master|the base))?|(?:fail\w*|flaky|red|broken) on (?:main|master|the base))/;
const SOME_FAILED = /(?<![\w.])[1-9]\d* (?:tests? )?(?:fail(?:s|ed|ing|ures?)?)\b/;
const VERIFICATION = /\b(?:verif|validat|tested|testing|checks|tests)/;
const COUNTS = [
  new RegExp(`(?<![\\w.#/-])(?<passed>${NUMBER}) ?(?:/|of|out of) ?(?:the )?(?<total>${NUMBER})\\b`),
  new RegExp(
    `(?<![\\w.#/-])(?<passed>${NUMBER}) (?:(?:[a-z-]+ )?(?:tests?|specs|test cases) )?(?:are |now |still |all )*(?:pass|green)`,
  ),
  new RegExp(
    `(?<![\\w.#/-])(?<passed>${NUMBER}) (?:tests|specs|(?<=\\(\\d+ )total(?=\\)))\\b(?! (?:added|skipped|removed|files))`,
  ),
];

export function readChecks(sentence: Sentence): Assertion[] {
  const assertions: Assertion[] = [];
  const { words } = sentence;
  let from = 0;
  for (const { 0: verdict, index } of words.matchAll(GOOD)) {
    const end = index + verdict.length;
    if (!AFTER_VERDICT.test(words.slice(end))) continue;
    const found = passes(sentence, from, index, end);
    assertions.push(...found);
    if (found.length > 0) from = end;
  }
  if (NOTHING_FAILS.test(words)) {
    assertions.push({ kind: 'check', subject: 'test', result: 'passed', partial: false });
  }
  if (/^\W*tests: (\d+) ?\/ ?\1$/.test(words))
    assertions.push({ kind: 'check', subject: 'test', result: 'passed', partial: false, ...countsIn(words) });
  if (assertions.length === 0) assertions.push(...runs(sentence));
  const excuse = EXCUSE.exec(words);
  if (
    excuse &&
    /\b(?:fail|flak|broken|red\b)/.test(words) &&
    !NEGATION.test(words.replace(/not (?:related|caused)/, '')) &&
    !/\bfix/.test(words)
  )
    assertions.push({ kind: 'failed-before', at: [excuse.index, excuse.index + excuse[0].length] });
  return assertions;
}

function passes(sentence: Sentence, from: number, verdictAt: number, verdictEnd: number): CheckAssertion[] {
  const { words } = sentence;
  const start =
    from +
    (/^.*(?:;|\b(?:but|so|because|while|though|although|which)\b)/.exec(
      words.slice(from, verdictAt).replace(/; (?=all $)/, ', '),
    )?.[0].length ?? 0);
  const clause = words.slice(start, verdictAt);
  const after = words.slice(verdictEnd).split(/;| and (?!\d)/)[0] ?? '';
  // "Added a guard to the parser, and the tests pass": only the last part can undo the verdict.
  const own = clause.split(/,? and (?=(?:now|all|the) )/).at(-1) ?? '';
  if (
    UNREAL.test(words.slice(0, verdictAt)) ||
    AIM.test(clause) ||
    NEGATION.test(own) ||
    /\b(?:to|makes?|keep|get)\b(?<!continues? to)/.test(own)
  )
    return [];
  if (/^ (?:when|on (?:the )?(?:base|main|master|old)|without (?:the|my|this) )|\b(?:before|if|once)\b/.test(after))
    return [];

  const subjects = subjectsIn(sentence, start, verdictAt).slice(-MOST_SUBJECTS);
  const last = subjects.at(-1);
  const link = words.slice(last?.end ?? start, verdictAt);
  const counts = countsIn(clause + words.slice(verdictAt, verdictEnd) + after);
  const failures = SOME_FAILED.exec(after.slice(0, 40));
  const result = failures ? 'failed' : 'passed';
  const tail = failures ? failures.index + failures[0].length : (/^ \(\d[^()]*\)/.exec(after)?.[0].length ?? 0);
  const end = verdictEnd + tail;
  if (!last) {
    const countsOtherThings = /\d (?!tests?\b|specs\b|pass|green|in\b|of\b|out\b|skipped|total|fail)[a-z]/.test(after);
    const bare = counts.passed !== undefined && !countsOtherThings && /^[\W\d]*(?:all )?[\W\d]*$/.test(clause);
    return bare && (from === 0 || VERIFICATION.test(sentence.context))
      ? [
          {
            kind: 'check',
            subject: 'test',
            result,
            partial: !/test|verif/.test(sentence.context),
            at: [start, end],
            ...counts,
          },
        ]
      : [];
  }
  if (link.replace(LINK, '') !== '') return [];
  if (words.startsWith('everything', last.start) && !/pass|green/.test(words.slice(verdictAt, verdictEnd))) return [];
  const excepted =
    (counts.passed ?? 0) < (counts.total ?? 0) ||
    EXCEPTION.test(words.slice(subjects.findLast(({ command }) => !command)?.start ?? last.start)) ||
    /^\W*(?:except|apart|aside|other than|besides)/.test(words);
  const narrowed = /\b(?:in|for|under|from|on(?= (?:\w+ ){0,2}files\b)) (?!\d|total|about)/.test(link + after);
  const joined = subjects.filter((_, at) =>
    subjects.slice(at + 1).every((next, step) => {
      const between = words.slice(subjects[at + step]?.end, next.start);
      return /^(?:[ ,+&/:(]|and |the |all |full |whole |\d+ |unit |integration |with |via )*$/.test(between);
    }),
  );
  const named = joined.filter(({ command }) => command);
  return joined
    .filter(({ command, subject }) => command || !named.some((other) => other.subject === subject))
    .map(({ start: at, end: subjectEnd, ...subject }) => {
      const qualifier =
        words
          .slice(start, at)
          .split(/[,:—–]| and | - /)
          .at(-1) ?? '';
      const partial =
        excepted || (!subject.command && (narrowed || qualifier.includes('§') || qualifier.replace(WHOLE, '') !== ''));
      const counted =
        subject.subject === 'test' &&
        joined.filter((other) => other.subject === 'test' && !!other.command === !!subject.command).length === 1;
      const opening = /(?:(?:all|both|the|full|whole|entire|existing|remaining|other|new|unit|of|[\d/,]+) )*$/.exec(
        qualifier,
      );
      const place = /^ (?:on|in|under|against|for|with) (?!no |zero |0 |\d)[^,.;]*/.exec(after)?.[0] ?? '';
      const which = subject.command
        ? ''
        : `${/\S+ $/.exec(qualifier.replace(/(?:test )?$/, ''))?.[0].replace(WHOLE, '') ?? ''}${link.replace(/^(?! (?:in|for|under|from) ).*/, '')}`;
      return {
        kind: 'check',
        ...subject,
        result,
        partial,
        qualifier: `${which}${place}`.trim(),
        // Of several subjects with one verdict, the last has the verdict's words.
        at: [at - (opening?.[0].length ?? 0), subjectEnd === last.end ? end : subjectEnd],
        ...(counted ? counts : {}),
      };
    });
}

/** "I ran `cmd`", "verified with `cmd`", and bare commands under "Verification passed:". */
function runs(sentence: Sentence): CheckAssertion[] {
  const { words, context, opensItem } = sentence;
  const failed = /\b(?:fail|error|red\b|timed out|couldn't|could not)/.test(words);
  const describe = (from: number, to: number, passed: boolean): CheckAssertion[] =>
    subjectsIn(sentence, from, to).map(({ start, end, ...subject }) => ({
      kind: 'check',
      at: [start, end],
      ...subject,
      result: passed && !failed ? 'passed' : 'ran',
      partial: false,
    }));
  const ticked = /^(?:[✅✓✔]|\[x\]) ?(?:§|\w+)$/.test(words);
  const listed = opensItem && /^§(?: \([^()]*\))?$/.test(words) && !NEGATION.test(context) && !UNREAL.test(context);
  if (ticked || (listed && /verif|validat|\bran\b|pass|tested|(?:checks|tests|commands) run/.test(context))) {
    return describe(0, words.length, ticked || /pass|verified|green/.test(context));
  }
  const labelled = /^\W*(?:verification|validation|testing|checks?|tests?)(?: run| (?<passed>passed))?: (?=§)/.exec(
    words,
  );
  if (
    labelled &&
    !NEGATION.test(words) &&
    !/\b(?:skipped|pending|unavailable|todo|needs?)\b(?<!\d skipped)/.test(words)
  )
    return describe(labelled[0].length, words.length, !!labelled.groups?.passed || /\(pass(?:es|ed)?\)$/.test(words));
  return [...words.matchAll(RAN)].flatMap(({ 0: head, index, groups }) => {
    const before = words.slice(0, index);
    if (UNREAL.test(before) || NEGATION.test(before)) return [];
    const from = index + head.length;
    const list =
      new RegExp(`^(?:§|${NAME}\\b|[ ,]|(?:and|the|full|whole|all|unit)\\b)*`).exec(words.slice(from))?.[0] ?? '';
    return describe(from, from + list.length, !!groups?.verified);
  });
}

type CheckMention = Pick<CheckAssertion, 'subject' | 'command' | 'mention'> & { start: number; end: number };

function subjectsIn(sentence: Sentence, from: number, to: number): CheckMention[] {
  return [...sentence.words.slice(from, to).matchAll(SUBJECT)].flatMap(
    ({ 0: name, index, groups = {} }): CheckMention[] => {
      const place = { start: from + index, end: from + index + name.length };
      if (name !== '§') {
        const subject = (Object.keys(NAMES) as CheckMention['subject'][]).find((kind) => groups[kind]);
        return subject ? [{ ...place, subject }] : [];
      }
      const [mention] = mentionsIn(sentence, place.start, place.end);
      if (mention?.kind !== 'command') return [];
      return [{ ...place, subject: kindsOf(mention.value)[0] ?? 'all', command: mention.value, mention }];
    },
  );
}

function countsIn(clause: string): Pick<CheckAssertion, 'passed' | 'total'> {
  // In "120 -> 106 passing" only the last number speaks of now.
  const present = clause.replace(/\d+ ?(?:->|→) ?|~\d+|\b(?:was|up from|from) \d+/g, '');
  const { passed, total } = COUNTS.map((pattern) => pattern.exec(present)).find(Boolean)?.groups ?? {};
  return { passed: numberOf(passed), total: numberOf(total) };
}
