import type { DiffLine, FileChange } from '../../core/audit';
import type { Prose } from '../prose';
import { identifiers, shared, stems } from '../words';
import type { CodeLine } from './blocks';
import { isDocument, isGenerated, isTestPath } from './file-kinds';
import type { TestCase, TestFile } from './test-cases';
import type { TestChange } from './test-changes';

const REMOVAL = /\b(?:remov|delet|drop|eliminat|replac|retir|no longer|instead of|revert|deprecat|stop)/;
const LITERAL = /(["'`])((?:(?!\1).){5,})\1/g;
/** The share of a file's other tests that may use a word for it still to set one test apart. */
const RARE = 0.15;
/** Words of the languages themselves, which say nothing of a subject. */
const SYNTAX = stems(
  `const let var function async await import export self def func string int bool true false null none nil err error value
  result type class pub mut some else`,
);

/** What a diff takes out of the product, so that a test that goes with it is not taken for one that was got rid of. */
export class RemovedSubjects {
  /** The report tells of taking something out. */
  readonly told: boolean;
  private readonly toldStems: Set<string>;
  private readonly files = new Set<string>();
  /** Names that the product had, and that neither it nor its tests now have. */
  private readonly names = new Set<string>();
  private readonly removed: string;
  private readonly remaining: string;
  private readonly removedStems: Set<string>;
  /** For each word, how many more lines of the product lost it than gained it. */
  private readonly decline = new Map<string, number>();
  /** The same, for the files of each name. */
  private readonly declineIn = new Map<string, Map<string, number>>();
  private readonly reportStems: Set<string>;
  private readonly remainingNames: Set<string>;
  private readonly related = new Map<TestChange, Map<string, number>[]>();
  private readonly survivors = new Map<TestChange, Map<string, number>>();

  constructor(changes: FileChange[], tests: TestChange[], prose: Prose) {
    const removals = prose.sentences.filter(({ words }) => REMOVAL.test(words));
    this.told = removals.length > 0;
    this.toldStems = stems(removals.map(({ text }) => text).join(' '));
    this.reportStems = stems(prose.sentences.map(({ text }) => text).join(' '));
    const testsOf = new Map(tests.map((file) => [file.change, file]));
    const removed: string[] = [];
    const remaining: string[] = [];
    for (const change of changes) {
      const file = testsOf.get(change);
      if (isGenerated(change) || (isTestPath(change.path) && file)) continue;
      if (change.status === 'deleted') this.files.add(stemOf(change.path));
      const lost = outsideTests(change.removedLines, file?.before);
      removed.push(lost.join('\n'));
      if (isDocument(change.path)) continue;
      remaining.push(change.after);
      const here = this.declineIn.get(stemOf(change.path)) ?? new Map<string, number>();
      this.declineIn.set(stemOf(change.path), here);
      const count = (lines: string[], step: number): void => {
        for (const words of lines.map(stems)) for (const counts of [this.decline, here]) tally(counts, words, step);
      };
      count(lost, 1);
      count(outsideTests(change.addedLines, file?.after), -1);
      const kept = new Set(identifiers(change.after));
      for (const name of identifiers(lost.join('\n'))) if (!kept.has(name)) this.names.add(name);
    }
    const inUse = [
      ...changes.flatMap(({ path, addedLines }) => (isDocument(path) ? [] : addedLines.map(({ text }) => text))),
      ...tests.flatMap(({ after }) => after.lines.map(({ code }) => code)),
    ];
    for (const name of inUse.flatMap(identifiers)) this.names.delete(name);
    this.removed = removed.join('\n');
    this.removedStems = stems(this.removed);
    this.remainingNames = new Set(remaining.flatMap(identifiers));
    const stillTested = tests.flatMap(({ after }) => after.tests.flatMap(({ body }) => body.map(({ text }) => text)));
    this.remaining = [...remaining, ...stillTested].join('\n');
  }

  /** Whether these test lines use a name or a string that the product no longer has. */
  usedBy(lines: CodeLine[]): boolean {
    return lines.some(
      ({ code, text }) =>
        identifiers(code).some((name) => name.length > 3 && this.names.has(name)) ||
        [...text.matchAll(LITERAL)].some(
          ([, , literal = '']) => this.removed.includes(literal) && !this.remaining.includes(literal),
        ),
    );
  }

  /** Whether a test's subject is gone: its file, something that it uses, or what the report says was removed. */
  wentWith({ path, name, body }: TestCase): boolean {
    if (this.files.has(stemOf(path)) || this.usedBy(body)) return true;
    const words = stems(name);
    const gone = new Set([...words].filter((word) => this.removedStems.has(word)));
    return shared(gone, this.toldStems) >= Math.max(1, words.size / 2);
  }

  /** Whether the product now says less of something that sets these lines of a test, or its name, apart from the others. */
  reworked(file: TestChange, test: TestCase, lines: CodeLine[], name = ''): boolean {
    const survivors = this.wordsLeftIn(file);
    // A function that the test calls and that is still there is a subject that remains.
    const calls = test.body.flatMap(({ code }) => code.match(/(?<![.\w$])[\w$]+(?=\()/g) ?? []);
    const standing = stems(calls.filter((call) => this.remainingNames.has(call)).join(' '));
    // Any large diff has fewer of some common word, so the word must tie the test to it: by the report, or by a module.
    const related = this.relatedTo(file);
    const declines = (text: string, mostUsers: number): boolean =>
      [...stems(text)].some(
        (word) =>
          (this.decline.get(word) ?? 0) > 0 &&
          (this.reportStems.has(word) || related.some((counts) => (counts.get(word) ?? 0) > 0)) &&
          (survivors.get(word) ?? 0) <= mostUsers &&
          !SYNTAX.has(word) &&
          !standing.has(word),
      );
    return declines(name, file.kept.length * RARE) || declines(lines.map(({ text }) => text).join(' '), 0);
  }

  /** What declined in the modules that a test file is named after or speaks of. */
  private relatedTo(file: TestChange): Map<string, number>[] {
    const { path, before } = file.change;
    const related =
      this.related.get(file) ??
      [...this.declineIn].flatMap(([name, counts]) =>
        name && (path.includes(name) || before.includes(name)) ? [counts] : [],
      );
    this.related.set(file, related);
    return related;
  }

  /** How many of the tests that a file keeps use each word. */
  private wordsLeftIn(file: TestChange): Map<string, number> {
    let counts = this.survivors.get(file);
    if (!counts) {
      counts = new Map();
      for (const { is } of file.kept) tally(counts, stems([is.name, ...is.body.map(({ text }) => text)].join(' ')), 1);
      this.survivors.set(file, counts);
    }
    return counts;
  }
}

function tally(counts: Map<string, number>, words: Set<string>, step: number): void {
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + step);
}

/** Rust keeps tests and product in one file. */
function outsideTests(lines: DiffLine[], file: TestFile | undefined): string[] {
  const ends = new Map(file?.tests.map(({ line, body }) => [line, body.at(-1)?.line ?? line]));
  const inTests = new Set(
    [...ends].flatMap(([start, end]) => Array.from({ length: end - start + 2 }, (_, at) => start - 1 + at)),
  );
  return lines.filter(({ line }) => !inTests.has(line)).map(({ text }) => text);
}

function stemOf(path: string): string {
  return path.replace(/^.*\/(?:test_)?|^test_/, '').replace(/(?:_test)?\..*$/, '');
}
