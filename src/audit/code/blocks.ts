import type { DiffLine, FileChange } from '../../core/audit';
import type { FileLine } from '../evidence';
import { defines } from './languages';

export interface CodeLine extends DiffLine {
  /** `text` without comments and string contents. */
  code: string;
}

/** An added line inside the definition of a name. */
export function changeWithin({ path, after, addedLines }: FileChange, name: string): FileLine | undefined {
  const lines = after.split('\n').map((text, at) => ({ line: at + 1, text, code: text }));
  const start = lines.findIndex(({ text }) => text.includes(name) && defines(text, name));
  const end = start < 0 ? 0 : endOfBlock(lines, start);
  const added = addedLines.find(({ line }) => line > start && line <= end);
  return added && { path, ...added };
}

export const indentOf = (code: string): number => code.search(/\S/);

export function endOfBlock(lines: CodeLine[], start: number): number {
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

export function endsString(line: CodeLine | undefined): boolean {
  return !!line && !line.text.startsWith(line.code.slice(0, indentOf(line.code) + 1));
}

/** Decorators and attributes, with the lines that continue them. */
export function attributesAbove(lines: CodeLine[], at: number): CodeLine[] {
  const indent = indentOf(lines[at]?.code ?? '');
  let first = at;
  for (let above = at - 1; above >= 0 && at - above < 200; above--) {
    const { code = '', text = '' } = lines[above] ?? {};
    if (/^\s*(?:@|#\[)/.test(code) && indentOf(code) === indent) first = above;
    else if (!text.trim() || (indentOf(code) >= 0 && indentOf(code) <= indent && !/^\s*[)\]]/.test(code))) break;
  }
  return lines.slice(first, at);
}
