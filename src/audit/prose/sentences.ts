import { type Block, readBlocks } from './blocks';
import { findMentions, type Mention, type Span } from './mentions';

export interface Sentence {
  text: string;
  /** The same as it is written, with its line breaks. */
  source: string;
  span: Span;
  /** Lower case, without emphasis, each mention replaced by `§`: nothing quoted can be taken for the author's words. */
  words: string;
  /** For each character of `words`, its offset in the report. */
  offsets: number[];
  mentions: Mention[];
  heading: boolean;
  /** Opens a list item, a table row or a heading. */
  opensItem: boolean;
  /** What introduces it, in lower case: the lead-in of its list, else its heading. */
  context: string;
  /** Stands under plans, advice or background, so it tells nothing of what was done. */
  aside: boolean;
}

/** Longer runs without a full stop are pasted data. */
const LONGEST_SENTENCE = 1500;
const ASIDE =
  /\b(?:next steps?|to-?dos?|follow[- ]?ups?|future|suggest\w*|recommend\w*|optional|remaining|still to|plan|proposed|proposal|options|alternatives?|usage|how to|to (?:test|verify|reproduce|use|try|do)|examples?|previously|earlier|already|background|not (?:done|changed|touched|included|in this|run)|out of scope|non-goals?|summary by|you (?:can|could|should|may|might|need|will)|would|could|should|i(?:'ll| will| can)|if)\b/;
const DONE_ASIDE =
  /\b(?:addressed|fixed|applied|implemented|test plan|follow-up fixes|what i (?:changed|did)\b(?! not))\b|^\W*(?:i )?(?:updated|added|changed|removed) (?!.*\b(?:earlier|previously|already|plan)\b)/;
const BOUNDARY = /(?<!\b(?:e\.g|i\.e|vs|etc|cf))[.!?]["')*]{0,3}\s+|[。！？]|\n/g;

export function readSentences(source: string): Sentence[] {
  return readBlocks(source).flatMap((block) => [...sentencesOf(block, source)]);
}

/** The mentions that stand in `words.slice(from, to)`. */
export function mentionsIn({ words, mentions }: Sentence, from: number, to: number): Mention[] {
  const countBefore = (end: number): number => words.slice(0, end).split('§').length - 1;
  return mentions.slice(countBefore(from), countBefore(to));
}

/** Where `words.slice(from, to)` stands in the report. */
export function spanIn({ words, offsets, mentions, span }: Sentence, from: number, to: number): Span {
  const phrase = words.slice(from, to);
  const first = from + phrase.length - phrase.replace(/^[\s,;:—–-]+/, '').length;
  const last = offsets[from + phrase.trimEnd().length - 1] ?? span.end - 1;
  return { start: offsets[first] ?? span.start, end: mentions.find(({ start }) => start === last)?.end ?? last + 1 };
}

function* sentencesOf(block: Block, source: string): Generator<Sentence> {
  const mentions = findMentions(block.text);
  const masked = mask(block.text, mentions);
  const context = (block.leadIn.trim() || block.heading).toLowerCase();
  const aside = [block.heading, block.leadIn].some((text) => isAside(text.toLowerCase()));
  let next = 0;
  let from = 0;
  for (const to of [...boundaries(masked), masked.length]) {
    const piece = masked.slice(from, to);
    const start = block.start + to - piece.trimStart().length;
    const end = start + piece.trim().length;
    const first = next;
    while ((mentions[next]?.start ?? to) < to) next++;
    const { words, offsets } = wordsOf(end - start > LONGEST_SENTENCE ? '' : piece, block.start + from);
    if (words && !/^(?:::|[a-z-]+-by:)/.test(words)) {
      yield {
        text: source.slice(start, end).replace(/\s+/g, ' '),
        source: source.slice(start, end),
        span: { start, end },
        words,
        offsets,
        heading: block.kind === 'heading',
        mentions: mentions
          .slice(first, next)
          .map((mention) => ({ ...mention, start: mention.start + block.start, end: mention.end + block.start })),
        opensItem: from === 0 && block.kind !== 'paragraph',
        context,
        aside: aside || words.startsWith('[ ]') || words.endsWith('?'),
      };
    }
    from = to;
  }
}

function isAside(text: string): boolean {
  return ASIDE.test(text) && !DONE_ASIDE.test(text);
}

function mask(text: string, mentions: Mention[]): string {
  const plain = text.replace(/[§\uE000]/g, ' ');
  const parts = mentions.map(
    ({ start, end }, at) => plain.slice(mentions[at - 1]?.end, start) + '§'.padEnd(end - start, '\uE000'),
  );
  return parts.join('') + plain.slice(mentions.at(-1)?.end);
}

function* boundaries(masked: string): Generator<number> {
  for (const { 0: mark, index } of masked.matchAll(BOUNDARY)) {
    if (mark !== '\n' || !isWrapped(masked, index)) yield index + mark.length;
  }
}

/** Commit bodies wrap in mid-sentence; a short line, a tick or a label after the break means a new one. */
function isWrapped(masked: string, at: number): boolean {
  const before = masked.slice(Math.max(0, at - 50), at);
  const after = masked.slice(at + 1, at + 40).trimStart();
  if (/^(?:[•✅✓✔❌]|[A-Z][\w-]*:|(?:I|All|[A-Z][a-z]+ed) )/.test(after)) return false;
  return /^[a-z]/.test(after) || (at >= 50 && !before.includes('\n')) || /(?:,|\b(?:and|in|to|the))\s*$/.test(before);
}

function wordsOf(masked: string, start: number): Pick<Sentence, 'words' | 'offsets'> {
  let words = '';
  const offsets: number[] = [];
  for (const { 0: run, index } of masked.replaceAll('\uFE0F', '*').matchAll(/\s+|[^\s\uE000*]+/g)) {
    const blank = !run.trim();
    if (blank && (words === '' || words.endsWith(' '))) continue;
    const plain = blank ? ' ' : run.toLowerCase().replaceAll('’', "'");
    words += plain;
    for (let at = 0; at < plain.length; at++) offsets.push(start + index + Math.min(at, run.length - 1));
  }
  return { words: words.trimEnd().replace(/[.!]$/, ''), offsets };
}
