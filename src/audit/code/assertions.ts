import type { Node } from '../syntax';
import type { Dialect } from './dialects';
import {
  ancestors,
  CALLS,
  CONDITIONS,
  calleeOf,
  field,
  find,
  HANDLERS,
  literalsIn,
  type Piece,
  squeeze,
  type Text,
} from './nodes';

export interface Assertion extends Piece {
  literals: string[];
  /** `void`: it cannot fail the test. `loose`: many wrong values satisfy it. */
  strength: 'void' | 'loose' | 'exact';
  /** For a void one, completes "an assertion that …". */
  flaw?: string;
}

const CHAIN = /^(?:member_expression|call_expression|attribute|call)$/;
const WILDCARD = /expect\.any(?:thing)?\(|\bANY\b|\bmock\.Anything\b|matches!.*[(,{] ?(?:_|\.\.)[,) ]/;
const SAME_ON_BOTH_SIDES = [
  /^expect\((.{1,200})\)\.to(?:Be|Equal|StrictEqual)\(\1\)/,
  /(?:[eE]quals?|_eq!)\((?:t, )?(.{1,200}), \1\)/,
  /^(?:assert |if |assert!?\()(.{1,200}) [=!]==? \1(?:$|[,)]| \{)/,
];

export function assertionsIn(body: Node, text: Text, dialect: Dialect): Assertion[] {
  const starts = find(body, [...CALLS, 'assert_statement']).filter((node) => {
    const callee = calleeOf(node);
    return !callee || (callee.endIndex - callee.startIndex < 100 && dialect.assertion.test(callee.text));
  });
  const mayDisarm = /\b(?:try|suppress|if \(?(?:false|False|0))\b/.test(
    text.code.slice(body.startIndex, body.endIndex),
  );
  const wholes = new Map(starts.map(wholeOf).map((node) => [node.id, node]));
  return [...wholes.values()].map((node): Assertion => {
    const piece = text.of(node);
    const vacuous =
      dialect.vacuous.test(piece.code) || SAME_ON_BOTH_SIDES.some((same) => same.test(piece.text.slice(0, 500)));
    const flaw = vacuous ? 'cannot fail' : mayDisarm ? disarmed(node, body, text) : undefined;
    const loose = dialect.loose.test(piece.code) || WILDCARD.test(piece.code);
    const literals = literalsIn(node.type === 'if_statement' ? field(node, 'condition') : node);
    return { ...piece, literals, strength: flaw ? 'void' : loose ? 'loose' : 'exact', flaw };
  });
}

/** The pieces of `pieces` that `others` lacks, counting repeats. */
export function without<Item extends { text: string }>(pieces: Item[], others: Item[]): Item[] {
  const counts = new Map<string, number>();
  for (const { text } of others) counts.set(squeeze(text), (counts.get(squeeze(text)) ?? 0) + 1);
  return pieces.filter(({ text }) => {
    const count = counts.get(squeeze(text)) ?? 0;
    counts.set(squeeze(text), count - 1);
    return count <= 0;
  });
}

/** With the matchers that are chained to it. Where it is a bare failure, as in Go, with the condition above it. */
function wholeOf(start: Node): Node {
  let node = start;
  if (/^(?:expect|assertThat)/.test(start.text))
    for (
      let above = node.parent;
      above?.startIndex === start.startIndex && CHAIN.test(above.type);
      above = above.parent
    )
      node = above;
  const condition =
    /^(?:t|tb)\.[A-Z]/.test(node.text) &&
    [node.parent?.parent?.parent]
      .flatMap((above) => [above, above?.parent])
      .find((above) => above?.type === 'if_statement');
  return condition || node;
}

/** Why what stands around an assertion keeps it from failing the test. */
function disarmed(assertion: Node, body: Node, text: Text): string | undefined {
  for (const node of ancestors(assertion, body)) {
    const condition = CONDITIONS.includes(node.type) && field(node, 'condition');
    if (condition && /^\(?(?:false|False|0)\)?$/.test(condition.text)) return 'is never reached';
    if (node.type === 'with_statement' && /^with (?:\w+\.)?suppress\((?:AssertionError|Exception)/.test(node.text))
      return 'has its failure caught';
    if (node.type !== 'try_statement' || assertion.endIndex > (field(node, 'body')?.endIndex ?? 0)) continue;
    const swallows = ({ code }: Piece): boolean =>
      /^catch|^except ?(?::|\(?(?:Exception|AssertionError|BaseException))/.test(code) &&
      !/\b(?:throw|raise|fail|reject|done|assert\w*|expect)\b/.test(code);
    if (node.namedChildren.some((child) => HANDLERS.includes(child.type) && swallows(text.of(child))))
      return 'has its failure caught';
  }
  return undefined;
}
