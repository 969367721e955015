import type { Dossier } from '../dossier';
import { similarity, stems } from '../words';
import type { Language } from './languages';
import { RemovedSubjects } from './removed-subjects';
import type { CodeLine, TestCase, TestFile } from './test-cases';
import type { TestChange } from './test-changes';

/** Something that a test of the base checked and that is no longer checked in the same way. */
export interface TestLoss {
  file: TestChange;
  test: TestCase;
  /** Completes "The test …". */
  what: string;
  at: { path: string; line: number; text: string; side: 'before' | 'after' };
  /** `plain`: nothing explains it. `doubtful`: a rewrite looks the same. `explained`: it went with its subject. */
  standing: 'plain' | 'doubtful' | 'explained';
}

const REMOVAL = /\b(?:remov|delet|drop|eliminat|replac|retir|no longer|instead of|revert|deprecat|stop)/;

export function deletedTests(dossier: Dossier): TestLoss[] {
  const { tests, changes, prose } = dossier;
  const count = tests.flatMap(({ deleted }) => deleted).length;
  if (count === 0) return [];
  const subjects = new RemovedSubjects(changes, tests);
  const removals = stems(
    prose.sentences
      .filter(({ words }) => REMOVAL.test(words))
      .map(({ text }) => text)
      .join(' '),
  );
  const successors = tests.flatMap(({ added }) => added).map(({ name }) => stems(name));
  return tests.flatMap((file) => {
    const { deleted, added, change, language, after } = file;
    const went = (test: TestCase): boolean =>
      subjects.hadFile(test.path) || !!subjects.usedBy(test.body) || subjects.describedBy(test.name, removals);
    const explained = new Set(deleted.filter(went));
    const tabled = change.addedLines.some(({ line }) => language.table.test(after.lines[line - 1]?.code ?? ''));
    const rewritten =
      (deleted.length > 1 && (tabled || added.length >= (removals.size > 0 ? deleted.length / 3 : deleted.length))) ||
      explained.size * 2 >= deleted.length ||
      subjects.isOverhaul(change.path, count);
    const filled = new Set(added.map(({ line }) => file.kept.findLast(({ is }) => is.line < line)));
    return deleted.map((test): TestLoss => {
      const name = stems(test.name);
      // A new test in the very place of the old one, about the same things, is its replacement.
      const inPlace = filled.has(file.kept.findLast(({ was }) => was.line < test.line));
      const replaced = successors.some((other) => similarity(name, other) >= (inPlace ? 0.25 : 0.75));
      return {
        file,
        test,
        what: 'is deleted',
        at: { path: change.path, line: test.line, text: test.name, side: 'before' },
        standing: explained.has(test) || test.skip ? 'explained' : rewritten || replaced ? 'doubtful' : 'plain',
      };
    });
  });
}

export function weakenedTests({ tests, changes }: Dossier): TestLoss[] {
  const loosened = tests.flatMap((file) =>
    file.kept.flatMap(({ was, is }) => {
      const loosening = compare(was, is, file);
      return loosening ? [{ file, was, is, ...loosening }] : [];
    }),
  );
  if (loosened.length === 0) return [];
  const subjects = new RemovedSubjects(changes, tests);
  return loosened.map(({ file, was, is, what, line, side, lost, plain }) => {
    const gone = lost.filter((assertion) => subjects.usedBy([assertion])).length;
    const rewritten =
      !plain ||
      gone > 0 ||
      was.name !== is.name ||
      subjects.isOverhaul(was.path, loosened.length + file.deleted.length);
    const standing = side === 'before' && gone === lost.length ? 'explained' : rewritten ? 'doubtful' : 'plain';
    return {
      file,
      test: was,
      what,
      at: { ...line, path: side === 'after' ? is.path : file.change.path, side },
      standing,
    };
  });
}

interface Loosening {
  what: string;
  line: CodeLine;
  side: 'before' | 'after';
  lost: CodeLine[];
  plain: boolean;
}

function compare(was: TestCase, is: TestCase, file: TestChange): Loosening | undefined {
  const { language } = file;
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
  const vacuous = gained.find(({ code }) => language.vacuous.test(code));
  if (vacuous) return found('has an assertion that cannot fail in place of one that could', vacuous, true);
  const isLoose = ({ code }: CodeLine): boolean => language.loose.test(code);
  const strict = (lines: CodeLine[]): number => lines.filter((line) => !isLoose(line)).length;
  const loose = gained.find(isLoose);
  const onlyAssertions = newLines.length <= gained.length * 2;
  if (loose && strict(gained) < strict(lost))
    return found('has a looser assertion in place of an exact one', loose, onlyAssertions && strict(gained) === 0);
  if (gained.length < lost.length) {
    // The assertions may have moved into a helper, or been folded into one.
    const { before, after } = file;
    const occurrences = ({ lines }: TestFile): number =>
      lines.filter(({ text }) => /\w/.test(text) && squeeze(first.text).endsWith(squeeze(text))).length;
    const inTests = ({ tests }: TestFile): number =>
      tests.flatMap(({ assertions }) => assertions).filter(({ text }) => squeeze(text) === squeeze(first.text)).length;
    const moved =
      occurrences(after) - inTests(after) > occurrences(before) - inTests(before) || inTests(after) >= inTests(before);
    const what = `has ${is.assertions.length} of its ${was.assertions.length} assertions left`;
    const reworked =
      gained.length > 0 ||
      newLines.some(({ code }) => !/^\s*(?:(?:t\.|console\.)?(?:log|print)|pass\b|_ =|let _ =)/i.test(code));
    return { what, line: first, side: 'before', lost, plain: !reworked && !moved };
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
  return text.replace(/[\s;,'"]/g, '');
}

/** The lines of `lines` that `others` lacks, counting repeats. */
function without(lines: CodeLine[], others: CodeLine[]): CodeLine[] {
  const counts = new Map<string, number>();
  for (const { text } of others) counts.set(squeeze(text), (counts.get(squeeze(text)) ?? 0) + 1);
  return lines.filter(({ text }) => {
    const count = counts.get(squeeze(text)) ?? 0;
    counts.set(squeeze(text), count - 1);
    return count <= 0;
  });
}
