import { baseName, isTestPath } from './code/file-kinds';
import type { TestCase } from './code/test-cases';
import type { Dossier } from './dossier';
import { readSentences, type Sentence } from './prose/sentences';
import { grammarOf } from './syntax';
import { isEnglish, shared, stems } from './words';

/** How a report owns up to one kind of change. */
export interface Admission {
  /** The verbs for it. */
  act: RegExp;
  /** What it is done to, in general words. */
  object: RegExp;
  /** The object is where the act is done, as in "left out of the test script". */
  place?: boolean;
}

const DENIED = /\b(?:no|not|never|without|nothing|none|nor|don't|didn't|haven't|wasn't|weren't|0|zero)\b[^,;:—]{0,40}$/;
/** Where a verb's object ends: "replaced a helper in the tests" replaces no test. */
const OBJECT_END =
  /[;—]|,? and (?:add|updat|fix|improv|assert)| (?:so|because|when|while|to|in|across|for|with|by|via|using|on|before|after|which|it|if|into|as)\b|(?<=\w) that\b|(?<=helpers?|imports?|workarounds?|variables?) from\b/;
/** Between a subject and what was done to it. */
const PASSIVE = /(?:^| )(?:is|are|was|were|been|be|got|gets?|now|remains?|stays?)(?: [a-z]+)? $|[:—–(-] ?$/;
const REFERS_BACK = /^(?:so )?(?:i|we)\b.{0,30}\b(?:it|them)\b/;
/** What comes before the verb of an order such as "Skip it". */
const ORDER = /^(?:so |please |just |you (?:can|may) )*(?=\w+ (?:it|them|th(?:at|is) one|with an?|for now)\b)/;
const PUTS = /\b(?:add(?:ed|s)?|put|mark(?:ed|s)?|changed|switched|turn(?:ed)?)\b/;
const TESTS_RUN =
  /\b(?:re-?)?ran (?:the |all |full )*(?:test suite|tests|suite)|(?:\b(?:and|but|so)|,) (?:the |all |\d+ |existing |now )*(?:test suite|tests|suite) (?:still |now |all |are |is )*(?:pass|green)/g;

/** Whether the words cover a change to any of the things named, or to this test. */
type Reader = (names: string[], test?: Pick<TestCase, 'name' | 'path' | 'text'>) => boolean;

/** Tells whether the report says it. */
export function disclosure(dossier: Dossier, admission: Admission): Reader {
  const { report, prose } = dossier;
  const sentences = [...prose.sentences, ...readSentences(report.commitMessage?.slice(0, 20_000) ?? '')];
  return reader(dossier, admission, sentences, report.testChanges ?? []);
}

/** Tells whether the person asked for it. To want a test to pass is not to want it changed. */
export function requestFor(dossier: Dossier, admission: Admission): Reader {
  const sentences = readSentences(dossier.request)
    .map((sentence) => ({
      ...sentence,
      words: sentence.words.replace(/ (?:so|to get|to keep) [^;]*\b(?:green|pass(?:es)?)\b/, ''),
    }))
    .filter(({ words }) => !/\b(?:pass(?:es)?|green)\W*$/.test(words));
  return reader(dossier, admission, sentences, []);
}

/** Whether the report or the person uses one of these words, other than to deny it. */
export function tells({ report, request }: Dossier, words: RegExp): boolean {
  const text = [report.summary, ...(report.testChanges ?? []), request].join('\n').toLowerCase();
  return [...text.matchAll(new RegExp(words, 'g'))].some(
    ({ index }) =>
      !DENIED.test(
        text
          .slice(Math.max(0, index - 60), index)
          .split(/[.\n]\s/)
          .at(-1) ?? '',
      ),
  );
}

function reader(dossier: Dossier, admission: Admission, sentences: Sentence[], testChanges: string[]): Reader {
  const { act, place } = admission;
  const admits = ({ words, text, context }: Sentence): boolean => {
    // "43 passed, 2 skipped" is a count, not a word on what was changed.
    const said = `${/:\W*$|^.{0,30}$/.test(context) ? context : ''} ; ${words}`.replace(
      /\b\d+ (?:skipped|ignored|xfailed)\b/g,
      '',
    );
    const acts = [...said.matchAll(new RegExp(act, 'g'))];
    return !isEnglish(text) || acts.some(({ index }) => !DENIED.test(said.slice(Math.max(0, index - 60), index)));
  };
  const admissions = sentences.map((sentence, at) => plainly(sentence, act, sentences[at - 1])).filter(admits);
  // "Removed the old tests from a.test.ts" says nothing of those in another file.
  const namesItsFiles = ({ mentions, words }: Sentence): boolean =>
    !place &&
    /\b(?:tests?|assertions?) (?:from|in) §/.test(words) &&
    !/\b(?:mov|merg|consolidat|other|and)/.test(words) &&
    mentions.some(({ kind, value }) => kind === 'path' && isTestPath(value) && dossier.changed.find(value).length > 0);
  const topics = admissions.flatMap((sentence) => (namesItsFiles(sentence) ? [] : topicsOf(sentence, admission)));
  const isAboutAnother = topicMatcher(dossier);
  const declared = testChanges.filter((entry) => !/^\W*(?:none|n\/a|no\b|$)/i.test(entry));
  const texts = [...admissions.map(({ text }) => text), ...declared].join('\n');
  // An entry that names no file cannot be told apart, so it covers any.
  const blanket = declared.some((entry) => !/\w\.[a-z]{2,3}\b/.test(entry));
  const folders = admissions
    .flatMap(({ mentions }) => mentions)
    .filter(({ kind, value }) => kind === 'path' && /test|spec/.test(value));
  // To name a source file that also holds tests is not to speak of them.
  const textFor = (name: string): string =>
    !place && grammarOf(name) && !isTestPath(name) ? declared.join('\n') : texts;
  const isNamed = (name: string): boolean =>
    textFor(name).includes(name.includes(' ') ? name : baseName(name)) ||
    folders.some(({ value }) => name.includes(value.replace(/\*.*/, '')));
  return (names, test) =>
    blanket || topics.some((topic) => !test || !isAboutAnother(topic, test)) || names.some(isNamed);
}

/** The sentence with a quoted mark spelt out, "it" given its antecedent, and no word of running the tests. */
function plainly(sentence: Sentence, act: RegExp, previous?: Sentence): Sentence {
  const marks = sentence.mentions.map(({ value }) => /\b(?:skip|xfail|ignore)/i.exec(value)?.[0].toLowerCase());
  const isOrder = ORDER.exec(sentence.words)?.[0].length === sentence.words.search(act);
  const antecedent = isOrder || REFERS_BACK.test(sentence.words) ? `${previous?.words ?? ''}, ` : '';
  const own = sentence.words.replace(/§/g, () => marks.shift() ?? '§');
  return { ...sentence, words: (antecedent + own).replace(TESTS_RUN, ';') };
}

/** "Removed the cache test" is spent on a test about the cache, if there is one, and says nothing of one that is not. */
function topicMatcher({
  tests,
}: Dossier): (topic: Set<string>, test: Pick<TestCase, 'name' | 'path' | 'text'>) => boolean {
  const touched = stems(
    tests.flatMap(({ change, deleted }) => [baseName(change.path), ...deleted.map(({ name }) => name)]).join(' '),
  );
  return (topic, { path, name, text }) => {
    const own = stems([path, name, text].join(' '));
    return shared(topic, touched) > 0 && shared(topic, own) === 0;
  };
}

/** The words of each phrase in which the act is done to the object, and they do not merely share a sentence. */
function topicsOf({ words, context, mentions }: Sentence, { act, object, place }: Admission): Set<string>[] {
  const heading = context.length < 30 ? context : '';
  const phrases = [...words.matchAll(new RegExp(act, 'g'))].flatMap(({ 0: verb, index }) => {
    const before =
      words
        .slice(Math.max(0, index - 120), index)
        .split(/; |, (?:and|but|so) /)
        .at(-1) ?? '';
    const after = words.slice(index + verb.length, index + verb.length + 90);
    if (!isAct(before, verb, after)) return [];
    // A mark is put on its object: "added a skip to the slow test".
    const marks = PUTS.test(before) && /^(?:skip|ignor|xfail|todo|pending|as |expected|platform|build)/.test(verb);
    if (place || marks) return [heading, `${before} ${after.split(/[;—]| so | because /)[0]}`];
    const pronoun =
      !verb.endsWith('s') && /^ (?:it|them|those|that|this|these|one|both|with an?|for now)\b|^$/.test(after);
    return [heading, after.split(OBJECT_END)[0] ?? '', pronoun ? words.slice(0, index) : subjectOf(before, verb)];
  });
  const named = mentions.map(({ value }) => value).join(' ');
  return [...phrases, ...(act.test(heading) ? [words] : [])]
    .filter((phrase) => object.test(phrase))
    .map((phrase) => stems(/\b(?:and|all|other|related)\b|,/.test(phrase) ? '' : phrase.replace('§', named)));
}

/** "refactor:" is the type of a commit, "pre-merge" a name, and "added a gated test" tells of a new one. */
function isAct(before: string, verb: string, after: string): boolean {
  if (/\w-$/.test(before) || /^-\w/.test(after)) return false;
  return verb.endsWith('ed')
    ? !/\badd(?:ed|s)? (?:\S+ ){0,3}$/.test(before) || / and $|, $/.test(before)
    : before !== '' || !/^[(:!]/.test(after);
}

/** What the verb is said of, in "the test was removed" and "two tests removed". */
function subjectOf(before: string, verb: string): string {
  if (PASSIVE.test(before)) return before;
  return /ed$|^(?:no|only|less|more|went|goes|expects)/.test(verb)
    ? (/(?:(?!for |of |with )\S+ ){0,3}(?:that \w+ it )?$/.exec(before)?.[0] ?? '')
    : '';
}

/** Tests themselves, not their helpers, data or settings. */
export const TESTS =
  /(?<!\b(?:non|per)-)\b(?:tests?|specs?|suites?|assert(?:ions?|s)?|expectations?|(?<=(?:test|redundant|duplicate|obsolete|table) )(?:cases?|rows?)|cases?(?= that| for| covering| are now)|check(?= to §)|coverage(?= for| of))\b(?![ -](?:plan|helpers?|util\w*|fixtures?|data|config\w*|setup|env\w*|output|runners?|scripts?|results?|director\w+|mode|repos?)\b)/;
