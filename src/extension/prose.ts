import MarkdownIt from 'markdown-it';
import { inert } from '../core/text';

/** Formatted text as data. A page builds its elements from this, so agent text never passes through HTML. */
export type Prose = (string | ProseElement)[];

export interface ProseElement {
  tag: string;
  children: Prose;
  /** The first number of an ordered list. */
  start?: number;
  /** On a `mark`: the spans that cover these words, by their place in the list. */
  spans?: number[];
}

export interface Span {
  start: number;
  end: number;
}

type Token = ReturnType<typeof markdown.parse>[number];

const DIFF_TAGS: Record<string, string> = { '+': 'ins', '-': 'del' };
const markdown = new MarkdownIt({ html: false, linkify: false }).disable([
  'link',
  'image',
  'autolink',
  'reference',
  // An entity could bring back a character that turns text around.
  'entity',
  // Each piece of text then stands in the source just as it is, and can be found there.
  'text_join',
]);

const codeOnly = new MarkdownIt('zero').enable('backticks');

/** Text in which only `code` is formatted, for sentences that hold paths such as src/__tests__ as they are. */
export function sentenceOf(text: string): Prose {
  const [inline] = codeOnly.parseInline(inert(text), {});
  const children = inline?.children?.map(({ tag, content }) => (tag ? { tag, children: [content] } : content));
  return [{ tag: 'p', children: children ?? [] }];
}

/** Markdown that only formats: markup, links and images stay text. The words in `spans` are marked. */
export function proseOf(text: string, spans: (Span | undefined)[] = []): Prose {
  // One character for another, so that the spans hold.
  const source = text.replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, ' ');
  const lineStarts = [0, ...[...source.matchAll(/\n/g)].map(({ index }) => index + 1)];
  const unbroken = source.replaceAll('\n', ' ');
  const top: ProseElement = { tag: '', children: [] };
  const open = [top];
  let [at, blockEnd] = [0, 0];

  const words = (content: string): Prose => {
    const found = content && spans.length > 0 ? unbroken.indexOf(content, at) : -1;
    if (found < 0 || found >= blockEnd) return [content];
    at = found + content.length;
    return marked(content, found, spans);
  };
  const add = (token: Token): void => {
    const { type, tag, nesting, content, map, hidden } = token;
    const { children } = open.at(-1) ?? top;
    if (map) [at, blockEnd] = [Math.max(at, lineStarts[map[0]] ?? 0), lineStarts[map[1]] ?? source.length];
    if (hidden) return;
    if (nesting === -1) open.pop();
    else if (nesting === 1) {
      const element = { tag, children: [], start: Number(token.attrGet('start')) || undefined };
      children.push(element);
      open.push(element);
    } else if (type === 'inline') token.children?.forEach(add);
    else if (type === 'code_inline') append(children, words(content).map(asCode));
    else if (type === 'fence' || type === 'code_block') children.push(codeBlock(token));
    else append(children, tag ? [{ tag, children: [] }] : words(content));
  };
  markdown.parse(source, {}).forEach(add);
  return top.children;
}

/** Cuts words, which stand at `offset` in the source, wherever a span begins or ends. */
function marked(words: string, offset: number, spans: (Span | undefined)[]): Prose {
  const end = offset + words.length;
  const touching = spans.flatMap((span, index) =>
    span && span.start < end && span.end > offset ? { ...span, index } : [],
  );
  const inside = touching.flatMap((span) => [span.start, span.end]).filter((cut) => cut > offset && cut < end);
  const cuts = [...new Set([offset, ...inside])].sort((a, b) => a - b);
  return cuts.map((from, index) => {
    const piece = words.slice(from - offset, (cuts[index + 1] ?? end) - offset);
    const covering = touching.filter((span) => span.start <= from && from < span.end).map((span) => span.index);
    return covering.length > 0 ? { tag: 'mark', spans: covering, children: [piece] } : piece;
  });
}

function asCode(part: Prose[number]): ProseElement {
  return typeof part === 'string'
    ? { tag: 'code', children: [part] }
    : { ...part, children: part.children.map(asCode) };
}

/** Neighbours under the same spans become one mark. */
function append(children: Prose, parts: Prose): void {
  for (const part of parts) {
    const last = children.at(-1);
    const continues =
      typeof part === 'object' && typeof last === 'object' && part.spans && `${part.spans}` === `${last.spans}`;
    if (continues) last.children.push(...part.children);
    else children.push(part);
  }
}

function codeBlock({ content, info }: Token): ProseElement {
  const text = content.replace(/\n$/, '');
  if (info.trim() !== 'diff') return { tag: 'pre', children: [text] };
  const lines = text.split('\n').map((line) => ({ tag: DIFF_TAGS[line.charAt(0)] ?? 'div', children: [line || ' '] }));
  return { tag: 'pre', children: lines };
}

/** The spans that the prose shows. One inside a code block, for instance, is not among them. */
export function spansIn(prose: Prose): number[] {
  return prose.flatMap((part) => (typeof part === 'string' ? [] : (part.spans ?? spansIn(part.children))));
}
