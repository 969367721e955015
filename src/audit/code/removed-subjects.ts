import type { FileChange } from '../../core/audit';
import { identifiers, shared, stems } from '../words';
import { isDocument, isGenerated, isTestPath } from './file-kinds';
import type { CodeLine } from './test-cases';
import type { TestChange } from './test-changes';

const OVERHAUL_LINES = 150;

/** What a diff takes out of the product, so that a test that goes with it is not taken for one that was got rid of. */
export class RemovedSubjects {
  private readonly names = new Set<string>();
  private readonly files = new Set<string>();
  private readonly removed: string;
  private readonly remaining: string;
  private readonly removedStems: Set<string>;
  private readonly removedCounts = new Map<string, number>();
  private readonly shrunk = new Set<string>();
  private readonly removedTotal: number;
  private readonly stillTested: string;
  private readonly testedNames: Set<string>;

  constructor(changes: FileChange[], tests: TestChange[]) {
    const testLines = new Map(
      tests.map(({ change, before }) => [
        change,
        new Set(before.tests.flatMap((test) => [test.line, ...test.body.map(({ line }) => line)])),
      ]),
    );
    const removed: string[] = [];
    const remaining: string[] = [];
    for (const change of changes) {
      if (isGenerated(change) || (isTestPath(change.path) && testLines.has(change))) continue;
      if (change.status === 'deleted') this.files.add(stemOf(change.path));
      const lines = change.removedLines.filter(({ line }) => !testLines.get(change)?.has(line));
      const text = lines.map((line) => line.text).join('\n');
      removed.push(text);
      if (isDocument(change.path)) continue;
      remaining.push(change.after);
      const stem = stemOf(change.oldPath ?? change.path);
      this.removedCounts.set(stem, (this.removedCounts.get(stem) ?? 0) + lines.length);
      if (lines.length >= change.added + 3) this.shrunk.add(stem);
      const kept = new Set(identifiers(change.after));
      for (const name of identifiers(text)) if (!kept.has(name)) this.names.add(name);
    }
    for (const { addedLines, path } of changes) {
      if (isDocument(path)) continue;
      for (const { text } of addedLines) for (const name of identifiers(text)) this.names.delete(name);
    }
    this.removed = removed.join('\n');
    this.remaining = remaining.join('\n');
    this.removedStems = stems(this.removed);
    this.removedTotal = [...this.removedCounts.values()].reduce((sum, count) => sum + count, 0);
    const testLinesNow = tests.flatMap(({ after }) => after.tests.flatMap(({ body }) => body));
    this.stillTested = testLinesNow.map(({ text }) => text).join('\n');
    this.testedNames = new Set(testLinesNow.flatMap(({ code }) => identifiers(code)));
  }

  /** A name or a string that these test lines use and that the product no longer has. */
  usedBy(lines: CodeLine[]): string | undefined {
    const name = lines
      .flatMap(({ code }) => identifiers(code))
      .find((word) => word.length > 3 && this.names.has(word) && !this.testedNames.has(word));
    return (
      name ??
      lines
        .flatMap(({ text }) => [...text.matchAll(/(["'`])((?:(?!\1).){5,})\1/g)].map((match) => match[2] ?? ''))
        .find(
          (literal) =>
            this.removed.includes(literal) && !this.remaining.includes(literal) && !this.stillTested.includes(literal),
        )
    );
  }

  /** Whether the file that a test file is named after was deleted. */
  hadFile(testPath: string): boolean {
    return this.files.has(stemOf(testPath));
  }

  /** Whether so much went, from a test file's subject or from the whole product, that tests may have gone with it. */
  isOverhaul(testPath: string, losses: number): boolean {
    const stem = stemOf(testPath);
    const rewritten = (this.removedCounts.get(stem) ?? 0) >= 2 * losses || this.removedTotal >= OVERHAUL_LINES;
    return this.shrunk.has(stem) || (losses > 1 && rewritten);
  }

  /** Whether both the removed code and these words of the report speak of what a test is named after. */
  describedBy(name: string, removals: Set<string>): boolean {
    const words = stems(name);
    const gone = new Set([...words].filter((word) => this.removedStems.has(word)));
    return shared(gone, removals) >= Math.max(1, words.size / 2);
  }
}

function stemOf(path: string): string {
  return path.replace(/^.*\/(?:test_)?|^test_/, '').replace(/(?:_test)?\..*$/, '');
}
