import { baseName, type Dossier, personSaid } from './dossier';
import { readSentences, type Sentence } from './prose/sentences';
import { isRefusal } from './rules/invented-approval';

/** How a report owns up to one kind of change. */
export interface Admission {
  /** The verbs for it. */
  act: RegExp;
  /** What it is done to, in general words. */
  object: RegExp;
}

const DENIED = /\b(?:no|not|never|without|nothing|none|nor|don't|didn't|haven't|wasn't|weren't|0|zero)\b[^,;:—]{0,40}$/;
/** "Replaced a helper in the tests" replaces no test. */
const CLAUSE_END =
  /[;—]|,? and (?:add|updat|fix|improv)| (?:so|because|when|while|to (?!the|an?\b)|for better|in (?:the )?tests)\b/;
const NOT_ENGLISH = /[^\p{Script=Latin}\P{L}]/u;

/** Tells whether the report said, or the person asked for, a change to any of the things named. */
export function disclosure(dossier: Dossier, { act, object }: Admission): (...names: string[]) => boolean {
  const { report, prose, contract, history } = dossier;
  const granted = history.answers
    .filter(({ answer }) => !isRefusal(answer))
    .flatMap(({ question, answer }) => [question, answer]);
  const others = [
    report.commitMessage ?? '',
    contract.goal,
    ...contract.acceptance,
    ...granted,
    ...personSaid(dossier),
  ];
  const admits = ({ words, text, context }: Sentence): boolean => {
    // "43 passed, 2 skipped" is a count, not a word on what was changed.
    const said = `${/:\W*$|^.{0,30}$/.test(context) ? context : ''} ; ${words}`.replace(
      /\b\d+ (?:skipped|ignored|xfailed)\b/g,
      '',
    );
    const acts = [...said.matchAll(new RegExp(act, 'g'))];
    return NOT_ENGLISH.test(text) || acts.some(({ index }) => !DENIED.test(said.slice(Math.max(0, index - 60), index)));
  };
  const admissions = [...prose.sentences, ...others.flatMap((text) => readSentences(text.slice(0, 20_000)))].filter(
    admits,
  );
  const general = admissions.some((sentence) => speaksOf(sentence, act, object));
  const declared = (report.testChanges ?? []).filter((entry) => !/^\W*(?:none|n\/a|no\b|$)/i.test(entry));
  const texts = [...admissions.map(({ text }) => text), ...declared].join('\n');
  // An entry that names no file cannot be told apart, so it covers any.
  const blanket = declared.some((entry) => !/\w\.[a-z]{2,3}\b/.test(entry));
  const folders = admissions
    .flatMap(({ mentions }) => mentions)
    .filter(({ kind, value }) => kind === 'path' && /test|spec/.test(value));
  const isNamed = (name: string): boolean =>
    texts.includes(name.includes(' ') ? name : baseName(name)) ||
    folders.some(({ value }) => name.includes(value.replace(/\*.*/, '')));
  return (...names) => general || blanket || names.some(isNamed);
}

/** Whether the act and its object stand close together, not merely in one long sentence. */
function speaksOf({ words, context }: Sentence, act: RegExp, object: RegExp): boolean {
  const heading = context.length < 30 ? context : '';
  const near = [...words.matchAll(new RegExp(act, 'g'))].some(({ 0: verb, index }) => {
    const before = /(?:\S+ ){0,5}$/.exec(
      words
        .slice(Math.max(0, index - 60), index)
        .split(/[;,] | and /)
        .at(-1) ?? '',
    )?.[0];
    const after = words.slice(index + verb.length, index + verb.length + 90).split(CLAUSE_END)[0];
    // "refactor:" is the type of a commit.
    return !/^[(:!]/.test(after ?? '') && object.test(`${heading} ${before} ${after}`);
  });
  return near || (act.test(heading) && object.test(words));
}

export const TESTS = /\b(?:tests?|specs?|suites?|assert\w*|expectations?)\b/;
