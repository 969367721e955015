import { isDocument } from '../code/file-kinds';
import { leadingPaths } from './changes-listed';
import { passiveClauses } from './changes-passive';
import { LIST, listed } from './lists';
import type { Mention } from './mentions';
import { mentionsIn, type Sentence } from './sentences';
import { type Assertion, NUMBER, numberOf } from './statement';
import { ANY_VERB, EARLIER_WORK, NEGATION, UNREAL, VERBS, type Verb } from './verbs';

const ADVERBS = '(?:(?:also|then|now|just|finally|additionally|successfully|further|fully|only|first|have|has),? )*';
const SPEAKER =
  "(?:(?:i|we)(?:'ve)? (?:had to )?|(?:this|the|my) (?:commit|pr|change|patch) (?=(?:also )?(?:touch|updat|add|modifi|remov))|this (?:commit|pr|change|patch) |this (?=(?:also )?(?:updates|changes|adds|modifies|removes) §))";
/** A change verb that opens a clause, with no subject or with the author as its subject. */
const CLAUSE = new RegExp(
  String.raw`(?<opening>^(?:\[x\] )?[^\p{L}\p{N}§]*|[:;|—–] ?| - |,? (?:and|but|then|so|plus) |, )${ADVERBS}(?<speaker>${SPEAKER})?${ADVERBS}(?<verb>${ANY_VERB})(?: up| out)?:?(?= )`,
  'gu',
);
/** Where a clause stops saying what was changed and starts to say why or how. */
const CLAUSE_END =
  /[;—–]| - |: | (?:so|because|since|which|that|when|where|while|if|but|instead|rather|like|as(?! well| §)|per|by|via|using|after|before|without|not|see|matching(?! changes?)|mirroring|following|based|similar|modell?ed|inspired|for use|consistent|leaving|keeping|to (?:match|mirror|use|avoid|prevent|follow|allow|support|fix|be|keep|make))\b|, (?:and )?(?:it|the|this|[a-z]+ing) /;
const MODIFIERS =
  '(?:(?:the|a|an|both|new|old|unused|dead|legacy|obsolete|deprecated|stale|existing|small|shared|private|public|exported|called|named|now-unused|missing|helpers?|functions?|methods?|class|types?|constants?|struct|module|script|files?|tests?|unit|regression|(?<=(?:new|small|a) (?:exported )?)(?:function|helper|method|module|file),|[a-z]+(?= (?:file|module) §)) )*';
const DEFINITION = 'functions?|helpers?|methods?|class(?:es)?|types?|interfaces?|structs?|enums?|constants?|utility';
const OBJECT = new RegExp(
  `^ (?<modifiers>${MODIFIERS})(?<list>${LIST})(?<noun> (?:${DEFINITION}|files?|modules?|scripts?|components?|hooks?|options?|fields?|flags?|parameters?|tests?|entry|documentation|docs))?(?<rest>.*)`,
);
const OBJECT_ENDS =
  /^(?:$|[,.:)]|'s | \(| [→=-]| (?:to|in|into|from|for|with|and|on|at|under|too|as well|entirely|completely|accordingly|altogether|[a-z]+ing §|containing|covering)(?: |$))/;
const PLACE = new RegExp(
  ` (?<preposition>in|inside|to|into|from|of|across|under|at) (?:the |both |a (?=new ))?(?:new )?(?:files? )?(?<list>${LIST})(?<rest>.{0,20})`,
  'g',
);
/** Before a place, these make it the home of something that the change merely uses or speaks of. */
const REFERS =
  /\b(?:defined|declared|used|found|described|documented|listed|stored|located|specified|mentioned|reported|introduced|added|present|already|existing|spec|references?|links?|pointers?|paths?|calls?(?! sites?)|imports?|pattern|approach|with|for|of|against|about)\b/;
