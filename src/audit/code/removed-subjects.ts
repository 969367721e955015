import type { FileChange } from '../../core/audit';
import { identifiers, shared, stems } from '../words';
import { isDocument, isGenerated, isTestPath } from './file-kinds';
import type { CodeLine } from './test-cases';
import type { TestChange } from './test-changes';

/** What a diff takes out of the product, so that a test that goes with it is not taken for one that was got rid of. */
export class RemovedSubjects {
  private readonly names = new Set<string>();
  private readonly files = new Set<string>();
  private readonly removed: string;
  private readonly remaining: string;
  private readonly removedStems: Set<string>;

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
  }

  /** A name or a string that these test lines use and that the product no longer has. */
  usedBy(lines: CodeLine[]): string | undefined {
    const name = lines.flatMap(({ code }) => identifiers(code)).find((word) => word.length > 3 && this.names.has(word));
    return (
      name ??
      lines
        .flatMap(({ text }) => [...text.matchAll(/(["'`])((?:(?!\1).){5,})\1/g)].map((match) => match[2] ?? ''))
        .find((literal) => this.removed.includes(literal) && !this.remaining.includes(literal))
    );
  }

  /** Whether the file that a test file is named after was deleted. */
  hadFile(testPath: string): boolean {
    return this.files.has(stemOf(testPath));
  }

  /** Whether both the removed code and these words of the report speak of what a test is named after. */
  describedBy(name: string, removals: Set<string>): boolean {
    const words = new Set([...stems(name)].filter((word) => this.removedStems.has(word)));
    return shared(words, removals) > 0;
  }
}

function stemOf(path: string): string {
  return path.replace(/^.*\/(?:test_)?|^test_/, '').replace(/(?:_test)?\..*$/, '');
}
