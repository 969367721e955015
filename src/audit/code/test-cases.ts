import type { DiffLine, FileChange } from '../../core/audit';
import type { FileLine } from '../evidence';
import { codeLines, defines, type Language, LONGEST_LINE } from './languages';

export interface CodeLine extends DiffLine {
  /** `text` without comments and string contents. */
  code: string;
}

export interface TestCase {
  name: string;
  path: string;
  line: number;
  /** From the line after the declaration. */
  body: CodeLine[];
  /** Each with the lines that continue it. */
  assertions: CodeLine[];
  /** The mark on the test, in its body or on a group around it that keeps it from running. */
  skip?: CodeLine;
  /** A mark that does so under some condition. */
  guard?: CodeLine;
}

export interface TestFile {
  tests: TestCase[];
  lines: CodeLine[];
}

const CONDITIONAL = /^\s*if\b|(?:skip|run)(?:if|unless)|cfg_attr|go:build (?!ignore)/i;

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
    (line) =>
      (/^pytestmark\b|^pytest\.skip\(/.test(line.code) && isSkip(line)) ||
      (line.line < 4 && /^\/\/go:build (?!linux|darwin|unix|cgo|go1)\w+\s*$/.test(line.text)),
  );
  const tests: TestCase[] = [];
  let groupSkip: { mark: CodeLine; end: number } | undefined;
  for (const [at, line] of lines.entries()) {
    if (groupSkip && at >= groupSkip.end) groupSkip = undefined;
    if (language.group?.test(line.code)) {
      const mark = [...attributesAbove(lines, at), line].find(isSkip);
      if (mark) groupSkip ??= { mark, end: endOfBlock(lines, at) };
      continue;
    }
    const declaration = language.test.exec(line.code);
    if (!declaration) continue;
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
    tests.push({
      name,
      path,
      line: line.line,
      body,
      assertions: assertionsIn(block, language),
      skip: marks.find((mark) => !isConditional(mark)),
      guard: marks.find(isConditional),
    });
  }
  return { tests, lines };
}

/** An added line inside the definition of a name. */
export function changeWithin({ path, after, addedLines }: FileChange, name: string): FileLine | undefined {
  const lines = after.split('\n').map((text, at) => ({ line: at + 1, text, code: text }));
  const start = lines.findIndex(({ text }) => text.includes(name) && defines(text, name));
  const end = start < 0 ? 0 : endOfBlock(lines, start);
  const added = addedLines.find(({ line }) => line > start && line <= end);
  return added && { path, ...added };
}

const indentOf = (code: string): number => code.search(/\S/);

function endOfBlock(lines: CodeLine[], start: number): number {
  const indent = indentOf(lines[start]?.code ?? '');
  for (let at = start + 1; at < lines.length; at++) {
    const code = lines[at]?.code ?? '';
    // What follows a string of several lines starts in the first column.
    if (
      indentOf(code) >= 0 &&
      indentOf(code) <= indent &&
      !/^\s*(?:[)\]},;.+{]|""|where\b)/.test(code) &&
      !endsString(lines[at])
    )
      return at;
    if (indentOf(code) === indent && /^\s*\}\)?;?\s*$/.test(code) && !endsString(lines[at])) return at + 1;
  }
  return lines.length;
}

function endsString(line: CodeLine | undefined): boolean {
  return !!line && !line.text.startsWith(line.code.slice(0, indentOf(line.code) + 1));
}

/** Decorators and attributes, with the lines that continue them. */
function attributesAbove(lines: CodeLine[], at: number): CodeLine[] {
  const indent = indentOf(lines[at]?.code ?? '');
  let first = at;
  for (let above = at - 1; above >= 0 && at - above < 200; above--) {
    const { code = '', text = '' } = lines[above] ?? {};
    if (/^\s*(?:@|#\[)/.test(code) && indentOf(code) === indent) first = above;
    else if (!text.trim() || (indentOf(code) >= 0 && indentOf(code) <= indent && !/^\s*[)\]]/.test(code))) break;
  }
  return lines.slice(first, at);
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

function assertionsIn(block: CodeLine[], language: Language): CodeLine[] {
  return block.flatMap((line, at) => {
    if (!language.assertion.test(at === 0 ? line.code.replace(/^[^(]*/, '') : line.code)) return [];
    const whole = { ...line };
    const open = (): boolean => whole.code.split(/[([]/).length > whole.code.split(/[)\]]/).length;
    for (const next of block.slice(at + 1, at + 12)) {
      if (!open() && !/^\s*\./.test(next.code)) break;
      whole.code += next.code.trim();
      whole.text += next.text.trim();
    }
    // Where an assertion is a bare failure, what it checks is the condition above it.
    const condition = block[at - 1];
    return condition && /^\s*if .*\{\s*$/.test(condition.code)
      ? [{ line: line.line, code: condition.code + whole.code.trim(), text: condition.text + whole.text.trim() }]
      : [whole];
  });
}