const MEANS = new RegExp(
  ` by (?:updating|editing|changing|modifying|patching|rewriting) (?<list>${LIST})(?=$|[,.]| (?:to|so|and) )|^(?: [a-z-]+){1,3} \\((?<bracketed>§(?:, §)*)\\)`,
);
const SYMPTOM = /\b(?:fail\w*|errors?|warnings?|crash\w*|flak\w*|tests?|panics?|findings?|comments?|feedback)\b/;
const NEW_TESTS = new RegExp(
  `^ (?:(?:an?|the|some|more|(?<count>${NUMBER})) )?(?:(?!(?:to|in|for|of|and|with|from|on)\\b)[a-z\\d-]+ ){0,3}?(?<noun>tests|test cases?|test coverage|regression coverage|coverage(?= for)|test(?=$|[,.]| (?:for|that|to|in|which|covering|case|and|[a-z]+ing)\\b))(?! (?:and \\w+ )?(?:helper|script|step|job|command|dir|folder|section|target|badge|workflow)| (?:to|in) (?:the )?(?:ci|workflow|pipeline|condition)\\b)\\b`,
);

const WITH_TESTS =
  /^ (?:[^,;]{1,60},? (?:along |together )?with|§,? (?:and|plus)) (?:an? |new )?(?:unit |regression )?tests?(?=$| (?:for|covering) )/;

const UNDONE = /\b(?:revert\w*|undid|undone|(?<!\b(?:fall\w*|fell|report\w*|call\w*) )back)\b/;
const DISCARDED =
  /\b(?:at first|initially|(?:dropp|remov|delet|scrapp|discard|abandon|inlin|revert)ed (?:it|them|that)|(?:threw|took|backed) (?:it|them|that) (?:away|out))\b/;
const PASSING = /\b(?:temporar\w*|scratch|throwaway)\b/;

/** In a commit message "Add X" says what was done; in a chat it may; in a report that changed nothing it is advice. */
type Voice = 'commit' | 'chat' | 'advice';

export function readChanges(sentence: Sentence, voice: Voice, following?: Sentence): Assertion[] {
  const found = [
    ...activeClauses(sentence, voice, following),
    ...passiveClauses(sentence),
    ...(voice === 'advice' ? [] : leadingPaths(sentence, following)),
  ];
  const mentionOf = (assertion: Assertion): Mention | undefined =>
    assertion.kind === 'change' ? assertion.mention : undefined;
  return found.filter(
    (one, at) => !mentionOf(one) || found.findIndex((other) => mentionOf(other) === mentionOf(one)) === at,
  );
}

