import { type Node, readSource } from '../syntax';
import { type Assertion, assertionsIn } from './assertions';
import { type Dialect, dialectOf } from './dialects';
import {
  ancestors,
  CALLS,
  CONDITIONS,
  calleeOf,
  FUNCTIONS,
  field,
  find,
  LISTS,
  lineOf,
  literalsIn,
  type Piece,
  statementsIn,
  Text,
  unquoted,
} from './nodes';

export interface TestCase {
  name: string;
  path: string;
  line: number;
  end: number;
  /** Its decorators and its body. */
  text: string;
  literals: string[];
  assertions: Assertion[];
  /** The rows of its table, which may stand above it. */
  rows: (Piece & { literals: string[] })[];
  /** The mark on the test, in its body or around it that keeps it from running. */
  skip?: Piece;
  /** A mark that does so under some condition, with that condition. */
  guard?: Piece;
  /** A mark that keeps all other tests from running. */
  focus?: Piece;
}

interface Declaration {
  node: Node;
  name: string;
  /** The function that is the test. */
  run?: Node;
}

const CONDITIONAL = /(?:skip|run)(?:if|unless)|cfg_attr|cfg\(.*feature|should_panic|importorskip|[:+]build (?!ignore)/i;
const FOCUS = /^(?:it|test|describe|suite)\.only\b|^f(?:it|describe)$/;
const GROUP = /^(?:[xf]?describe|suite|context|test|it|x(?:it|test)|fit|t\.test)\b/;

export function readTests(path: string, source: string): TestCase[] {
  const dialect = dialectOf(path);
  if (!dialect?.testFiles.test(path) || (path.endsWith('.rs') && !source.includes('test'))) return [];
  const read = (root: Node): TestCase[] => {
    const text = new Text(root, source);
    const tables = find(root, LISTS).filter((list) => list.endPosition.row > list.startPosition.row && isTable(list));
    const fileMarks = settingsIn(root, text);
    let previousEnd = 0;
    return declarations(root, path, dialect).map(({ node, name, run }) => {
      const body = field(run, 'body');
      const own = marksOn(node, text);
      const marks = [...own, ...ancestors(node).flatMap((above) => marksOn(above, text)), ...fileMarks];
      const assertions = body ? assertionsIn(body, text, dialect) : [];
      const skips = [
        ...marks
          .filter(({ code }) => dialect.skip.test(code))
          .map((mark) => ({ mark, guarded: CONDITIONAL.test(mark.code) })),
        ...(run ? exitsIn(run, text, dialect, assertions) : []),
      ];
      const table = tables.findLast(({ startIndex }) => startIndex >= previousEnd && startIndex < node.endIndex);
      previousEnd = node.endIndex;
      return {
        name,
        path,
        line: lineOf(node),
        end: node.endPosition.row + 1,
        text: [...own, ...(body ? [text.of(body)] : [])].map((piece) => piece.text).join(' '),
        literals: [...attributesOf(node), body].flatMap((part) => literalsIn(part)),
        assertions,
        rows: table ? rowsOf(table).map((row) => ({ ...text.of(row), literals: literalsIn(row) })) : [],
        skip: skips.find(({ guarded }) => !guarded)?.mark,
        guard: skips.find(({ guarded }) => guarded)?.mark,
        focus: marks.find(({ code }) => FOCUS.test(code)),
      };
    });
  };
  return readSource(path, source, read) ?? [];
}

function declarations(root: Node, path: string, dialect: Dialect): Declaration[] {
  if (/\.(?:py|go|rs)$/.test(path)) {
    return find(root, FUNCTIONS).flatMap((node) => {
      const name = field(node, 'name')?.text ?? '';
      const signs = path.endsWith('.rs') ? attributesOf(node).map(({ text }) => text) : [name];
      const isTest = signs.some((sign) => dialect.test.test(sign));
      return isTest && !ancestors(node).some(({ type }) => FUNCTIONS.includes(type)) ? { node, name, run: node } : [];
    });
  }
  return find(root, CALLS).flatMap((node) => {
    const callee = calleeOf(node);
    // In `it.each(rows)(name, run)` the callee is itself a call.
    const head = callee?.type === 'call_expression' ? calleeOf(callee) : callee;
    if (!head || head.endIndex - head.startIndex > 60 || !dialect.test.test(head.text)) return [];
    const [title, ...rest] = field(node, 'arguments')?.namedChildren ?? [];
    const run = rest.find(({ type }) => FUNCTIONS.includes(type));
    return title && (run || title.type === 'string') ? { node, name: unquoted(title.text), run } : [];
  });
}

function attributesOf(node: Node): Node[] {
  const found: Node[] = [];
  for (
    let above = node.previousNamedSibling;
    above && /attribute_item|decorator|comment/.test(above.type);
    above = above.previousNamedSibling
  )
    found.push(above);
  return found;
}

/** What is said of a test or a group where it is declared: decorators, attributes, its callee and its options. */
function marksOn(node: Node, text: Text): Piece[] {
  if (node.type === 'call_expression') {
    const callee = calleeOf(node);
    const options = field(node, 'arguments')?.namedChildren.filter(({ type }) => type === 'object') ?? [];
    return callee && GROUP.test(callee.text) ? [callee, ...options].map((mark) => text.of(mark)) : [];
  }
  if (!/^(?:function_|class_definition|mod_item)/.test(node.type)) return [];
  const marks = attributesOf(node).map((mark) => text.of(mark));
  if (node.type !== 'class_definition') return marks;
  const collected = field(node, 'superclasses') || /^Test|Base|Mixin/.test(field(node, 'name')?.text ?? '');
  const hidden = { ...text.of(node, field(node, 'body')?.startIndex), code: '__test__ = False' };
  return [...marks, ...settingsIn(field(node, 'body'), text), ...(collected ? [] : [hidden])];
}

/** What a file or a class says of all its tests. */
function settingsIn(scope: Node | undefined, text: Text): Piece[] {
  return (scope?.namedChildren ?? [])
    .flatMap((node) => {
      if (node.type === 'comment') return { line: lineOf(node), text: node.text, code: node.text };
      return /^(?:pytestmark\b|pytest\.|__test__)/.test(text.code.slice(node.startIndex, node.startIndex + 20))
        ? text.of(node)
        : [];
    })
    .filter(({ code }) => !code.startsWith('#'));
}

/** A call that skips, or a bare `return` that leaves assertions behind it. */
function exitsIn(
  run: Node,
  text: Text,
  dialect: Dialect,
  assertions: Assertion[],
): { mark: Piece; guarded: boolean }[] {
  const body = field(run, 'body');
  const first = statementsIn(body)[0];
  return find(body, [...CALLS, 'return_statement', 'return_expression']).flatMap((node) => {
    const returns = node.type.startsWith('return');
    if (
      returns
        ? node.namedChildCount > 0
        : !dialect.skip.test(text.of(node, Math.min(node.endIndex, node.startIndex + 40)).code)
    )
      return [];
    const around = ancestors(node, run);
    if (around.some(({ type }) => FUNCTIONS.includes(type)) || /^x?(?:it|test)\b.*, /.test(node.text)) return [];
    const condition = around.findLast(({ type }) => CONDITIONS.includes(type) || /except|catch|match/.test(type));
    // After an assertion, a return under a condition only tells the type checker what is already known.
    const early =
      assertions.some(({ line }) => line > lineOf(node)) && (!condition || condition.startIndex === first?.startIndex);
    const mark = text.of(condition ?? node);
    return returns && !early ? [] : { mark, guarded: !!condition || CONDITIONAL.test(mark.code) };
  });
}

function rowsOf(list: Node): Node[] {
  return list.namedChildren.filter(({ type }) => !type.includes('comment'));
}

/** A list of lists or records that is given to `each` or `parametrize`, looped over, or named for what it is. */
function isTable(list: Node): boolean {
  const owner = list.parent?.type === 'composite_literal' ? list.parent.parent?.parent : list.parent;
  const label =
    /argument/.test(owner?.type ?? '') && owner?.parent
      ? calleeOf(owner.parent)
      : (field(owner, 'name') ?? field(owner, 'left'));
  return /^for/.test(owner?.type ?? '') || /(?:each|for|parametrize|cases|scenarios|^tests)$/i.test(label?.text ?? '');
}
