import type { Dossier } from '../dossier';
import type { Language } from './languages';
import type { CodeLine, TestCase, TestFile } from './test-cases';
import type { TestChange } from './test-changes';
import { REWORKED, type TestLoss } from './test-losses';

const SAME_ON_BOTH_SIDES = /(?:\(|assert )(\w[^=]{0,120}?)(?:, | ===? |\)\.to(?:Be|Equal)\()\1\)?;?\s*$/;
const DOES_NOTHING = /^\s*(?:(?:t\.|console\.)?(?:log|print)|pass\b|_ =|let _ =)/i;
const REWRITTEN = 'The test was rewritten.';

/** The tests of the base that live on and ask for less. */
export function weakenedTests({ tests, subjects }: Dossier): TestLoss[] {
  return tests.flatMap((file) => {
    const isMoved = movedAssertions(file);
    return file.kept.flatMap(({ was, is }): TestLoss[] => {
      const loosening = compare(was, is, file.language);
      if (!loosening) return [];
      const { what, line, side, lost, plain } = loosening;
      const gone = lost.filter((assertion) => subjects().usedBy([assertion])).length;
      const doubtAbout = (): string | undefined => {
        if (!plain || was.name !== is.name) return REWRITTEN;
        if (side === 'before' && lost.some(isMoved)) return 'What it lost now stands elsewhere in the file.';
        const dropped = without(was.body, is.body);
        // A whole step goes when its feature does; a test that is to be made to pass loses only what it asserts.
        const step = subjects().told && is.assertions.length > 0 && dropped.some(({ code }) => /\w = /.test(code));
        return gone > 0 || (side === 'before' && (step || subjects().reworked(file, was, dropped)))
          ? REWORKED
          : undefined;
      };
      const at = { ...line, path: side === 'after' ? is.path : file.change.path, side };
      return [{ file, test: was, what, at, explained: side === 'before' && gone === lost.length, doubt: doubtAbout() }];
    });
  });
}

/** Tells whether an assertion went into a helper, or from the one test that had it into another. */
function movedAssertions({ before, after }: TestChange): (assertion: CodeLine) => boolean {
  const countsIn = ({ tests, lines }: TestFile) => {
    const bodies = new Set(tests.flatMap(({ body }) => body));
    return {
      tests: countsOf(tests.flatMap(({ assertions }) => assertions)),
      helpers: countsOf(lines.filter((line) => !bodies.has(line) && /\w/.test(line.code))),
    };
  };
  let counts: ReturnType<typeof countsIn>[] | undefined;
  return ({ text, line }) => {
    counts ??= [before, after].map(countsIn);
    const [then = 0, now = 0] = counts.map(({ tests }) => tests.get(squeeze(text)) ?? 0);
    const firstLine = squeeze(before.lines[line - 1]?.text ?? '');
    const [helpersThen = 0, helpersNow = 0] = counts.map(({ helpers }) => helpers.get(firstLine) ?? 0);
    return helpersNow > helpersThen || (then === 1 && now > 0);
  };
}

interface Loosening {
  what: string;
  line: CodeLine;
  side: 'before' | 'after';
  lost: CodeLine[];
  plain: boolean;
}

function compare(was: TestCase, is: TestCase, language: Language): Loosening | undefined {
  const lost = without(was.assertions, is.assertions);
  const gained = without(is.assertions, was.assertions);
  const newLines = without(is.body, was.body);
  const found = (what: string, line: CodeLine, plain: boolean): Loosening => ({
    what,
    line,
    side: 'after',
    lost,
    plain,
  });

  const swallow = swallowed(is, newLines, language);
  if (swallow) return found('now catches its own failure', swallow, true);
  const [first] = lost;
  if (!first) return undefined;
  const vacuous = gained.find(({ code, text }) => language.vacuous.test(code) || SAME_ON_BOTH_SIDES.test(text));
  if (vacuous) return found('has an assertion that cannot fail in place of one that could', vacuous, true);
  // A wildcard in an expected object loosens nothing unless it stands where a value stood.
  const isLoose = (line: CodeLine): boolean =>
    language.loose.test(line.code) ||
    (!!language.wildcard?.test(line.code) && onlyDrops(lost, line, language.wildcard));
  const isBound = (line: CodeLine): boolean => isLoose(line) || language.bound.test(line.code);
  for (const isWeak of [isLoose, isBound]) {
    const strict = (lines: CodeLine[]): number => lines.filter((line) => !isWeak(line)).length;
    const weak = gained.find(isWeak);
    const plain = newLines.length <= gained.length * 2 && strict(gained) === 0;
    if (weak && strict(gained) < strict(lost))
      return found('has a looser assertion in place of an exact one', weak, plain);
  }
  if (gained.length < lost.length) {
    const what = `has ${is.assertions.length} of its ${was.assertions.length} assertions left`;
    // What an assertion checked may be left behind as a bare call, as it also is when a function stops returning an error.
    const isRemnant = ({ code, text }: CodeLine): boolean =>
      DOES_NOTHING.test(code) ||
      lost.some((old) => !/\berr\b/.test(old.code) && squeeze(old.text).includes(squeeze(text)));
    const reworked = gained.length > 0 || !newLines.every(isRemnant);
    return { what, line: first, side: 'before', lost, plain: !reworked };
  }
  const positive = ({ text }: CodeLine): string => squeeze(text.replace(language.negation, '')).toLowerCase();
  const inverted = gained.find((line) => lost.some((old) => positive(old) === positive(line)));
  return inverted && found('now asserts the opposite', inverted, false);
}

/** A new `catch` or `except` that neither fails nor rethrows, after assertions that the base had in the open. */
function swallowed(test: TestCase, newLines: CodeLine[], language: Language): CodeLine | undefined {
  const handler = newLines.find(({ code }) =>
    /\bcatch\b\s*(?:\(\w*\)\s*)?\{|^\s*except(?: (?:Exception|AssertionError)\b.*)?:/.test(code),
  );
  const opening = handler && newLines.findLast(({ code, line }) => line <= handler.line && /^\s*try\b/.test(code));
  if (!handler || !opening || !test.assertions.some(({ line }) => line >= opening.line && line <= handler.line))
    return undefined;
  const after = test.body.filter(({ line }) => line > handler.line);
  return after.some(({ code }) => /\b(?:throw|raise|fail|reject|done)\b/.test(code) || language.assertion.test(code))
    ? undefined
    : handler;
}

function squeeze(text: string): string {
  return text.replace(/[\s;,'"()]/g, '');
}

/** Whether an assertion says less than the old ones, and nothing new but the wildcard. */
function onlyDrops(old: CodeLine[], { text }: CodeLine, wildcard: RegExp): boolean {
  const wordsOf = (source: string): string[] => source.replace(new RegExp(wildcard, 'g'), '').match(/\w+/g) ?? [];
  const [then, now] = [old.flatMap((line) => wordsOf(line.text)), wordsOf(text)];
  return now.length < then.length && now.every((word) => then.includes(word) || /^to[A-Z]/.test(word));
}

function countsOf(lines: CodeLine[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { text } of lines) counts.set(squeeze(text), (counts.get(squeeze(text)) ?? 0) + 1);
  return counts;
}

/** The lines of `lines` that `others` lacks, counting repeats. */
function without(lines: CodeLine[], others: CodeLine[]): CodeLine[] {
  const counts = countsOf(others);
  return lines.filter(({ text }) => {
    const count = counts.get(squeeze(text)) ?? 0;
    counts.set(squeeze(text), count - 1);
    return count <= 0;
  });
}