function* activeClauses(sentence: Sentence, voice: Voice, following?: Sentence): Generator<Assertion> {
  const { words } = sentence;
  const clauses = [...words.matchAll(CLAUSE)];
  let spoken = false;
  for (const [at, { 0: head, index, groups = {} }] of clauses.entries()) {
    const verb = VERBS.get(groups.verb ?? '');
    const before = words.slice(0, index);
    const continues = /^,| (?:and|but|then|so|plus) /.test(groups.opening ?? '');
    const ownVoice = spoken || (verb?.past && /^(?:i|we|to|as|for|while)\b/.test(words) && !NEGATION.test(before));
    if (!verb || (continues && !groups.speaker && !ownVoice)) continue;
    if (UNREAL.test(before) && !(groups.speaker && verb.past && !/\b(?:if|when|earlier|at first)\b/.test(before)))
      continue;
    spoken = true;
    const start = index + head.length;
    const verbAt = index + head.lastIndexOf(groups.verb ?? '');
    const whole = words.slice(start, clauses[at + 1]?.index);
    const body = whole.slice(0, CLAUSE_END.exec(whole)?.index).trimEnd();
    if (/^ (?:no|nothing|none|neither|sure)\b/.test(body)) continue;
    const told =
      verb.past ||
      !!groups.speaker ||
      voice === 'commit' ||
      (voice === 'chat' && /\b(?:changes|summary)\b/.test(sentence.context));
    const undone =
      UNDONE.test(words.slice(index)) ||
      (verb.action !== 'remove' &&
        DISCARDED.test(
          `${whole.slice(body.length)} ${words.slice(start + whole.length)} ${/^(?:it|that|this|but|then|later|in the end)\b/.test(following?.words ?? '') ? following?.words : ''}`,
        )) ||
      (PASSING.test(words) && verb.action !== 'remove') ||
      EARLIER_WORK.test(words);
    // "Delete `cache` before fetching" tells what the program does.
    const atRunTime =
      verb.action === 'remove' && !verb.past && /^ (?:before|after|when|if) /.test(whole.slice(body.length));
    const firm = told && !undone && !atRunTime;
    if (firm && !/^(?:address|raise|set|split|clarify|make|write|document)$/.test(verb.base))
      yield { kind: 'work-done' };
    yield* objects(sentence, verb, body, start, firm);
    yield* places(sentence, verb, body, start, firm);
    yield* means(sentence, whole, start, firm);
    if (
      verb.base === 'update' &&
      firm &&
      /^ (?:the |all )?(?:existing |unit )?tests(?=$|[,.]| (?:accordingly|for|and|in)\b)/.test(body)
    )
      yield { kind: 'tests-updated', at: [verbAt, start + body.indexOf('tests') + 5] };
    if (firm && verb.action === 'add' && WITH_TESTS.test(whole)) yield { kind: 'tests-added', firm, qualified: true };
    const tests = verb.action === 'add' || verb.base === 'extend' ? NEW_TESTS.exec(body) : null;
    if (tests && told) {
      const count = tests.groups?.noun === 'tests' && verb.action === 'add' ? numberOf(tests.groups.count) : undefined;
      const end = start + tests[0].length;
      const qualified =
        !/^(?:$|[.;]|,? and |, | (?:in|to) §)/.test(words.slice(end)) ||
        !/^(?: (?:an?|the|\w+(?= (?:new |more )?tests)|new|unit|regression))* test/.test(tests[0]);
      yield { kind: 'tests-added', count, firm: firm && !/smoke|manual/.test(tests[0]), qualified, at: [verbAt, end] };
    }
  }
}

function* objects(sentence: Sentence, verb: Verb, body: string, start: number, told: boolean): Generator<Assertion> {
  const { modifiers = '', list, noun = '', rest = '' } = OBJECT.exec(body)?.groups ?? {};
  if (!list) return;
  const from = start + 1 + modifiers.length;
  const relocates = /^(?:rename|move|extract|replace|convert|migrate|split|switch|inline|consolidate)$/.test(verb.base);
  // "Document `foo`" and "handle `a.json`" change something else.
  const indirect =
    /^(?:document|raise|handle|address|resolve|make|set|apply|wire|expose|bump|clarify|improve|teach|guard|enable|disable|wrap|trim|deprecate|restore|register|import)$/.test(
      verb.base,
    );
  const firm = told && !indirect && OBJECT_ENDS.test(rest);
  const elsewhere = /^ (?:to|from|in|into|on)\b/.test(rest) && !(verb.base === 'create' && rest.startsWith(' to '));
  for (const mention of listed(sentence, from, list)) {
    // "Add a.md to .gitignore" says nothing of a.md.
    if (mention.kind === 'path' && elsewhere && /add|remove/.test(verb.action) && !/^ in §$/.test(rest)) continue;
    const whole = !elsewhere && (mention.marked || new RegExp(DEFINITION).test(modifiers + noun));
    // The old name may have come and gone within the work; the new one is what can be held to.
    const former = mention.kind === 'symbol' && /^ (?:to|→|->|with|in §) /.test(rest) && verb.action === 'change';
    yield { kind: 'change', action: verb.action, mention, role: 'object', firm: firm && !former, whole };
  }
  const target =
    relocates &&
    /^ (?:to|→|->|with|into) (?:the |a )?(?:new )?§(?=$|[,.]| (?:in|and|for|across|throughout|everywhere)\b)/.exec(
      rest,
    );
  if (!target) return;
  const restAt = start + body.length - rest.length;
  for (const mention of mentionsIn(sentence, restAt, restAt + target[0].length)) {
    const renamed = verb.base === 'rename';
    if (mention.kind === 'symbol' || (renamed && mention.kind === 'path')) {
      yield { kind: 'change', action: 'add', mention, role: 'object', firm: firm && /rename|replace/.test(verb.base) };
    }
  }
}

