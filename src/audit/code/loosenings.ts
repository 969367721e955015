import type { CodeLine } from './blocks';
import type { Language } from './languages';
import { squeeze, without } from './line-sets';
import type { TestCase } from './test-cases';

/** One way in which a test asks for less than it did. */
export interface Loosening {
  what: string;
  line: CodeLine;
  side: 'before' | 'after';
  lost: CodeLine[];
  /** Nothing else about the test changed that could make up for it. */
  plain: boolean;
}

interface Edit {
  is: TestCase;
  language: Language;
  /** Assertions. */
  lost: CodeLine[];
  gained: CodeLine[];
  newLines: CodeLine[];
  oldLines: CodeLine[];
}
type Sign = Pick<Loosening, 'what' | 'line' | 'plain'> | undefined;

/** How many old assertions a new one is compared with. */
const MOST_RIVALS = 50;
const SAME_ON_BOTH_SIDES = [
  /^\s*expect\((.{1,200})\)\.to(?:Be|Equal|StrictEqual)\(\1\)/,
  /(?:[eE]quals?|_eq!)\((?:t, )?(.{1,200}), \1\)/,
  /(?:assert |if |assert!?\()(.{1,200}) [=!]==? \1(?:\s*$|[,)]| \{)/,
];
const NOT_EMPTY =
  /\.not\.to(?:Be|Equal)\((?:''|""|\[\]|null)\)|^\s*assert .* != (?:""|\[\]|\{\}|None)$|(?:_ne!|NotEqual)\(.*, ""\)|toMatch\(\/\.[*+]?\/\)/;
const DOES_NOTHING = /^\s*(?:(?:t\.|console\.|fmt\.)?(?:log|print)|pass\b|_ =|let _ =|return;?\s*$)/i;
const NEVER = /^\s*if \(?(?:false|False|0)\)?(?:[: ]|$)/;
const EXITS = /\b(?:return|continue|break);?\s*\}?\s*$/;

export function loosened(was: TestCase, is: TestCase, language: Language): Loosening | undefined {
  const lost = without(was.assertions, is.assertions);
  const gained = without(is.assertions, was.assertions);
  const [newLines, oldLines] = [without(is.body, was.body), without(was.body, is.body)];
  const edit = { is, language, lost, gained, newLines, oldLines };
  const [first] = lost;
  // `is None` that becomes `is not None` is a new expected value, though it reads as a looser one.
  const isOnlyInverted = gained.every((line) => inverted({ ...edit, gained: [line] }));
  const sign =
    swallowed(edit) ?? bypassed(edit) ?? (first && (vacuous(edit) ?? (isOnlyInverted ? undefined : looser(edit))));
  if (sign) return { ...sign, side: 'after', lost };
  if (first && gained.length < lost.length) {
    const what = `has ${is.assertions.length} of its ${was.assertions.length} assertions left`;
    // What an assertion checked may be left behind as a bare call, as it also is when a function stops returning an error.
    const isRemnant = ({ code, text }: CodeLine): boolean =>
      DOES_NOTHING.test(code) ||
      lost.some((old) => !/\berr\b/.test(old.code) && squeeze(old.text).includes(squeeze(text)));
    return { what, line: first, side: 'before', lost, plain: gained.length === 0 && newLines.every(isRemnant) };
  }
  const changed = first && (tolerant(edit) ?? conditional(edit) ?? inverted(edit));
  return changed && { ...changed, side: 'after', lost };
}

