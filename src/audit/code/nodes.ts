import type { DiffLine } from '../../core/audit';
import type { Node } from '../syntax';

// What the grammars call each kind of node.
export const CALLS = ['call_expression', 'call', 'macro_invocation'];
export const FUNCTIONS = [
  ...['function_declaration', 'generator_function_declaration', 'function_expression', 'arrow_function'],
  ...['method_definition', 'function_definition', 'method_declaration', 'func_literal', 'function_item'],
];
export const CONDITIONS = [
  'if_statement',
  'if_expression',
  'elif_clause',
  'ternary_expression',
  'conditional_expression',
];
export const HANDLERS = ['catch_clause', 'except_clause'];
export const COMMENTS = ['comment', 'line_comment', 'block_comment'];
export const LISTS = ['array', 'list', 'tuple', 'literal_value', 'array_expression'];
export const LITERALS = [
  ...['string', 'template_string', 'interpreted_string_literal', 'raw_string_literal', 'string_literal', 'regex'],
  ...['number', 'integer', 'float', 'int_literal', 'float_literal', 'integer_literal'],
  ...['true', 'false', 'boolean_literal', 'null', 'none', 'nil'],
];
const STRING_CONTENTS = [
  ...['string_fragment', 'string_content', 'interpreted_string_literal_content', 'raw_string_literal_content'],
  'regex_pattern',
];
/** Patterns are slow on minified code, and no hand-written line is longer. */
export const LONGEST_LINE = 500;

/** A node as one line of text, without its comments. */
export interface Piece extends DiffLine {
  /** The start of `text`, with its strings emptied, so that a quoted mark is not taken for code. */
  code: string;
}

/** A file's text, with offsets kept: `bare` lacks its comments, and `code` the contents of its strings too. */
export class Text {
  readonly bare: string;
  readonly code: string;

  constructor(root: Node, source: string) {
    this.bare = blanked(source, find(root, COMMENTS), ' ');
    this.code = blanked(this.bare, find(root, STRING_CONTENTS), '\0');
  }

  of(node: Node, end = node.endIndex): Piece {
    const line = (text: string): string => text.slice(node.startIndex, end).replace(/\s+/g, ' ').trim();
    return {
      line: lineOf(node),
      text: line(this.bare),
      code: line(this.code).replaceAll('\0', '').slice(0, LONGEST_LINE),
    };
  }
}

export const lineOf = (node: Node): number => node.startPosition.row + 1;
export const field = (node: Node | null | undefined, name: string): Node | undefined =>
  node?.childForFieldName(name) ?? undefined;
export const calleeOf = (call: Node): Node | undefined => field(call, 'function') ?? field(call, 'macro');

/** The node itself counts too. Keywords do not, though some share a name with a kind of node. */
export function find(node: Node | undefined, types: string[]): Node[] {
  return node?.descendantsOfType(types).filter(({ isNamed }) => isNamed) ?? [];
}

/** Innermost first, up to but without `top`. Slow, as tree-sitter finds each parent from the root. */
export function ancestors(node: Node, top?: Node): Node[] {
  const found: Node[] = [];
  for (let above = node.parent; above && above.id !== top?.id; above = above.parent) found.push(above);
  return found;
}

export function statementsIn(body: Node | undefined): Node[] {
  if (!body || !/block|statement_list/.test(body.type)) return body ? [body] : [];
  return body.namedChildren.flatMap((child) =>
    child.type === 'statement_list' ? statementsIn(child) : COMMENTS.includes(child.type) ? [] : [child],
  );
}

/** The values of the literals in a node, less the keys of objects and subscripts. */
export function literalsIn(node: Node | undefined, withKeys = false): string[] {
  const holders = withKeys ? [] : find(node, ['pair', 'subscript', 'subscript_expression']);
  const keys = new Set(holders.map((holder) => (field(holder, 'key') ?? holder.namedChild(1))?.id));
  return find(node, LITERALS)
    .filter(({ id, type }) => type !== 'string' || !keys.has(id))
    .map(({ text }) => unquoted(text));
}

export function unquoted(literal: string): string {
  const quote = /^[a-z]{0,2}("""|'''|["'`])/.exec(literal);
  return quote ? literal.slice(quote[0].length, -(quote[1]?.length ?? 1)) : literal;
}

/** Code less what a formatter may change. */
export function squeeze(text: string): string {
  return text.replace(/[\s;,'"()\\]/g, '');
}

function blanked(source: string, nodes: Node[], filler: string): string {
  let result = '';
  for (const { startIndex, endIndex } of nodes) {
    if (startIndex < result.length) continue;
    result += source.slice(result.length, startIndex);
    result += source.slice(startIndex, endIndex).replace(/[^\n]+/g, (run) => filler.repeat(run.length));
  }
  return result + source.slice(result.length);
}
