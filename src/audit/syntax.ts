import { setFlagsFromString } from 'node:v8';
import type { Node, Parser } from 'web-tree-sitter';
import { type WasmName, wasm } from '../grammars';

export type { Node };
export type Grammar = Exclude<WasmName, 'runtime'>;

const EXTENSIONS: [Grammar, RegExp][] = [
  ['javascript', /\.[cm]?jsx?$/],
  ['typescript', /\.[cm]?ts$/],
  ['tsx', /\.tsx$/],
  ['python', /\.py$/],
  ['go', /\.go$/],
  ['rust', /\.rs$/],
];
/** No person wrote a longer file, and a tree takes many times its size. */
const LONGEST_SOURCE = 1_000_000;
const LONGEST_PARSE_MS = 10_000;

let runtime: Promise<typeof import('web-tree-sitter')> | undefined;
const loading = new Map<Grammar, Promise<void>>();
const parsers = new Map<Grammar, Parser>();

export function grammarOf(path: string): Grammar | undefined {
  return EXTENSIONS.find(([, extension]) => extension.test(path))?.[0];
}

/** Makes `readSource` work for these files. */
export async function loadGrammars(paths: string[]): Promise<void> {
  await Promise.all([...new Set(paths.flatMap((path) => grammarOf(path) ?? []))].map(loadGrammar));
}

export function loadGrammar(grammar: Grammar): Promise<void> {
  const loaded = loading.get(grammar) ?? load(grammar);
  loading.set(grammar, loaded);
  return loaded;
}

/** Undefined for a file in another language, or one that is too long. The nodes live only as long as `read` runs. */
export function readSource<T>(path: string, text: string, read: (root: Node) => T): T | undefined {
  const grammar = grammarOf(path);
  return grammar && readTree(grammar, text, read);
}

export function readTree<T>(grammar: Grammar, text: string, read: (root: Node) => T): T | undefined {
  const parser = parsers.get(grammar);
  if (!parser) throw new Error(`The ${grammar} grammar is not loaded.`);
  if (text.length > LONGEST_SOURCE) return undefined;
  const deadline = performance.now() + LONGEST_PARSE_MS;
  parser.reset();
  const tree = parser.parse(text, null, { progressCallback: () => performance.now() > deadline });
  try {
    return tree ? read(tree.rootNode) : undefined;
  } finally {
    tree?.delete();
  }
}

async function load(grammar: Grammar): Promise<void> {
  runtime ??= import('web-tree-sitter').then(async (module) => {
    // Optimising a grammar's huge lexer costs seconds and tens of megabytes, and a process cannot exit meanwhile.
    setFlagsFromString('--liftoff-only');
    await module.Parser.init({ wasmBinary: wasm('runtime') });
    return module;
  });
  const { Language, Parser } = await runtime;
  parsers.set(grammar, new Parser().setLanguage(await Language.load(wasm(grammar))));
}