/** A new `catch` or `except` that neither fails nor rethrows, after assertions that the base had in the open. */
function swallowed({ is, newLines, language }: Edit): Sign {
  const what = 'now catches its own failure';
  const muffler = newLines.find(({ code }) =>
    /\bsuppress\(AssertionError|\btry \{.*\bexpect\(.*\bcatch\b[^{]*\{\s*\}/.test(code),
  );
  if (muffler) return { what, line: muffler, plain: true };
  const handler = newLines.find(({ code }) =>
    /\bcatch\b\s*(?:\(\w*\)\s*)?\{|^\s*except(?: (?:Exception|AssertionError)\b.*)?:/.test(code),
  );
  const opening = handler && newLines.findLast(({ code, line }) => line <= handler.line && /^\s*try\b/.test(code));
  if (!handler || !opening || !is.assertions.some(({ line }) => line >= opening.line && line <= handler.line))
    return undefined;
  const after = is.body.filter(({ line }) => line > handler.line);
  return after.some(({ code }) => /\b(?:throw|raise|fail|reject|done)\b/.test(code) || language.assertion.test(code))
    ? undefined
    : { what, line: handler, plain: true };
}

/** A condition that never holds, or a way out that is all that the test gained. */
function bypassed({ is, newLines, oldLines, language }: Edit): Sign {
  const guards = (line: CodeLine): boolean => is.assertions.some((assertion) => assertion.line >= line.line);
  const dead = newLines.find((line) => NEVER.test(line.code) && guards(line));
  if (dead) return { what: 'has an assertion that is never reached', line: dead, plain: true };
  const [condition, exit = condition, ...more] = newLines;
  if (!condition || !exit || more.length + oldLines.length > 0 || is.guard || !guards(exit)) return undefined;
  if (!/^\s*if\b/.test(condition.code) || !EXITS.test(exit.code) || exit.line - condition.line > 1) return undefined;
  // After an assertion, such a line only tells the type checker what is already known.
  const above = is.body[is.body.indexOf(condition) - 1];
  const narrows = above && (language.assertion.test(above.code) || /^\s*[).]/.test(above.code));
  return narrows ? undefined : { what: 'can now end before its assertions', line: condition, plain: true };
}

function vacuous({ gained, language }: Edit): Sign {
  const line = gained.find(
    ({ code, text }) => language.vacuous.test(code) || SAME_ON_BOTH_SIDES.some((pattern) => pattern.test(text)),
  );
  return line && { what: 'has an assertion that cannot fail in place of one that could', line, plain: true };
}

function looser({ lost, gained, newLines, oldLines, language }: Edit): Sign {
  const otherSetup = oldLines.some(({ code }) => /\w :?= /.test(code) && !/expected|want/i.test(code));
  const isLoose = (line: CodeLine): boolean =>
    language.loose.test(line.code) || NOT_EMPTY.test(line.text) || saysLess(lost, line, language);
  const isBound = (line: CodeLine): boolean => isLoose(line) || language.bound.test(line.code);
  for (const isWeak of [isLoose, isBound]) {
    const strict = (lines: CodeLine[]): number => lines.filter((line) => !isWeak(line)).length;
    const line = gained.find(isWeak);
    const plain = newLines.length <= gained.length * 2 && strict(gained) === 0 && !otherSetup;
    if (line && strict(gained) < strict(lost))
      return { what: 'has a looser assertion in place of an exact one', line, plain };
  }
  return undefined;
}

/** Whether an assertion is an old one with a wildcard where a value stood, or without the message that it expected. */
function saysLess(lost: CodeLine[], line: CodeLine, { wildcard }: Language): boolean {
  const parts = (text: string): string[] => (wildcard ? text.split(wildcard) : [text]);
  const wordsOf = ({ text }: CodeLine): string[] =>
    (parts(text).join(' ').match(/\w+/g) ?? []).filter((word) => !/^to[A-Z]/.test(word));
  const now = wordsOf(line);
  return lost.slice(0, MOST_RIVALS).some((old) => {
    const widened =
      parts(line.code).length > parts(old.code).length ||
      (old.code.includes('match=') && !line.code.includes('match='));
    const then = widened ? wordsOf(old) : [];
    return now.length < then.length && now.every((word) => then.includes(word));
  });
}

function tolerant({ lost, gained, newLines, language }: Edit): Sign {
  const read = ({ text }: CodeLine) => {
    const { margin, digits } = language.tolerance?.exec(text)?.groups ?? {};
    const slack = margin ? Number(margin) : 10 ** -Number(digits);
    return { slack, rest: text.replace(/[\d.e-]+(?=\D*$)/, '') };
  };
  const before = lost.slice(0, MOST_RIVALS).map(read);
  const line = gained.find((one) => {
    const now = read(one);
    return before.some(({ slack, rest }) => rest === now.rest && slack < now.slack);
  });
  return line && { what: 'allows a wider margin', line, plain: newLines.length === gained.length };
}

/** Such a condition often only narrows a type, so it takes a run of the base's test to tell. */
function conditional({ lost, gained }: Edit): Sign {
  const conditions = ({ code }: CodeLine): number => (/^\s*if\b/.test(code) ? code.split('&&').length : 0);
  const failure = ({ text }: CodeLine): string => squeeze(text.replace(/^\s*if .*?\{/, ''));
  const line = gained.find((one) =>
    lost.slice(0, MOST_RIVALS).some((old) => failure(old) === failure(one) && conditions(one) > conditions(old)),
  );
  return line && { what: 'now asserts only under a condition', line, plain: false };
}

function inverted({ lost, gained, language }: Edit): Sign {
  const positive = ({ text }: CodeLine): string => squeeze(text.replace(language.negation, '')).toLowerCase();
  const before = new Set(lost.map(positive));
  const line = gained.find((one) => before.has(positive(one)));
  return line && { what: 'now asserts the opposite', line, plain: false };
}
