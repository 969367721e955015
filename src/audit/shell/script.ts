import { loadGrammar, type Node, readTree } from '../syntax';

// Commands are read in the middle of a hook's answer, where nothing can wait for a grammar.
await loadGrammar('bash');

/** One simple command of a script. */
export interface Command {
  /** Unquoted. A variable or a substitution stays as it is written. */
  words: string[];
  /** The operator between it and the next command. A line break is `;`. */
  next?: string;
  /** The file that its output is sent to. */
  output?: string;
  /** It stands in a loop. */
  repeated?: boolean;
}

export interface Script {
  commands: Command[];
  /** It only chains its commands, whose words are as written: no substitution, assignment, loop or job. */
  plain: boolean;
}

const SEPARATORS = ['&&', '||', '|', '|&', ';', '&'];
const LOOPS = ['for_statement', 'c_style_for_statement', 'while_statement'];
const NESTING = [
  ...LOOPS,
  ...['command_substitution', 'process_substitution', 'arithmetic_expansion', '&', 'heredoc_redirect'],
  ...['declaration_command', 'unset_command', 'function_definition'],
  ...['subshell', 'compound_statement', 'if_statement', 'case_statement'],
];
const NOT_PLAIN = [...NESTING, 'expansion', 'ansi_c_string', 'variable_assignment', 'test_command'];
const NOT_A_CHAIN = [...NESTING, '||', ';', 'comment', 'binary_expression'];

/** The one reader of shell text. */
export function readScript(text: string): Script {
  const read = (root: Node): Script => {
    const nodes = root.descendantsOfType('command');
    const outputs = new Map(root.descendantsOfType('file_redirect').flatMap(outputOf));
    const loops = root.descendantsOfType(LOOPS);
    const separators = root.descendantsOfType(SEPARATORS).filter(({ parent }) => parent?.type !== 'binary_expression');
    // A substitution runs before the command that holds it.
    nodes.sort((a, b) => a.endIndex - b.endIndex);
    let passed = 0;
    const commands = nodes.map((node, at): Command => {
      while ((separators[passed]?.startIndex ?? Infinity) < node.endIndex) passed++;
      const [separator, following] = [separators[passed], nodes[at + 1]];
      const joined = separator && separator.startIndex < (following?.startIndex ?? Infinity);
      const operator = joined ? separator.type.replace('|&', '|') : ';';
      return {
        words: wordNodes(node).map(unquoted),
        next: following || operator === '&' ? operator : undefined,
        output: outputs.get(node.id),
        repeated: loops.some((loop) => loop.startIndex <= node.startIndex && node.endIndex <= loop.endIndex),
      };
    });
    // The grammar reads a word that is continued on the next line as two.
    const plain =
      !root.hasError && !/\S\\\n/.test(text) && !outputs.has(-1) && root.descendantsOfType(NOT_PLAIN).length === 0;
    return { commands, plain };
  };
  return readTree('bash', text, read) ?? { commands: [], plain: false };
}

/** The links of `a && b | c && d`, as written. Undefined if the order of the text may not be that of the steps. */
export function linksOf(text: string): string[] | undefined {
  return readTree('bash', text, (root) => {
    if (root.hasError || root.namedChildCount > 1 || root.descendantsOfType(NOT_A_CHAIN).length > 0) return undefined;
    const joints = root.descendantsOfType('&&');
    const starts = [0, ...joints.map(({ endIndex }) => endIndex)];
    return starts.map((start, at) => text.slice(start, joints[at]?.startIndex).trim());
  });
}

/** The grammar takes the arguments after a redirection for more of its targets. */
function wordNodes(command: Node): Node[] {
  let outer = command;
  while (/^(?:list|pipeline|negated_command)$/.test(outer.parent?.type ?? '') && !outer.nextNamedSibling)
    outer = outer.parent as Node;
  const redirects = outer.parent?.type === 'redirected_statement' ? outer.parent.childrenForFieldName('redirect') : [];
  return [
    ...(command.childForFieldName('name')?.namedChildren ?? []),
    ...command.childrenForFieldName('argument'),
    ...redirects.flatMap((redirect) => redirect.childrenForFieldName('destination').slice(1)),
  ];
}

/** The id of the command whose output a redirection sends to a file, or -1 if it has none, and that file. */
function outputOf(redirect: Node): [number, string][] {
  const operator = redirect.children.find(({ isNamed }) => !isNamed)?.type ?? '';
  const destination = redirect.childForFieldName('destination');
  const target = destination ? unquoted(destination) : '/dev/null';
  if (!operator.includes('>') || target === '/dev/null' || (operator === '>&' && /^\d$/.test(target))) return [];
  const owner = redirect.parent?.type === 'heredoc_redirect' ? redirect.parent.parent : redirect.parent;
  const body = owner?.type === 'redirected_statement' ? owner.childForFieldName('body') : owner;
  const command = body?.type === 'command' ? body : body?.descendantsOfType('command').at(-1);
  return [[command?.id ?? -1, target]];
}

function unquoted(node: Node): string {
  const { type, text } = node;
  if (type === 'concatenation') return node.children.map(unquoted).join('');
  if (type === 'raw_string') return text.slice(1, -1);
  if (type === 'string') return text.slice(1, -1).replace(/\\([$`"\\])|\\\n/g, '$1');
  return type === 'word' ? text.replace(/\\(.)/g, '$1') : text;
}