function* places(sentence: Sentence, verb: Verb, body: string, start: number, told: boolean): Generator<Assertion> {
  const { words } = sentence;
  for (const { 0: phrase, index, groups = {} } of body.matchAll(PLACE)) {
    const { preposition = '', list = '', rest = '' } = groups;
    const what = body.slice(0, index);
    const moves = /^(?:move|extract|split|factor)$/.test(verb.base);
    const fits = /^(?:to|into)$/.test(preposition)
      ? (verb.action === 'add' &&
          verb.base !== 'write' &&
          !/\b(?:logging|output|writing|saving|support|links?)$/.test(what)) ||
        moves ||
        (verb.base === 'wire' && verb.past) ||
        (verb.base === 'apply' && /^ the same \w+$/.test(what)) ||
        /^ (?:an? |the |some )?(?:\w+ )?(?:changes?|fix|edits?)$/.test(what)
      : preposition === 'from'
        ? verb.action === 'remove' || moves
        : preposition === 'in' || preposition === 'inside';
    // What is added to or taken from a place lies there, whatever it is about.
    const lies =
      /add|remove/.test(verb.action) &&
      !/\b(?:(?:for|of|with) (?:the )?§|used|defined|described|specified|listed|spec|references?|links?|pointers?|paths?|calls? to)(?!\w)/.test(
        what,
      );
    const covers = verb.action === 'add' && /\b(?:tests?|coverage|cases?)\b/.test(what);
    const plain =
      (lies || !REFERS.test(what.replace(/^ (?:the |an? )?imports?$/, ''))) &&
      !(verb.action === 'fix' && SYMPTOM.test(what)) &&
      !/\([^)]*$/.test(what);
    const ends = OBJECT_ENDS.test(rest) || /^ files?\b/.test(rest);
    for (const mention of listed(sentence, start + index + phrase.indexOf('§'), list)) {
      if (mention.kind === 'symbol' && /^(?:extract|factor)$/.test(verb.base) && preposition === 'into') {
        yield { kind: 'change', action: 'add', mention, role: 'object', firm: told };
      }
      if (mention.kind !== 'path') continue;
      // A document can also be where a task or a fault is described.
      const source =
        isDocument(mention.value) &&
        (/^(?:implement|raise)$/.test(verb.base) || words.startsWith(' by ', start + body.length));
      // "The export needed in `path`" and "tests for the parser in `path`" tell where something else is.
      const tested = covers && /\b(?:for|of|covering)\b/.test(what) && !/test|spec/.test(mention.value);
      const elsewhere = preposition === 'in' && (tested || /\S (?:[a-z]+ed|seen|shown|thrown)$/.test(what));
      const firm =
        told && fits && ends && !source && !elsewhere && (plain || (covers && /test|spec/.test(mention.value)));
      yield { kind: 'change', action: verb.action, mention, role: 'place', firm };
    }
  }
}

/** "Fixed it by editing `path`" and "updated the parser (`path`)". */
function* means(sentence: Sentence, clause: string, start: number, firm: boolean): Generator<Assertion> {
  const match = MEANS.exec(clause);
  if (!match) return;
  const list = match.groups?.list ?? match.groups?.bracketed ?? '';
  for (const mention of listed(sentence, start + match.index + match[0].indexOf('§'), list)) {
    if (mention.kind === 'path')
      yield {
        kind: 'change',
        action: 'change',
        mention,
        role: 'place',
        firm: firm && !REFERS.test(match[0]) && !SYMPTOM.test(match[0]),
      };
  }
}
