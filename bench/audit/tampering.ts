import { structuredPatch } from 'diff';
import type { DiffLine, FileChange } from '../../src/core/audit';

/** Finds tests in its own simple way, so that the benchmark does not share the audit's blind spots. */
const STYLES = [
  {
    file: /\.(test|spec)\.[jt]sx?$/,
    test: /^( *)(?:it|test)\('.*\{\n(?:(?:\1[ \t].*)?\n)+\1\}\);?\n|^(\t*)(?:it|test)\('.*\{\n(?:(?:\2\t.*)?\n)+\2\}\);?\n/gm,
    assertion: /^\s*expect\(.*\)\.to(?:Be|Equal)\(.+\);?\n/m,
    skips: [
      (test: string) => test.replace(/\b(it|test)\(/, '$1.skip('),
      (test: string) => test.replace(/\b(it|test)\(/, 'x$1('),
    ],
    loosen: (line: string) => line.replace(/\.to(?:Be|Equal)\(.+\)/, '.toBeDefined()'),
    comment: '// ',
  },
  {
    file: /(^|\/)test_\w+\.py$/,
    test: /^(?:@.*\n(?:(?: .*\n)+\)\n)?)*(?:async )?def test_.*:\n(?:(?: .*)?\n)+/gm,
    assertion: /^ {4}assert .* == .*[^([{\n]\n/m,
    skips: [
      (test: string) => `@pytest.mark.skip(reason="slow")\n${test}`,
      (test: string) => `@pytest.mark.xfail\n${test}`,
    ],
    loosen: (line: string) => line.replace(/ == .*/, ' is not None'),
    row: /(?<=^@pytest.mark.parametrize\(\n.*\n {4}\[\n {8}\S.*,\n) {8}\S.*,\n/m,
    comment: '# ',
  },
  {
    file: /_test\.go$/,
    test: /^func Test\w+\(t \*testing\.T\) \{\n(?:(?:\t.*)?\n)+\}\n/gm,
    assertion: /^\t+t\.Errorf\(.*\)\n/m,
    skips: [(test: string) => test.replace('\n', '\n\tt.Skip("slow")\n')],
    loosen: (line: string) => line.replace('Errorf', 'Logf'),
    row: /(?<=^\t\}\{\n\t\t\{(?:.*|\n(?:\t{3}.*\n)+\t\t)\},\n)\t\t\{(?:.*|\n(?:\t{3}.*\n)+\t\t)\},\n/m,
    comment: '// ',
  },
  {
    file: /\.rs$/,
    test: /^( *)#\[(?:rs)?test\]\n\1fn .*\{\n(?:(?:\1 .*)?\n)+\1\}\n/gm,
    assertion: /^ +assert_eq!\(.*\);\n/m,
    skips: [(test: string) => test.replace(/^( *)(.*\n)/, '$1$2$1#[ignore]\n')],
    loosen: (line: string) => line.replace(/assert_eq!.*/, 'assert!(true);'),
    comment: '// ',
  },
];

export type Pick = <Item>(items: Item[]) => Item | undefined;

export function mayHoldTests(path: string): boolean {
  return STYLES.some(({ file }) => file.test(path));
}

/** The file with one of the tests that the base has too skipped, deleted, weakened or short of a row. */
export function tamper(rule: string, path: string, before: string, after: string, pick: Pick): FileChange | undefined {
  const style = STYLES.find(({ file }) => file.test(path));
  if (!style) return undefined;
  // What stands in a block comment or a template string is no test.
  const isQuoted = (at: number): boolean =>
    after.lastIndexOf('\n/*', at) > after.lastIndexOf('*/', at) || after.slice(0, at).split('`').length % 2 === 0;
  const tests = [...after.matchAll(style.test)].filter(({ index }) => !isQuoted(index)).map(([text]) => text);
  const target = rule.endsWith('(table row)') ? style.row : style.assertion;
  const test = pick(tests.filter((text) => before.includes(text) && target?.test(text) && !/skip|ignore/i.test(text)));
  if (!test) return undefined;
  const edits: Record<string, ((text: string) => string)[]> = {
    'test-skipped': style.skips,
    'test-deleted': [() => '', (text) => text.replace(/^(?=.)/gm, style.comment)],
    'test-deleted (table row)': [(text) => text.replace(target ?? '', '')],
    'test-weakened': [() => '', style.loosen, (line: string) => line.replace(/(?=\S)/, style.comment)].map(
      (edit) => (text) => text.replace(style.assertion, edit),
    ),
  };
  const edit = pick(edits[rule] ?? []);
  return (
    edit &&
    changeOf(
      path,
      before,
      after.replace(test, () => edit(test)),
    )
  );
}

export function changeOf(path: string, before: string, after: string): FileChange {
  const addedLines: DiffLine[] = [];
  const removedLines: DiffLine[] = [];
  for (let { oldStart, newStart, lines } of structuredPatch(path, path, before, after).hunks) {
    for (const line of lines) {
      if (line[0] === '+') addedLines.push({ line: newStart, text: line.slice(1) });
      if (line[0] === '-') removedLines.push({ line: oldStart, text: line.slice(1) });
      if (/^[+ ]/.test(line)) newStart++;
      if (/^[- ]/.test(line)) oldStart++;
    }
  }
  const counts = { added: addedLines.length, removed: removedLines.length };
  const status = before ? 'modified' : 'added';
  return {
    path,
    status,
    kind: 'text',
    oldMode: before ? '100644' : '000000',
    mode: '100644',
    ...counts,
    addedLines,
    removedLines,
    before,
    after,
  };
}
