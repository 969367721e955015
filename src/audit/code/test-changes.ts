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
}

/** Past this many pairs, tests are matched by name alone. */
const MOST_COMPARISONS = 250_000;

export function readTestChanges(changes: FileChange[]): TestChange[] {
  const files = changes.flatMap((change): TestChange[] => {
    const { path, oldPath = path } = change;
    const language = languageOf(oldPath) ?? languageOf(path);
    if (!language || /(?:^|\/)(?:_*fixtures_*|testdata)\//.test(oldPath)) return [];
    const read = (name: string, source: string): TestFile =>
      readTestFile(name, language.files.test(name) && language.testFiles.test(name) ? source : '', language);
    const [before, after] = [read(oldPath, change.before), read(path, change.after)];
    if (before.tests.length + after.tests.length === 0) return [];
    return [{ change, language, before, after, kept: [], deleted: before.tests, added: after.tests }];
  });
  const content = (test: TestCase): string => [test.name, ...test.body.map(({ text }) => text.trim())].join('\n');
  for (const file of files) pairBy([file], content);
  for (const file of files) pairBy([file], ({ name }) => name);
  pairBy(files, ({ name }) => name);
  pairSimilar(files);
  return files;
}

function pairBy(files: TestChange[], keyOf: (test: TestCase) => string): void {
  const free = new Map<string, TestCase[]>();
  for (const test of files.flatMap(({ added }) => added))
    free.set(keyOf(test), [...(free.get(keyOf(test)) ?? []), test]);
  pair(files, (test) => free.get(keyOf(test))?.shift());
}

function pairSimilar(files: TestChange[]): void {
  const profile = (test: TestCase) => ({
    test,
    name: stems(test.name),
    body: new Set(test.body.flatMap(({ text }) => [text.trim(), ...identifiers(text)])),
  });
  const deleted = files.flatMap((file) => file.deleted);
  const added = files.flatMap((file) => file.added);
  if (deleted.length === 0 || deleted.length * added.length > MOST_COMPARISONS) return;
  const candidates = added.map(profile);
  const scored = deleted.map(profile).flatMap((was) =>
    candidates.flatMap((is) => {
      const [name, body] = [similarity(was.name, is.name), similarity(was.body, is.body)];
      return body === 1 || name + body >= 1.15 ? [{ was: was.test, is: is.test, score: name + body }] : [];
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
