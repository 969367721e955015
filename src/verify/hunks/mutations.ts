import type { Grammar, Node } from '../../audit/syntax';
import { oneLine } from '../../core/text';

/** The file with one small fault put in. */
export interface Mutation {
  text: string;
  /** What was done, to follow "With". */
  what: string;
}

const OPPOSITES: Record<string, string> = {
  ...{ '===': '!==', '!==': '===', '==': '!=', '!=': '==', '<': '>=', '>=': '<', '>': '<=', '<=': '>' },
  ...{ '&&': '||', '||': '&&', and: 'or', or: 'and', '+': '-', '-': '+', '*': '/', '/': '*' },
  ...{ true: 'false', false: 'true', True: 'False', False: 'True' },
};
const OPERATIONS = ['binary_expression', 'binary_operator', 'boolean_operator', 'comparison_operator'];
const BRANCHES = ['if_statement', 'if_expression', 'elif_clause', 'ternary_expression'];
const NUMBERS = ['number', 'integer', 'int_literal', 'integer_literal'];

/** Faults that can be put in these lines, those that change the most first. */
export function mutationsIn(root: Node, source: string, grammar: Grammar, start: number, end: number): Mutation[] {
  const isPython = grammar === 'python';
  const nothing = isPython ? 'None' : grammar === 'go' || grammar === 'rust' ? undefined : 'undefined';
  const isInside = ({ startPosition: { row } }: Node): boolean => row + 1 >= start && row + 1 <= end;
  const nodes = (types: string[]): Node[] =>
    root.descendantsOfType(types, { row: start - 1, column: 0 }, { row: end, column: 0 }).filter(isInside);
  const swap = (node: Node | null | undefined, replace: (text: string) => string | undefined): Mutation[] => {
    const now = node && replace(node.text);
    if (!node || !now || now === node.text) return [];
    const text = source.slice(0, node.startIndex) + now + source.slice(node.endIndex);
    const line = node.startPosition.row + 1;
    return [{ text, what: `\`${oneLine(node.text, 40)}\` changed to \`${oneLine(now, 48)}\` on line ${line}` }];
  };
  const negated = (text: string): string =>
    isPython ? `not (${text})` : /^\([^()]*\)$/.test(text) ? `(!${text})` : `(!(${text}))`;
  const kinds = [
    nodes(BRANCHES).flatMap((node) => swap(node.childForFieldName('condition'), negated)),
    nodes(OPERATIONS).flatMap((node) => swap(node.child(1), (text) => OPPOSITES[text])),
    nodes(['return_statement']).flatMap((node) => swap(node.namedChild(0), () => nothing)),
    nodes(['true', 'false']).flatMap((node) => swap(node, (text) => OPPOSITES[text])),
    nodes(NUMBERS).flatMap((node) =>
      swap(node, (text) => (/^\d{1,9}$/.test(text) ? `${Number(text) + 1}` : undefined)),
    ),
    nodes(['string', 'interpreted_string_literal', 'string_literal'])
      .filter(
        ({ parent }) => parent?.type !== 'expression_statement' && !/import|export_statement/.test(parent?.type ?? ''),
      )
      .flatMap((node) => swap(node, (text) => text.replace(/(['"])$/, 'X$1'))),
  ];
  // One of each kind before a second of any.
  return [...kinds.flatMap((each) => each.slice(0, 1)), ...kinds.flatMap((each) => each.slice(1))];
}
