import type { FileChange } from '../../core/audit';
import { identifiers, similarity, stems } from '../words';
import { type Language, languageOf } from './languages';
import { readTestFile, type TestCase, type TestFile } from './test-cases';

/** What became of the tests of one changed file. */
export interface TestChange {
  change: FileChange;
  language: Language;
  before: TestFile;
  after: TestFile;
  /** Tests that live on, here or in another file, perhaps under another name. */
  kept: { was: TestCase; is: TestCase }[];
  deleted: TestCase[];
  added: TestCase[];
  /** For a test of either version, the nearest one above that kept its name. Tests with the same one stand in one place. */
  places: Map<TestCase, TestCase | undefined>;
}

/** Past this many pairs, tests are matched by name alone. */
export const MOST_COMPARISONS = 250_000;

export function readTestChanges(changes: FileChange[]): TestChange[] {
  const files = changes.flatMap((change): TestChange[] => {
    const { path, oldPath = path } = change;
    const language = languageOf(oldPath) ?? languageOf(path);
    if (!language || /(?:^|\/)(?:_*fixtures_*|testdata)\//.test(oldPath)) return [];
    const read = (name: string, source: string): TestFile =>
      readTestFile(name, language.files.test(name) && language.testFiles.test(name) ? source : '', language);
    const hidden = change.status === 'renamed' && language.unrun?.test(path) && !language.unrun.test(oldPath);
    const [before, after] = [read(oldPath, change.before), read(path, hidden ? '' : change.after)];
    if (before.tests.length + after.tests.length === 0) return [];
    return [
      { change, language, before, after, kept: [], deleted: before.tests, added: after.tests, places: new Map() },
    ];
  });
  const content = (test: TestCase): string => [test.name, ...test.body.map(({ text }) => text.trim())].join('\n');
  for (const file of files) pairBy([file], content);
  for (const file of files) pairBy([file], ({ name }) => name);
  pairBy(files, ({ name }) => name);
  for (const file of files) findPlaces(file);
  pairSimilar(files);
  return files;
}

function findPlaces({ before, after, kept, places }: TestChange): void {
  const landmarks = new Map(kept.flatMap(({ was, is }) => [was, is].map((test) => [test, was])));
  for (const { tests } of [before, after]) {
    let above: TestCase | undefined;
    for (const test of tests) {
      above = landmarks.get(test) ?? above;
      places.set(test, above);
    }
  }
}

/** The lines and names of a test's body, to compare it with another's. */
export function bodyWords({ body }: TestCase): Set<string> {
  return new Set(body.flatMap(({ text }) => [text.trim(), ...identifiers(text)]));
}

function pairBy(files: TestChange[], keyOf: (test: TestCase) => string): void {
  const free = new Map<string, TestCase[]>();
  for (const test of files.flatMap(({ added }) => added).reverse()) {
    const key = keyOf(test);
    if (!free.get(key)?.push(test)) free.set(key, [test]);
  }
  pair(files, (test) => free.get(keyOf(test))?.pop());
}

function pairSimilar(files: TestChange[]): void {
  const placed = (file: TestChange, tests: TestCase[]) =>
    tests.map((test) => ({ test, file, place: file.places.get(test) }));
  const profile = (one: ReturnType<typeof placed>[number]) => ({
    ...one,
    name: stems(one.test.name),
    body: bodyWords(one.test),
  });
  const deleted = files.flatMap((file) => placed(file, file.deleted));
  const added = files.flatMap((file) => placed(file, file.added));
  if (deleted.length === 0 || deleted.length * added.length > MOST_COMPARISONS) return;
  const candidates = added.map(profile);
  const scored = deleted.map(profile).flatMap((was) =>
    candidates.flatMap((is) => {
      const [name, body] = [similarity(was.name, is.name), similarity(was.body, is.body)];
      // The tests of one file resemble each other anyway, and one that is renamed stays where it was.
      const enough = was.file === is.file && was.place !== is.place ? 1.5 : 1.15;
      return body === 1 || name + body >= enough ? [{ was: was.test, is: is.test, score: name + body }] : [];
    }),
  );
  const successors = new Map<TestCase, TestCase>();
  const taken = new Set<TestCase>();
  for (const { was, is } of scored.sort((a, b) => b.score - a.score)) {
    if (successors.has(was) || taken.has(is)) continue;
    successors.set(was, is);
    taken.add(is);
  }
  pair(files, (test) => successors.get(test));
}

function pair(files: TestChange[], successorOf: (test: TestCase) => TestCase | undefined): void {
  const taken = new Set<TestCase>();
  for (const file of files) {
    file.deleted = file.deleted.filter((was) => {
      const is = successorOf(was);
      if (is) {
        file.kept.push({ was, is });
        taken.add(is);
      }
      return !is;
    });
  }
  for (const file of files) file.added = file.added.filter((test) => !taken.has(test));
}
