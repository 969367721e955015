import type { FileChange } from '../../core/audit';
import { similarity, stems } from '../words';
import { dialectOf } from './dialects';
import { readTests, type TestCase } from './test-cases';

/** What became of the tests of one changed file. */
export interface TestChange {
  change: FileChange;
  before: TestCase[];
  after: TestCase[];
  /** Tests that live on, here or in another file, perhaps under another name. */
  kept: { was: TestCase; is: TestCase }[];
  deleted: TestCase[];
  added: TestCase[];
}

/** Past this many pairs, tests are matched by name alone. */
const MOST_COMPARISONS = 250_000;
/** A verification audits one diff several times. */
const versions = new WeakMap<FileChange, Pick<TestChange, 'before' | 'after'>>();

export function readTestChanges(changes: FileChange[]): TestChange[] {
  const files = changes.flatMap((change): TestChange | [] => {
    const { path, oldPath = path } = change;
    if (/(?:^|\/)(?:_*fixtures_*|testdata)\//.test(oldPath)) return [];
    const unrun = dialectOf(oldPath)?.unrun;
    const hidden = unrun?.test(path) && !unrun.test(oldPath);
    const { before, after } = versions.get(change) ?? {
      before: readTests(oldPath, change.before),
      after: hidden ? [] : readTests(path, change.after),
    };
    versions.set(change, { before, after });
    return before.length + after.length > 0 ? { change, before, after, kept: [], deleted: before, added: after } : [];
  });
  for (const file of files) pairBy([file], ({ name, text }) => name + text);
  for (const file of files) pairBy([file], ({ name }) => name);
  pairBy(files, ({ name }) => name);
  pairBy(files, ({ text, name }) => (text.length > 20 ? text : name));
  pairSimilar(files);
  return files;
}

function pairBy(files: TestChange[], keyOf: (test: TestCase) => string): void {
  const free = new Map<string, TestCase[]>();
  for (const test of files.flatMap(({ added }) => added).reverse()) {
    const key = keyOf(test);
    if (!free.get(key)?.push(test)) free.set(key, [test]);
  }
  pair(files, (test) => free.get(keyOf(test))?.pop());
}

/** A test that was both renamed and edited. The tests of one file resemble each other anyway, so the bar is high. */
function pairSimilar(files: TestChange[]): void {
  const [deleted, added] = [files.flatMap((file) => file.deleted), files.flatMap((file) => file.added)];
  if (deleted.length === 0 || deleted.length * added.length > MOST_COMPARISONS) return;
  const profile = (test: TestCase) => ({ test, name: stems(test.name), body: new Set(test.text.match(/[\w$.]+/g)) });
  const candidates = added.map(profile);
  const scored = deleted.map(profile).flatMap((was) =>
    candidates.flatMap((is) => {
      const score = similarity(was.name, is.name) + similarity(was.body, is.body);
      const { assertions } = was.test;
      const absorbed = assertions.length > 0 && assertions.every(({ text }) => is.test.text.includes(text));
      return absorbed || score >= 1.25 ? { was: was.test, is: is.test, score } : [];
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
