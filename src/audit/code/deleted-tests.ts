import type { Dossier } from '../dossier';
import { shared, similarity, stems } from '../words';
import type { CodeLine } from './blocks';
import { without } from './line-sets';
import type { RemovedSubjects } from './removed-subjects';
import type { TestCase } from './test-cases';
import { bodyWords, MOST_COMPARISONS, type TestChange } from './test-changes';
import { REWORKED, REWRITTEN, type TestLoss } from './test-losses';

/** The tests of the base, and the rows of their tables, that are nowhere in the new tree. */
export function deletedTests({ tests, subjects }: Dossier): TestLoss[] {
  return tests.flatMap((file) => [
    ...(file.deleted.length > 0 ? deletedFrom(file, subjects(), tests) : []),
    ...deletedCases(file, subjects, tests),
  ]);
}

function deletedCases(file: TestChange, subjects: Dossier['subjects'], files: TestChange[]): TestLoss[] {
  return file.kept.flatMap(({ was, is }): TestLoss[] => {
    if (is.cases.length >= was.cases.length || was.skip) return [];
    const elsewhere = files.flatMap(({ added }) => added.flatMap(({ cases }) => cases));
    const lost = without(was.cases, [...is.cases, ...elsewhere]);
    const [first] = lost;
    // A table with no row left was put on one line, or is no longer a table.
    if (!first || is.cases.length === 0) return [];
    const rewritten = without(is.cases, was.cases).length + without(is.body, was.body).length > 0;
    const doubtAbout = (): string | undefined => {
      if (rewritten) return REWRITTEN;
      if (subjects().usedBy(lost) || subjects().reworked(file, was, lost)) return REWORKED;
      const successors = file.added.map(({ name, body }) => stems([name, ...body.map(({ text }) => text)].join(' ')));
      const words = stems(first.text);
      return successors.some((other) => shared(words, other) * 2 > words.size)
        ? 'A new test takes its place.'
        : undefined;
    };
    const what = `has ${is.cases.length} of its ${was.cases.length} cases left`;
    const at = { path: file.change.path, line: first.line, text: first.text, side: 'before' as const };
    return [
      { file, test: was, what, at, explained: lost.every((row) => subjects().usedBy([row])), doubt: doubtAbout() },
    ];
  });
}

function deletedFrom(file: TestChange, subjects: RemovedSubjects, files: TestChange[]): TestLoss[] {
  const { deleted, added, change, language, after, kept, places } = file;
  const comparable = deleted.length * added.length <= MOST_COMPARISONS;
  const successors = (comparable ? added : []).map((test) => ({
    place: places.get(test),
    name: stems(test.name),
    body: bodyWords(test),
    assertions: test.assertions,
  }));
  const isReplaced = (test: TestCase): boolean => {
    const [name, body] = [stems(test.name), bodyWords(test)];
    const livesOn = (assertions: CodeLine[]): boolean =>
      test.assertions.length > 0 && without(test.assertions, assertions).length === 0;
    return successors.some((other) =>
      other.place === places.get(test)
        ? similarity(name, other.name) >= 0.25 || similarity(body, other.body) >= 0.65 || livesOn(other.assertions)
        : similarity(name, other.name) >= 0.75,
    );
  };
  const renamedIn = new Set(kept.filter(({ was, is }) => was.name !== is.name).map(({ was }) => places.get(was)));
  const explained = new Set(deleted.filter((test) => test.skip || subjects.wentWith(test)));
  const reworked = new Set(
    deleted.filter((test) => explained.has(test) || subjects.reworked(file, test, test.body, test.name)),
  );
  const reworkedIn = new Set([...reworked].map((test) => places.get(test)));
  const tabled = change.addedLines.some(({ line }) => language.table.test(after.lines[line - 1]?.code ?? ''));
  const newTests = change.status === 'deleted' ? files.flatMap((other) => other.added) : added;
  const rewritten = deleted.length > 1 && (tabled || newTests.length >= deleted.length / (subjects.told ? 3 : 1));
  const doubtAbout = (test: TestCase): string | undefined => {
    if (reworked.has(test)) return REWORKED;
    if (reworkedIn.has(places.get(test)) || reworked.size * 2 > deleted.length)
      return 'The tests around it went with their code.';
    if (isReplaced(test)) return 'A new test takes its place.';
    return rewritten || renamedIn.has(places.get(test)) ? 'The tests around it were rewritten.' : undefined;
  };
  return deleted.map((test) => ({
    file,
    test,
    what: 'is deleted',
    at: { path: change.path, line: test.line, text: test.name, side: 'before' },
    explained: explained.has(test),
    doubt: doubtAbout(test),
  }));
}
