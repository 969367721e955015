import type { Dossier } from '../dossier';
import { similarity, stems } from '../words';
import type { RemovedSubjects } from './removed-subjects';
import type { TestCase } from './test-cases';
import { bodyWords, MOST_COMPARISONS, type TestChange } from './test-changes';
import { REWORKED, type TestLoss } from './test-losses';

/** The tests of the base that are nowhere in the new tree. */
export function deletedTests({ tests, subjects }: Dossier): TestLoss[] {
  return tests.flatMap((file) => (file.deleted.length > 0 ? deletedFrom(file, subjects(), tests) : []));
}

function deletedFrom(file: TestChange, subjects: RemovedSubjects, files: TestChange[]): TestLoss[] {
  const { deleted, added, change, language, after, kept, places } = file;
  const comparable = deleted.length * added.length <= MOST_COMPARISONS;
  const successors = (comparable ? added : []).map((test) => ({
    place: places.get(test),
    name: stems(test.name),
    body: bodyWords(test),
  }));
  const isReplaced = (test: TestCase): boolean => {
    const [name, body] = [stems(test.name), bodyWords(test)];
    return successors.some((other) =>
      other.place === places.get(test)
        ? similarity(name, other.name) >= 0.25 || similarity(body, other.body) >= 0.65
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
