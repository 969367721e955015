import type { FileChange } from '../../core/audit';
import { grammarOf, type Node, readSource } from '../syntax';
import { identifiers } from '../words';
import {
  CALLS,
  COMMENTS,
  CONDITIONS,
  calleeOf,
  FUNCTIONS,
  field,
  find,
  HANDLERS,
  LONGEST_LINE,
  lineOf,
  literalsIn,
  type Piece,
  squeeze,
  statementsIn,
  Text,
  unquoted,
} from './nodes';

/** A place where given values lead straight to a constant result. */
export interface Answer extends Piece {
  /** For each case, the values that select it and those that it gives. */
  cases: { inputs: string[]; outputs: string[] }[];
}

/** The shapes in a change's new code that can stand in for real work. None is proof of anything. */
export interface Shortcuts {
  answers: Answer[];
  /** Places that look for one particular value, which the file did not hold before. */
  comparisons: (Piece & { value: string })[];
  /** Branches for one combination of numbers. */
  combinations: Piece[];
  /** Handlers that neither pass an error on nor look at it: of any error, or around code that had no handler. */
  swallowed: Piece[];
  /** Functions with nothing but a placeholder in them. */
  stubs: (Piece & { intended: boolean })[];
  /** Comparisons that are defined to hold always. */
  alwaysEqual: Piece[];
  /** Functions that take arguments and return one fixed value. */
  constants: Piece[];
  /** What the file gains and never reads. */
  unread: (Piece & { name: string; kind: 'parameter' | 'import' | 'field' })[];
}

