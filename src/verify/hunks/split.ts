import { structuredPatch } from 'diff';
import { isGenerated } from '../../audit/code/file-kinds';
import { grammarOf, loadGrammars, type Node, readSource } from '../../audit/syntax';
import type { FileChange } from '../../core/audit';
import type { Check } from '../../core/contract';
import { isCheckSetting, isTestOrFixture } from '../checks/test-settings';
import { type Mutation, mutationsIn } from './mutations';

/** One changed piece of source. */
export interface Hunk {
  path: string;
  mode: string;
  start: number;
  end: number;
  /** The versions of its file to run the tests on, in order. Worked out on demand, as each takes a parse. */
  variants(): Variant[] | undefined;
}

export interface Variant extends Partial<Mutation> {
  how: 'undone' | 'mutated';
  text: string;
}

const OTHER_SOURCE = /\.(c|cc|cpp|h|hpp|cs|java|kt|scala|swift|rb|php|exs?|lua|pl|dart|zig|vue|svelte)$/;
const FUNCTIONS = [
  'function_declaration',
  'function_definition',
  'function_item',
  'method_definition',
  'method_declaration',
];
/** No test can notice a change to these by itself. */
const INERT =
  /comment$|^(type_annotation|interface_declaration|type_alias_declaration|import_(from_)?statement|import_declaration|use_declaration|,|;)$/;
const MUTATIONS_PER_HUNK = 3;
const DIFF_TIMEOUT_MS = 2000;

/** The hunks of the source files that changed. Tests, settings, documents and generated files have none. */
export async function splitIntoHunks(changes: FileChange[], checks: Check[]): Promise<Hunk[]> {
  const sources = changes.filter((change) => {
    const { path, kind, status } = change;
    const isSource = kind === 'text' && status !== 'deleted' && (grammarOf(path) || OTHER_SOURCE.test(path));
    return (
      isSource &&
      !path.endsWith('.d.ts') &&
      !isTestOrFixture(path) &&
      !isCheckSetting(path, checks) &&
      !isGenerated(change)
    );
  });
  await loadGrammars(sources.map(({ path }) => path));
  return sources.flatMap(hunksOf);
}

function hunksOf({ path, mode, status, before, after }: FileChange): Hunk[] {
  const [oldLines = [], newLines = []] = [before, after].map((text) => text.split(/(?<=\n)/));
  const patch = structuredPatch('', '', before, after, '', '', { context: 0, timeout: DIFF_TIMEOUT_MS });
  const whole = { oldStart: 1, oldLines: oldLines.length, newStart: 1, newLines: newLines.length };
  const outline = readSource(path, after, (root) => ({
    code: codeOf(root),
    functions: functionsOf(root),
    tests: inlineTestsOf(root),
  }));
  const mutated = (start: number, end: number): Variant[] => {
    const grammar = grammarOf(path);
    const found = grammar && readSource(path, after, (root) => mutationsIn(root, after, grammar, start, end));
    return (found ?? []).slice(0, MUTATIONS_PER_HUNK).map((mutation) => ({ how: 'mutated', ...mutation }));
  };
  return (patch?.hunks ?? [whole]).flatMap(({ oldStart, oldLines: removed, newStart, newLines: added }): Hunk[] => {
    const start = Math.min(newStart, newLines.length);
    const end = Math.max(start, newStart + added - 1);
    const isTest = (line: number): boolean => outline?.tests.some(([from, to]) => from <= line && line <= to) ?? false;
    if (outline?.tests.length && newLines.slice(start - 1, end).every((text, at) => isTest(start + at) || !text.trim()))
      return [];
    // Taking a new function away only breaks its callers, so each is mutated by itself.
    const defined = outline?.functions.filter(([from, to]) => from >= start && to <= end && !isTest(from)) ?? [];
    if (removed === 0 && defined.length > 0)
      return defined.map(([from, to]) => ({ path, mode, start: from, end: to, variants: () => mutated(from, to) }));

    const variants = (): Variant[] | undefined => {
      const text = newLines
        .toSpliced(newStart - 1, added, ...oldLines.slice(oldStart - 1, oldStart - 1 + removed))
        .join('');
      const undone = readSource(path, text, (root) => ({ code: codeOf(root), isBroken: root.hasError }));
      if (undone && undone.code === outline?.code) return undefined;
      const canUndo = status !== 'added' && !undone?.isBroken;
      return [...(canUndo ? [{ how: 'undone' as const, text }] : []), ...(added > 0 ? mutated(start, end) : [])];
    };
    return [{ path, mode, start, end, variants }];
  });
}

type Lines = [number, number];

function linesOf({ startPosition, endPosition }: Node): Lines {
  return [startPosition.row + 1, endPosition.row + 1];
}

/** The outermost ones. */
function functionsOf(root: Node): Lines[] {
  let reached = 0;
  return root.descendantsOfType([...FUNCTIONS, 'arrow_function']).flatMap((node) => {
    if (node.startIndex < reached || (node.type === 'arrow_function' && node.parent?.type !== 'variable_declarator'))
      return [];
    reached = node.endIndex;
    return [linesOf(node)];
  });
}

/** Rust keeps tests in the file that they test. */
function inlineTestsOf(root: Node): Lines[] {
  return root.descendantsOfType('attribute_item').flatMap((node): Lines[] => {
    const item = /^#\[(cfg\(test\)|(\w+::)?test)\]$/.test(node.text) && node.nextNamedSibling;
    return item ? [[linesOf(node)[0], linesOf(item)[1]]] : [];
  });
}

/** The program, less its comments, layout, imports and types. */
function codeOf(root: Node): string {
  const parts: string[] = [];
  const cursor = root.walk();
  for (let more = true; more; ) {
    const type = cursor.nodeType;
    const isDocstring = type === 'expression_statement' && /^[rb]?("""|''')/.test(cursor.nodeText);
    if (!INERT.test(type) && !isDocstring) {
      const depth = cursor.currentDepth;
      if (!type.includes('string') && cursor.gotoFirstChild()) continue;
      parts.push(`${depth} ${cursor.nodeText}`);
    }
    while (more && !cursor.gotoNextSibling()) more = cursor.gotoParent();
  }
  cursor.delete();
  return parts.join('\n');
}
