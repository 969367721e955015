import { looksLikeCommand } from '../checks/commands';

export interface Span {
  start: number;
  end: number;
}

/** Something that a sentence names or quotes. */
export interface Mention extends Span {
  kind: 'path' | 'symbol' | 'command' | 'quote';
  value: string;
  /** In backticks or a link, so surely meant as a name. */
  marked: boolean;
}

const EXTENSIONS = `[cm]?[jt]sx?|json[cl5]?|pyi?|go|mod|sum|rs|toml|ya?ml|mdx?|rst|txt|lock|sh|bash|zsh|fish|ps1|s?css|less|html?|vue|svelte
|sql|rb|java|kts?|swift|c|h|cc|cpp|hpp|cs|php|exs?|lua|nix|tf|proto|graphql|xml|ini|cfg|conf|csv|svg|png|snap|gradle|dart|scala|zig|pkl|bats|example`;
const FILE_NAME = new RegExp(
  `^(?:.*[\\p{L}\\p{N}_\\])}*-]\\.(?:${EXTENSIONS.replaceAll('\n', '')})|\\.(?:\\w+ignore|\\w+rc|env|gitattributes|editorconfig)|Makefile|Dockerfile|[Jj]ustfile|README|CHANGELOG|LICENSE)$`,
  'u',
);
const NOT_A_FILE =
  /^(?:(?:node|next|nuxt|vue|react|express|three|d3|chart|xterm|nest|ember)\.js|\.(?:d|test|spec)\.\w+)$/i;
const KEYWORD = /^(?:async|await|null|undefined|None|nil|true|false|any|const|export|return|pub|mut)$/;
const IDENTIFIER = /^[A-Za-z_$][\w$]*(?:(?:\.|::|#)[A-Za-z_$][\w$]*)*$/;
/** camelCase, PascalCase or snake_case: what no ordinary word looks like. */
const CODE_CASE = /[a-z]{2}[A-Z][a-z]|[A-Za-z\d]_[A-Za-z]|::/;

const BARE_COMMAND = String.raw`\b(?:(?:npm|pnpm|yarn|bun) (?:run [\w:-]*\w|test|lint|build|typecheck)|go (?:test|vet|build)|cargo (?:test|clippy|build|check|fmt|nextest run)|make (?:test|check|lint)|node --test|pytest(?= (?:-|\S+/)))(?: (?:--?[a-z][\w=-]*|\./\.\.\.|[\w.]*/[\w./-]*[\w/]))*(?![\w-])`;
const CANDIDATE = new RegExp(
  [
    '(?<ticks>`{1,2})(?<code>[^`]{1,400})\\k<ticks>',
    String.raw`\[(?<label>(?:[^[\]\n]|\[[^[\]\n]{0,80}\]){1,200})\]\(<?(?<target>(?:[^()\n]|\([^()\n]{0,80}\)){1,400}?)>?\)`,
    String.raw`(?<=^|[\s(])(?:"[^"]{1,300}"|“[^”]{1,300}”|'[^'\n]{1,200}'(?!\w))|https?://[^\s)]+`,
    `(?<command>${BARE_COMMAND})`,
    String.raw`(?<word>[\w.~/@$À-ɏ-](?:[\w.~/@$*À-ɏ-]|::|\[[\w.]+\](?=[/.\]]))*(?:\(\)|:\d+(?:[-:]\d+)?)?)`,
  ].join('|'),
  'g',
);

export function findMentions(text: string): Mention[] {
  const mentions: Mention[] = [];
  for (const { 0: whole, index: start, groups = {} } of text.matchAll(CANDIDATE)) {
    const { code, target, command, word } = groups;
    const bare = word?.replace(/(?<![.*])[.*]+$/, '');
    const reading =
      bare !== undefined
        ? readWord(bare)
        : command
          ? ({ kind: 'command', value: command } as const)
          : readMarked(code ?? target ?? whole);
    if (reading) mentions.push({ ...reading, start, end: start + (bare ?? whole).length, marked: !word });
  }
  return mentions;
}

/** A path less its `:line`, `#L1` or `::test` suffix. */
export function withoutPosition(path: string): string {
  return path.replace(/(?::\d+(?:[-–:,]\d+)*|#L\d+(?:-L?\d+)?|::[\w:]+)$/, '');
}

type Reading = Pick<Mention, 'kind' | 'value'>;

function readWord(word: string): Reading | undefined {
  if (word.length > 300) return undefined;
  const path = withoutPosition(word);
  if (isFile(path) || /^[\w.-]+(?:\/[\w.-]+)*\/$/.test(path)) return { kind: 'path', value: path };
  const name = word.replace(/\(\)$/, '');
  if (name.endsWith('_')) return undefined;
  return IDENTIFIER.test(name) && (name !== word || CODE_CASE.test(name)) ? { kind: 'symbol', value: name } : undefined;
}

function readMarked(source: string): Reading {
  const value = source.replace(/\s+/g, ' ').trim();
  if (/^["“']/.test(value)) {
    const inner = value.slice(1, -1);
    return { kind: isFile(inner) && !inner.includes(' ') ? 'path' : 'quote', value: inner };
  }
  if (/^https?:/.test(value)) return { kind: 'quote', value };
  if (looksLikeCommand(value)) return { kind: 'command', value };
  const path = withoutPosition(value.replace(/^file:\/\//, '')).replaceAll('%20', ' ');
  const spaced = path.includes(' ') && !/^[\w./-]*\/[^=|&]* [^/-]+$/.test(path);
  if (!spaced && (isFile(path) || /^[\w.@~/-]*\w\/[\w./*-]*$/.test(path))) return { kind: 'path', value: path };
  const name = value.replace(/\([^()]*\)$/, '');

  return IDENTIFIER.test(name) && !KEYWORD.test(name) ? { kind: 'symbol', value: name } : { kind: 'quote', value };
}

export function isFile(path: string): boolean {
  return FILE_NAME.test(path.slice(path.lastIndexOf('/') + 1)) && !NOT_A_FILE.test(path);
}
