import type { DiffLine, FileChange } from '../../core/audit';
import { type Node, readSource } from '../syntax';
import { COMMENTS, FUNCTIONS, field, find, LITERALS, lineOf, Text, unquoted } from './nodes';

export interface Definition {
  name: string;
  line: number;
  end: number;
  kind: 'function' | 'type' | 'value';
  /** `outside`: other files or a framework can reach it. */
  reach: 'outside' | 'file' | 'local' | 'member';
}

/** One version of a file in a language that we have a grammar for. */
export interface Source {
  definitions: Definition[];
  comments: DiffLine[];
  /** The lines without comments. */
  bare: string[];
  /** The same, with strings emptied. */
  code: string[];
  /** The numbers of the lines that import or re-export. */
  imports: Set<number>;
  /** Its literals, outside imports and docstrings, and its signs of order, such as `<=`. */
  terms: DiffLine[];
}

const TYPES = [
  ...['class_declaration', 'class_definition', 'interface_declaration', 'type_alias_declaration', 'enum_declaration'],
  ...['type_spec', 'struct_item', 'enum_item', 'trait_item', 'type_item'],
];
const VALUES = ['variable_declarator', 'assignment', 'const_spec', 'var_spec', 'const_item', 'static_item'];
const SCOPES = ['export_statement', 'decorated_definition', 'impl_item', 'object'];
const IMPORTS = ['import_statement', 'import_from_statement', 'use_declaration', 'export_clause'];
const known = {
  before: new WeakMap<FileChange, Source | undefined>(),
  after: new WeakMap<FileChange, Source | undefined>(),
};

export function sourceOf(change: FileChange, side: 'before' | 'after' = 'after'): Source | undefined {
  if (!known[side].has(change)) known[side].set(change, outline(change.path, change[side]));
  return known[side].get(change);
}

export function outline(path: string, source: string): Source | undefined {
  return readSource(path, source, (root) => {
    const { bare, code } = new Text(root, source);
    const linesOf = (node: Node): number[] => node.text.split('\n').map((_, at) => lineOf(node) + at);
    const imports = new Set(find(root, IMPORTS).flatMap(linesOf));
    const terms = [...find(root, LITERALS), ...root.descendantsOfType(['<=', '>='])]
      .filter((node) => !imports.has(lineOf(node)) && !node.text.startsWith('"""'))
      .map((node) => ({ line: lineOf(node), text: unquoted(node.text) }));
    return {
      terms,
      definitions: definitionsIn(root, path),
      comments: find(root, COMMENTS).map((node) => ({ line: lineOf(node), text: node.text })),
      bare: bare.split('\n'),
      code: code.replaceAll('\0', '').split('\n'),
      imports,
    };
  });
}

/** The definitions that one side of a change has and the other lacks. */
export function definedOnly(change: FileChange, side: 'before' | 'after'): Definition[] {
  const others = new Set(sourceOf(change, side === 'after' ? 'before' : 'after')?.definitions.map(({ name }) => name));
  return sourceOf(change, side)?.definitions.filter(({ name }) => !others.has(name)) ?? [];
}

/** Whether more than comments and layout changed. Unknown where there is no grammar. */
export function changesCode(change: FileChange): boolean | undefined {
  const [then, now] = (['before', 'after'] as const).map((side) =>
    sourceOf(change, side)
      ?.bare.join('')
      .replace(change.path.endsWith('.py') ? /"""[\s\S]*?"""|(?<=\S) +| +$/g : /\s/g, ''),
  );
  return then === undefined || now === undefined ? undefined : then !== now;
}

function definitionsIn(root: Node, path: string): Definition[] {
  const open: Node[] = [];
  return find(root, [...FUNCTIONS, ...TYPES, ...VALUES, ...SCOPES]).flatMap((node) => {
    while ((open.at(-1)?.endIndex ?? Infinity) <= node.startIndex) open.pop();
    const definition = SCOPES.includes(node.type) ? undefined : definitionOf(node, open, path);
    open.push(node);
    return definition ?? [];
  });
}

/** `around` is outermost first. */
function definitionOf(node: Node, around: Node[], path: string): Definition | undefined {
  const label = field(node, 'name') ?? field(node, 'left');
  if (!label?.type.endsWith('identifier')) return undefined;
  const name = label.text;
  const isFunction = FUNCTIONS.includes(node.type) || FUNCTIONS.includes(field(node, 'value')?.type ?? '');
  const open =
    around.some(({ type }) => /^(?:export_statement|decorated_definition)$/.test(type)) ||
    node.firstNamedChild?.type === 'visibility_modifier' ||
    (node.type === 'function_item' && node.previousNamedSibling?.type === 'attribute_item') ||
    (path.endsWith('.py') ? !name.startsWith('_') : path.endsWith('.go') && /^[A-Z]/.test(name));
  const scope = around.findLast(
    ({ type }) => FUNCTIONS.includes(type) || /^class_|^impl_item|^trait_item|^object$/.test(type),
  );
  // A decorator may hand an inner function to a framework.
  const isHandedOn = around.at(-1)?.type === 'decorated_definition';
  const inner =
    scope && FUNCTIONS.includes(scope.type) && !isHandedOn
      ? 'local'
      : scope || field(node, 'receiver')
        ? 'member'
        : undefined;
  return {
    name,
    line: lineOf(node),
    end: node.endPosition.row + 1,
    kind: isFunction ? 'function' : TYPES.includes(node.type) ? 'type' : 'value',
    reach: inner ?? (open ? 'outside' : 'file'),
  };
}