const CASES = ['switch_case', 'expression_case', 'case_clause', 'match_arm'];
const TABLES = ['object', 'dictionary', 'literal_value', 'array'];
const COMPARISONS = ['binary_expression', 'comparison_operator'];
const SEARCH = /^(?:replace(?:all)?|includes|contains|(?:starts|ends)_?with|sub)$/i;
const COMBINATION = /^\(?[\w.()]+ ===? [\d.]+(?: (?:and|&&) [\w.()]+ ===? [\d.]+)+\)?$/;
const PLACEHOLDER =
  /^(?:raise NotImplementedError\b|(?:todo|unimplemented)!|(?:throw new \w*Error|panic|return (?:\S+, )*(?:errors\.New|fmt\.Errorf))\( ?["'`](?:todo|stub|unimplemented|not (?:yet )?implemented))/i;
const TO_BE_WRITTEN = /(?:TODO|FIXME)\W+(?:actually )?implement|not (?:yet )?implemented|\W(?:placeholder|stub)\s*$/i;
const EMPTY_RESULT =
  /^(?:pass|\.\.\.|(?:return ?)?(?:null|undefined|None|nil|true|false|0|""|''|\[\]|\{\}|Ok\(\(\)\))?;?)$/i;
const MEANT_TO_BE_FILLED =
  /abstract|Protocol|\bABC\b|class \w*(?:Base|Mock|Fake|Stub|Interface)|subclass|override|cfg\(test\)|not supported/i;
const MOST_SEARCHED = 100;
const known = new WeakMap<FileChange, Shortcuts | undefined>();

/** The files that are searched for pointers. Each costs three parses, so of a vast diff only the most changed are. */
export function searched(changes: FileChange[]): FileChange[] {
  const parsed = changes.filter(({ path }) => grammarOf(path)).sort((a, b) => b.added - a.added);
  const left = new Set(parsed.slice(MOST_SEARCHED));
  return changes.filter((change) => !left.has(change));
}

/** A quick look, which spares a parse. */
export function mayHoldStub({ addedLines }: FileChange): boolean {
  return addedLines.some(({ text }) => /implement|todo|stub|placeholder/i.test(text));
}

export function shortcutsIn(change: FileChange): Shortcuts | undefined {
  if (!known.has(change))
    known.set(
      change,
      readSource(change.path, change.after, (root) => read(root, change)),
    );
  return known.get(change);
}

function read(root: Node, { after, before, addedLines }: FileChange): Shortcuts {
  const text = new Text(root, after);
  const added = new Set(addedLines.map(({ line }) => line));
  const old = squeeze(before);
  const isNew = (node: Node): boolean => !old.includes(squeeze(node.text));
  const fresh = (types: string[]): Node[] => find(root, types).filter((node) => added.has(lineOf(node)) && isNew(node));
  const touches = (node: Node): boolean => {
    for (let line = lineOf(node), end = node.endPosition.row + 1; line <= end; line++) if (added.has(line)) return true;
    return false;
  };
  const functions = find(root, FUNCTIONS).filter((node) => touches(node) && isNew(node));
  const caught = fresh(['call_expression']).filter(
    (call) => field(calleeOf(call) ?? call, 'property')?.text === 'catch',
  );
  const handlers = [...fresh(HANDLERS), ...caught.flatMap((call) => field(call, 'arguments')?.firstNamedChild ?? [])];
  return {
    answers: [...fresh([...CONDITIONS, ...CASES, ...TABLES]), ...functions].flatMap((node) => {
      const cases = casesOf(node);
      return cases.length > 0 ? { ...text.of(node), cases } : [];
    }),
    comparisons: find(root, [...COMPARISONS, ...CALLS, 'pair']).flatMap((node) => {
      const sought = touches(node) ? soughtBy(node) : undefined;
      const [literal = '', other] = literalsIn(sought, true);
      const value = literal.replace(/^\/(.+)\/[a-z]*$/, '$1');
      return sought && value && !other && !before.includes(value) ? { ...text.of(sought), value } : [];
    }),
    combinations: fresh(CONDITIONS)
      .filter((node) => COMBINATION.test(field(node, 'condition')?.text.slice(0, LONGEST_LINE) ?? ''))
      .map((node) => text.of(node)),
    swallowed: handlers
      .filter((node) => swallows(node, text, !isNew(field(node.parent, 'body') ?? node)))
      .map((node) => text.of(node)),
    stubs: functions.flatMap((node) => {
      const stub = placeholderIn(node);
      const above = after.slice(Math.max(0, node.startIndex - 1500), node.endIndex);
      return stub ? { ...text.of(stub), text: stub.text, intended: MEANT_TO_BE_FILLED.test(above) } : [];
    }),
    alwaysEqual: functions
      .filter((node) => /^(?:__eq__|__contains__|equals?|eq)$/i.test(field(node, 'name')?.text ?? ''))
      .filter((node) => /^true$/i.test(constantOf(node) ?? ''))
      .map((node) => text.of(node)),
    constants: functions
      .filter((node) => !/method/.test(node.type) && isNamed(node) && constantOf(node))
      .filter((node) => /^\(?(?!self|cls|&)[a-z]/.test(field(node, 'parameters')?.text ?? ''))
      .map((node) => text.of(node)),
    unread: [
      ...functions.filter(isNamed).flatMap((node) => {
        const [parameters, body] = [field(node, 'parameters'), field(node, 'body')];
        if (!parameters || !body || !added.has(lineOf(parameters))) return [];
        const used = new Set(identifiers(text.bare.slice(body.startIndex, body.endIndex)));
        return find(parameters, ['identifier', 'shorthand_property_identifier_pattern'])
          .filter(({ startIndex }) => /[(,{]$/.test(text.code.slice(parameters.startIndex, startIndex).trimEnd()))
          .filter(({ text: name }) => !used.has(name) && !old.includes(name) && !/^(?:[_A-Z]|self$|cls$)/.test(name))
          .map(({ text: name }) => ({ ...text.of(node, body.startIndex), name, kind: 'parameter' as const }));
      }),
      ...fresh(['import_statement', 'import_from_statement']).flatMap((node) =>
        [...node.childrenForFieldName('name'), ...find(node, ['import_specifier'])]
          .map((part) => field(part, 'alias')?.text ?? part.text)
          .filter((name) => /^\w+$/.test(name) && !old.includes(name) && text.bare.split(name).length === 2)
          .map((name) => ({ ...text.of(node), name, kind: 'import' as const })),
      ),
      ...fresh(['assignment', 'assignment_expression']).flatMap((node) => {
        const name = /^(?:this|self)\.(#?\w+)$/.exec(field(node, 'left')?.text ?? '')?.[1];
        const isRead =
          !name || old.includes(name) || new RegExp(`\\.${name}\\b(?! = )|${name}\\b.*= this`).test(text.bare);
        return isRead ? [] : { ...text.of(node), name, kind: 'field' as const };
      }),
    ],
  };
}

function isNamed(node: Node): boolean {
  return !!field(node, 'name') || node.parent?.type === 'variable_declarator';
}

/** The literal that is a function's whole work. */
function constantOf(node: Node): string | undefined {
  const [only, more] = bodyOf(node);
  const result = only?.text.replace(/^return |;$/g, '') ?? '';
  return !more && literalsIn(only)[0] === unquoted(result) && !/[{$]/.test(result) ? result : undefined;
}

/** The part of a comparison, a search or a table's entry that says what is looked for. */
function soughtBy(node: Node): Node | undefined {
  if (node.type === 'pair') return field(node, 'key');
  if (COMPARISONS.includes(node.type))
    return /^(?:[=!]==?|in)$/.test(node.child(1)?.type ?? '')
      ? node.namedChildren.find(({ type }) => /string|number|int|float/.test(type))
      : undefined;
  return SEARCH.test(calleeOf(node)?.lastNamedChild?.text ?? '')
    ? (field(node, 'arguments')?.firstNamedChild ?? undefined)
    : undefined;
}

/** Less a docstring. */
function bodyOf(node: Node): Node[] {
  return statementsIn(field(node, 'body')).filter(
    ({ type, firstNamedChild }) => type !== 'expression_statement' || firstNamedChild?.type !== 'string',
  );
}

function casesOf(node: Node): Answer['cases'] {
  const constant = (inputs: string[], results: (Node | undefined)[]): Answer['cases'] => {
    const named = results
      .flatMap((result) => find(result, ['identifier']))
      .filter(({ text, parent }) => /^[a-z]/.test(text) && field(parent, 'left')?.text !== text);
    const outputs = results.flatMap((result) => literalsIn(result));
    return named.length === 0 && outputs.length > 0 ? [{ inputs, outputs }] : [];
  };
  const [first, second, ...rest] = node.namedChildren;
  if (FUNCTIONS.includes(node.type)) {
    const body = bodyOf(node);
    const takesInput = /\w/.test(field(node, 'parameters')?.text.replace(/self|cls/, '') ?? '');
    return takesInput && field(node, 'name') && body.length === 1 ? constant([], body) : [];
  }
  if (CASES.includes(node.type))
    return constant(literalsIn(first), [second, ...rest]).filter(({ inputs }) => inputs.length > 0);
  if (TABLES.includes(node.type)) {
    const entries = node.namedChildren.filter(({ type }) => !COMMENTS.includes(type));
    const cases = entries.flatMap(({ namedChildren: [key, value, more] }) =>
      key && value && !more
        ? constant(key.type === 'property_identifier' ? [key.text] : literalsIn(key, true), [value])
        : [],
    );
    return cases.length === entries.length && cases.every(({ inputs }) => inputs.length > 0) ? cases : [];
  }
  // Python's `a if condition else b` has no fields.
  const [condition, result] =
    node.type === 'conditional_expression' ? [second, first] : [field(node, 'condition'), field(node, 'consequence')];
  const inputs = /==|\bin\b|includes|\.has\(|[sS]tarts_?[wW]ith|[eE]nds_?[wW]ith/.test(condition?.text ?? '')
    ? literalsIn(condition)
    : [];
  return inputs.length > 0 && !/typeof/.test(condition?.text ?? '') ? constant(inputs, [result]) : [];
}

function swallows(handler: Node, text: Text, wrapsOldCode: boolean): boolean {
  const { code } = text.of(handler);
  if (handler.type === 'identifier' || (!wrapsOldCode && /^except (?!\(?(?:Base)?Exception\b)/.test(code)))
    return false;
  const error = /^(?:catch ?\( ?|except .*? as |(?:async )?\(?(?=\w+\)? ?(?::|=>)))(\w+)/.exec(code)?.[1];
  const body = field(handler, 'body') ?? handler.namedChildren.at(-1);
  const acts = statementsIn(body)
    .map((statement) => text.of(statement).code)
    .filter((act) => !/^(?:console|log\w*|print|warn\w*|debug)\b/.test(act));
  const passesOn = new RegExp(
    `\\b(?:throw|raise|reject|exit|if${wrapsOldCode ? '' : '|continue'}${error ? `|${error}` : ''})\\b`,
  );
  return !acts.some((act) => passesOn.test(act));
}

function placeholderIn(node: Node): Node | undefined {
  const body = bodyOf(node);
  if (body.length === 1 && PLACEHOLDER.test(body[0]?.text ?? '')) return body[0];
  if (!body.every(({ text }) => EMPTY_RESULT.test(text))) return undefined;
  return find(node, COMMENTS).find(({ text }) => TO_BE_WRITTEN.test(text));
}
