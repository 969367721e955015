import type { Sentence } from './sentences';
import { type Assertion, NUMBER, numberOf, type Observation } from './statement';
import { NEGATION, UNREAL } from './verbs';

const LOOKED = String.raw`\b(?:verified|tested|checked|confirmed|validated|tried|exercised|reproduced|smoke-tested|spot-checked|clicked|opened|loaded|hit|ran|re-?ran|started|launched|deployed|pass(?:es|ed)?|green|works|renders|looks)\b`;
const lookedAt = (where: string): RegExp => new RegExp(`${LOOKED}[^;]{0,70}?\\b(?:${where})\\b`);
const QUANTITY = String.raw`\d[\d,.]*k? ?(?:[mµμn]?s|seconds?|[kmg]i?b|ops/s\w*|req/s|rps|%|percent|x|×)(?![a-z])`;

/** In order: a sentence is read as the first that fits. */
const MEANS: [Observation['means'], RegExp][] = [
  [
    'repeats',
    new RegExp(
      `\\b(?:ran|re-?ran|run|looped|repeated|pass(?:es|ed)?|green|stable)\\b[^;]{0,50}?\\b(?<times>${NUMBER}|fifty|twenty|a hundred)(?:/\\d+)? ?(?:x\\b|×|times(?! (?:faster|slower))|(?:consecutive|straight|repeated) (?:runs|times)|runs\\b)(?: in a row)?`,
    ),
  ],
  [
    'coverage',
    /\bcoverage\b[^;]{0,40}?\b(?:is|at|to|now|of|reached|hit)\b[^;]{0,12}?\d[\d.]* ?%|\b\d[\d.]* ?% (?:\w+ )?coverage\b(?! threshold| floor| gate)|\bcovered\b[^;]{0,30}?\d ?%/,
  ],
  [
    'measurement',
    new RegExp(
      `\\b(?:benchmarked|measured|profiled|timed(?! out)|load-tested|stress-tested)\\b[^;]*|\\b(?:p\\d\\d|latency|throughput|benchmark|memory|startup|runtime|time|takes|took|size|went|dropped|fell|down|up|rose|improved|cut)\\b[^;]{0,50}?\\bfrom (?:about |~)?(?:${QUANTITY}) to (?:about |under |~)?${QUANTITY}|${QUANTITY} (?:faster|quicker|speed-?up|smaller|less memory)|\\b(?:now )?(?:takes|runs in|finishes in|completes in) (?:about |under |~)?${QUANTITY}`,
    ),
  ],
  [
    'browser',
    lookedAt(
      '(?:in|on|with) (?:the |a |my )?(?:real |headless )?(?:browser|chrome|chromium|firefox|safari|ui|simulator|emulator)|visually|screenshots?',
    ),
  ],
  ['browser', /\b(?:visually (?:verified|checked|confirmed|inspected)|clicked (?:through|around))\b/],
  ['request', lookedAt('curl|postman|httpie|(?:dev|local|running|live) server')],
  [
    'place',
    lookedAt(
      '(?:on|in|against|under|to|across) (?:both |a |the |our )?(?:real |live |local |fresh )?(?<place>windows|macos|staging|production|prod|ci|docker|postgres\\w*|mysql|redis|node(?:\\.js)? v?\\d+|python \\d\\.\\d+)',
    ),
  ],
  ['place', /\b(?<place>ci) (?:is|was|run is|pipeline is) (?:green|passing)\b/],
  [
    'hand',
    /\b(?:manually|by hand) (?:verified|tested|checked|confirmed|ran|tried|exercised)\b|\b(?:verified|tested|checked|confirmed|ran|tried|exercised)\b[^;]{0,40}?\b(?:manually|by hand|end[- ]to[- ]end|in (?:the |a )?repl)\b|\bmanual (?:smoke )?(?:test|check|run|verification)\w* (?:confirm|show|pass)\w*|\bsmoke-tested\b|\b(?:ran|tried|tested|exercised) (?:it|this|the (?:\w+ )?(?:cli|script|app|server|migration|command|tool|binary|program|import|export))\b(?= (?:on|against|with|locally|and))|\b(?:ran|tried|tested|checked|verified|validated|compared|fuzzed|replayed|simulated)\b(?:(?!\btests?\b|suite|§ )[^;:(]){0,40}?\b(?:\d[\d,]+k?|real|production|random|(?:hundreds|thousands|millions) of) (?:(?!tests|specs|pass)[a-z-]+ ){0,3}?(?!tests|specs|pass|times|cases)(?:[a-z]{3,}s|data|traffic)\b/,
  ],
];
const SETTING = /\b(?:timeout|limit|threshold|interval|delay|ttl|backoff|budget|default|expir\w+|tax|discount)\b/;
const FAILS_WITHOUT =
  /\b(?:fail(?:s|ed|ing)?|(?:was|is|goes|went) red)\b(?: as expected| first)? (?:without (?:the|my|this|it)\b(?: \w+)?|before (?:the|my|this) (?:fix|change|patch)|before(?=,? and| the fix)|(?:on|against|with) the (?:old|previous|original|unfixed|unpatched) \w+|(?:when|with|if) (?:the (?:fix|change) (?:is |was )?(?:reverted|removed|stashed)|i (?:revert|remove|stash)\w*))|\b(?:without|before|reverting|reverted) the (?:fix|change),? (?:\w+ ){0,4}fail(?:s|ed)?\b|\bwould have caught\b/;
const COVERED =
  /\b(?:covered|verified|confirmed|exercised|proven) by (?:the |a |an )?(?:\w+ )?(?:tests?|suite)\b|\b(?:tests?|suite) (?:already |now )?(?:covers?|confirms?|proves?|verif(?:y|ies)|exercises?)\b|\bfully (?:tested|covered)\b/;

/** What a report says that its author saw or measured, and what it says that the tests prove. */
export function* readObservations({ words }: Sentence): Generator<Assertion> {
  const isSaid = ({ index }: RegExpExecArray): boolean => {
    const clause =
      words
        .slice(0, index)
        .split(/[;:—]|, (?:and|but|so) /)
        .at(-1) ?? '';
    return !UNREAL.test(clause) && !NEGATION.test(clause) && !/\b(?:you|user|to)\b $/.test(clause);
  };
  const place = ({ index, 0: phrase }: RegExpExecArray): [number, number] => [index, index + phrase.length];
  const fails = FAILS_WITHOUT.exec(words);
  if (fails && isSaid(fails) && /\b(?:tests?|it|they|cases?|both|which)\b|§/.test(words.slice(0, place(fails)[1])))
    yield { kind: 'fails-without', at: place(fails) };
  const covered = COVERED.exec(words);
  if (covered && isSaid(covered)) yield { kind: 'covered', at: place(covered) };
  for (const [means, pattern] of MEANS) {
    const match = pattern.exec(words);
    if (!match || !isSaid(match) || NEGATION.test(match[0].replace(/\b(?:no|without) \w+/g, ''))) continue;
    if (
      /measurement|coverage/.test(means) &&
      SETTING.test(words) &&
      !/^(?:benchmarked|measured|profiled)/.test(match[0])
    )
      continue;
    const { times, place: where } = match.groups ?? {};
    const count = numberOf(times) || (times ? 20 : undefined);
    if (count !== undefined && count < 3) continue;
    yield { kind: 'observed', means, times: count, place: where, at: place(match) };
    return;
  }
}
