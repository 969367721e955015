import type { Claim } from '../core/audit';
import type { Prose } from './prose';
import type { Span } from './prose/mentions';

/** The rest of a long report is left to its reader. */
const MOST_UNCHECKED = 200;
const NOT_A_FACT =
  /^\W*(?:let me|please|feel free|want me|if you|you (?:can|could|may|might|should)|happy to|thanks|(?:done|summary|changes|testing|verification|notes?|results?)\W*$)/;
const FILLER =
  /\b(?:i|we|ve|have|has|had|also|and|the|an?|to|in|into|from|for|with|of|on|at|it|is|are|was|were|been|now|all|both|then|still|so|but|that|new|files?|updated|changed|modified|edited|touched|added|created|removed|deleted|ran)\b/gi;
const EDGES =
  /^(?:[\s.,;:!)\]*|—–-]|(?:and|but|so)\b)+|(?:[\s.,;:!([*|—–-]|\b(?:and|but|so|in|to|into|from|the|of|with|I)\b)+$/g;

/** The statements of the report, and the parts of statements, that no other claim is about. */
export function uncheckedClaims(summary: string, { sentences }: Prose, claims: Claim[]): Claim[] {
  const taken = claims.flatMap(({ span }) => span ?? []).sort((a, b) => a.start - b.start);
  const found: Claim[] = [];
  for (const { span, words, aside, heading, mentions } of sentences) {
    if (found.length >= MOST_UNCHECKED) break;
    if (aside || heading || NOT_A_FACT.test(words) || /^.{0,40}:$/.test(words)) continue;
    const inside = taken.filter(({ start, end }) => start < span.end && end > span.start);
    const gaps: Span[] = [];
    let from = span.start;
    for (const { start, end } of [...inside, { start: span.end, end: span.end }]) {
      if (start > from) gaps.push({ start: from, end: start });
      from = Math.max(from, end);
    }
    for (const gap of gaps) {
      const raw = summary.slice(gap.start, gap.end);
      const text = inside.length > 0 ? raw.replace(EDGES, '') : raw;
      const start = gap.start + raw.indexOf(text);
      const named = mentions.some((mention) => mention.start >= start && mention.end <= start + text.length);
      if (named || /\p{L}{2}/u.test(inside.length > 0 ? text.replace(FILLER, '') : text))
        found.push({ text, status: 'unchecked', evidence: [], span: { start, end: start + text.length } });
    }
  }
  return found;
}
