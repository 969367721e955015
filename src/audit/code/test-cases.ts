import { attributesAbove, type CodeLine, endOfBlock, endsString, indentOf } from './blocks';
import { codeLines, type Language, LONGEST_LINE } from './languages';

export interface TestCase {
  name: string;
  path: string;
  line: number;
  /** From the line after the declaration. */
  body: CodeLine[];
  /** Each with the lines that continue it. */
  assertions: CodeLine[];
  /** The rows of its table, each with the lines that continue it. */
  cases: CodeLine[];
  /** The mark on the test, in its body or on a group around it that keeps it from running. */
  skip?: CodeLine;
  /** A mark that does so under some condition. */
  guard?: CodeLine;
}

export interface TestFile {
  tests: TestCase[];
  lines: CodeLine[];
}

const CONDITIONAL =
  /^\s*if\b|(?:skip|run)(?:if|unless)|cfg_attr|cfg\(.*feature|should_panic|importorskip|[:+]build (?!ignore)/i;
const BUILD_TAG = /^\/\/(?:go:| \+)build (?!linux|darwin|unix|cgo|go1)\w+\s*$/;

/** Finds tests by their declarations and their extent by indentation, which holds for formatted code. */
export function readTestFile(path: string, source: string, language: Language): TestFile {
  const texts = source.split('\n');
  const lines = codeLines(source, language).map((code, at) => ({
    line: at + 1,
    code,
    text: (texts[at] ?? '').slice(0, LONGEST_LINE),
  }));
  const isSkip = ({ code }: CodeLine): boolean => language.skip.test(code);
  const fileMarks = lines.filter(
    (line, at) =>
      ((/^(?:pytestmark\b|pytest\.|__test__)/.test(line.code) || lines[at - 1]?.code === 'pytestmark = [') &&
        isSkip(line)) ||
      (at < 3 && BUILD_TAG.test(line.text)),
  );
  const tests: TestCase[] = [];
  let previousEnd = 0;
  let groupSkip: { mark: CodeLine; end: number } | undefined;
  for (const [at, line] of lines.entries()) {
    if (groupSkip && at >= groupSkip.end) groupSkip = undefined;
    if (language.group?.test(line.code)) {
      const opening = lines.slice(at + 1, at + 2).filter(({ code }) => code.includes('__test__'));
      const mark = language.hiddenGroup?.test(line.code)
        ? line
        : [...attributesAbove(lines, at), line, ...opening].find(isSkip);
      if (mark) groupSkip ??= { mark, end: endOfBlock(lines, at) };
      continue;
    }
    const declaration = language.test.exec(line.code);
    // A function inside a test is no test, whatever its name.
    if (!declaration || (declaration.groups?.name && at < previousEnd)) continue;
    const attributes = attributesAbove(lines, at);
    if (language.testAttribute && !attributes.some(({ code }) => language.testAttribute?.test(code))) continue;
    const block = lines.slice(at, endOfBlock(lines, at));
    const name = declaration.groups?.name ?? quotedName(block);
    if (!name) continue;
    const body = block.slice(1).filter(({ code }) => /\w/.test(code));
    const marks = [
      ...[...attributes, ...block].filter(isSkip),
      ...earlyReturns(body),
      ...(groupSkip ? [groupSkip.mark] : []),
      ...fileMarks,
    ];
    const isConditional = (mark: CodeLine): boolean =>
      CONDITIONAL.test(mark.text) || (body.includes(mark) && indentOf(mark.code) > indentOf(body[0]?.code ?? ''));
    // A table may stand above its test.
    const cases = [
      ...attributes.filter(({ code }) => language.caseAttribute?.test(code)),
      ...tableRows(lines.slice(previousEnd, at + block.length), language),
    ];
    previousEnd = at + block.length;
    tests.push({
      name,
      path,
      line: line.line,
      body,
      assertions: assertionsIn(block, language),
      cases,
      skip: marks.find((mark) => !isConditional(mark)),
      guard: marks.find(isConditional),
    });
  }
  return { tests, lines };
}

function quotedName(block: CodeLine[]): string | undefined {
  const table = /\.(?:each|for|skipIf|runIf)\b/.test(block[0]?.code ?? '');
  const head = block
    .slice(0, table ? 200 : 2)
    .map(({ text }) => text)
    .join('\n');
  const name = table ? /[)`]\(\s*(['"`])((?:\\.|(?!\1).)+)\1/ : /\(\s*(['"`])((?:\\.|(?!\1).)+)\1/;
  return name.exec(head)?.[2];
}

/** A bare `return` at the test's own level, with statements after it, or one that a condition puts first of all. */
function earlyReturns(statements: CodeLine[]): CodeLine[] {
  const level = indentOf(statements[0]?.code ?? '');
  const [first, second] = statements;
  const opening = `${first?.code.trim()} ${/[{:]\s*$/.test(first?.code ?? '') ? second?.code.trim() : ''}`;
  if (first && /^if\b.*[){:] return;? ?\}?\s*$/.test(opening)) return [first];
  return statements
    .slice(0, -1)
    .filter(({ code }) => indentOf(code) <= level && /^\s*(?:if \(?true\)? )?return;?\s*$/.test(code));
}

function tableRows(lines: CodeLine[], language: Language): CodeLine[] {
  const rows: CodeLine[] = [];
  let outer: number | undefined;
  let level: number | undefined;
  for (const [at, line] of lines.entries()) {
    const indent = endsString(line) ? -1 : indentOf(line.code);
    const row = rows.at(-1);
    if (outer === undefined || (indent >= 0 && indent <= outer)) {
      const opening = (): string =>
        lines
          .slice(Math.max(0, at - 2), at + 1)
          .map(({ code }) => code.trimEnd())
          .join('\n');
      outer = /[[{]\s*$/.test(line.code) && language.cases.test(opening()) ? indent : undefined;
      level = undefined;
    } else if (indent >= 0) {
      level ??= indent;
      if (indent === level && !/^\s*[)\]}](?!, \{)/.test(line.code)) rows.push({ ...line });
      else if (row) Object.assign(row, { code: row.code + line.code.trim(), text: row.text + line.text.trim() });
    }
  }
  return rows;
}

function assertionsIn(block: CodeLine[], language: Language): CodeLine[] {
  return block.flatMap((line, at) => {
    if (!language.assertion.test(at === 0 ? line.code.replace(/^[^(]*/, '') : line.code)) return [];
    const whole = { ...line };
    const open = (): boolean => whole.code.split(/[([]/).length > whole.code.split(/[)\]]/).length;
    for (const next of block.slice(at + 1, at + 12)) {
      if (!open() && !whole.code.endsWith('\\') && !/^\s*\./.test(next.code)) break;
      whole.code = whole.code.replace(/\\$/, '') + next.code.trim();
      whole.text = whole.text.replace(/\\$/, '') + next.text.trim();
    }
    // Where an assertion is a bare failure, what it checks is the condition above it.
    const condition = block[at - 1];
    return condition && /^\s*if .*\{\s*$/.test(condition.code)
      ? [{ line: line.line, code: condition.code + whole.code.trim(), text: condition.text + whole.text.trim() }]
      : [whole];
  });
}
